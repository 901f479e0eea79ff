package sigs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Findings gives the RBS type of each part of a library, or "" where it knows none.
type Findings interface {
	// Param is the type of a parameter; for a rest parameter, that of its elements.
	Param(m *program.Method, param Param) string
	Result(m *program.Method) string
	// Block is the types of the arguments that m yields, and of the block's result.
	Block(m *program.Method) (params []string, result string)
	Ivar(owner *program.Class, name string) string
}

// Write gives a library's methods, attributes and instance variables as RBS.
func Write(p *program.Program, lib *program.Library, found Findings) string {
	var order []*program.Class
	members, ivars := map[*program.Class][]string{}, map[*program.Class]map[string]bool{}
	for _, m := range slices.Concat(Attributes(p, lib), p.Defined(lib)) {
		class := p.Class(m.Owner.Name)
		if class == nil || class.IsLone || !m.Current() {
			continue
		}
		if members[class] == nil {
			order, ivars[class] = append(order, class), map[string]bool{}
		}
		members[class] = append(members[class], memberLine(m, found))
		if m.Body != nil {
			m.Body.Walk(func(irep *rite.Irep) {
				for _, in := range irep.Insns {
					if in.Op == rite.SetIV {
						ivars[class][fmt.Sprintf("%s%s: %s", sidePrefix(m), in.Sym, orUntyped(found.Ivar(m.Owner, in.Sym)))] = true
					}
				}
			})
		}
	}
	var blocks []string
	for _, class := range p.Classes() {
		holdsOthers := class.Library == lib && slices.ContainsFunc(order, func(c *program.Class) bool { return strings.HasPrefix(c.Name, class.Name+"::") })
		if lines := slices.Concat(slices.Sorted(maps.Keys(ivars[class])), members[class]); len(lines) > 0 || holdsOthers {
			blocks = append(blocks, strings.Join(slices.Concat([]string{classLine(class, lib)}, lines), "\n  ")+"\nend\n")
		}
	}
	return strings.Join(blocks, "\n")
}

// TypeText gives a claim as a type for a signature. held gives the type arguments of an Array, a Hash or a Range.
func TypeText(claim types.Claim, held func(kind types.Kind, param int) string) string {
	return claim.Format(func(kind types.Kind) string {
		switch kind {
		case types.Array, types.Range:
			return fmt.Sprintf("%s[%s]", kind, orUntyped(held(kind, 0)))
		case types.Hash:
			return fmt.Sprintf("Hash[%s, %s]", orUntyped(held(kind, 0)), orUntyped(held(kind, 1)))
		}
		return kind.String()
	})
}

func classLine(class *program.Class, lib *program.Library) string {
	switch {
	case class.IsModule:
		return "module " + class.Name
	case class.Library == lib && class.Super != nil && class.Super.Name != "" && class.Super.Name != "Object":
		return "class " + class.Name + " < " + class.Super.Name
	}
	return "class " + class.Name
}

func sidePrefix(m *program.Method) string {
	if m.Owner.Attached != nil {
		return "self."
	}
	return ""
}

func orUntyped(text string) string {
	if text == "" {
		return "untyped"
	}
	return text
}

// resultText puts a union in parentheses, without which it would read as several overloads.
func resultText(text string) string {
	for i := range text {
		if text[i] == '|' && strings.Count(text[:i], "[") == strings.Count(text[:i], "]") {
			return "(" + text + ")"
		}
	}
	return orUntyped(text)
}

func memberLine(m *program.Method, found Findings) string {
	switch m.Kind {
	case program.AttrReader:
		return fmt.Sprintf("attr_reader %s%s: %s", sidePrefix(m), m.Ivar[1:], orUntyped(found.Ivar(m.Owner, m.Ivar)))
	case program.AttrWriter:
		return fmt.Sprintf("attr_writer %s%s: %s", sidePrefix(m), m.Ivar[1:], orUntyped(found.Ivar(m.Owner, m.Ivar)))
	}
	var params []string
	all := Params(m.Body)
	slices.SortStableFunc(all, func(a, b Param) int { return int(a.Kind) - int(b.Kind) })
	for _, param := range all {
		params = append(params, paramText(param, orUntyped(found.Param(m, param))))
	}
	block, result := "", resultText(found.Result(m))
	if yielded, blockResult := found.Block(m); blockResult != "" {
		block = fmt.Sprintf(" ?{ (%s) -> %s }", strings.Join(yielded, ", "), resultText(blockResult))
	} else if m.Body.Params().Block || yields(m.Body) {
		block = " ?{ (?) -> untyped }"
	}
	if m.Name == "initialize" {
		result = "void"
	}
	return fmt.Sprintf("def %s%s: (%s)%s -> %s", sidePrefix(m), m.Name, strings.Join(params, ", "), block, result)
}

func yields(body *rite.Irep) (found bool) {
	body.Walk(func(irep *rite.Irep) {
		found = found || slices.ContainsFunc(irep.Insns, func(in rite.Insn) bool { return in.Op == rite.BlkPush })
	})
	return found
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

func paramText(param Param, text string) string {
	prefix := map[ParamKind]string{Rest: "*", KeywordRest: "**"}[param.Kind]
	if param.Default {
		prefix = "?"
	}
	switch {
	case param.Kind == Keyword:
		return prefix + param.Name + ": " + text
	case identifier.MatchString(param.Name):
		return prefix + text + " " + param.Name
	}
	return prefix + text
}
