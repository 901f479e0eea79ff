package observe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// Contradiction is a declaration that a run showed to be untrue.
type Contradiction struct {
	Name       string        // A#b, A.b, A#@c, A::D or $e
	Cause      string        // what was declared, and what happened
	DeclaredAt diag.Position // in the RBS
	SeenAt     diag.Position // in the gem's Ruby; zero for a method that does not exist
	CalledFrom diag.Position // for an argument, the first call that passed a wrong one, if the VM knows
}

func (c Contradiction) String() string {
	text := fmt.Sprintf("%s: %s: %s [rbs_contradicted]", c.DeclaredAt, c.Name, c.Cause)
	if c.SeenAt.File != "" {
		text += fmt.Sprintf("\n  seen at %s", c.SeenAt)
	}
	if c.CalledFrom.File != "" {
		text += fmt.Sprintf(", called from %s", c.CalledFrom)
	}
	return text
}

// subject is something that a signature gives a type.
type subject struct {
	name, what string
	declared   []*rbs.Type
}

// finding collects the classes that contradict one subject in one way.
type finding struct {
	Contradiction
	classes []string
}

// Contradictions lists the gem's declarations that the runs contradicted, in the order of the signatures.
func (o *Observer) Contradictions() []Contradiction {
	findings := map[string]*finding{}
	for i, p := range o.probes {
		if len(o.seen[i]) == 0 {
			continue
		}
		if p.role == entry {
			o.checkArity(p, findings)
		}
		for _, about := range o.subjectsOf(p) {
			for _, s := range o.seen[i] {
				o.check(p, about, s, findings)
			}
		}
	}
	list := o.missingMethods()
	for f := range maps.Values(findings) {
		f.Cause += strings.Join(f.classes, ", ")
		list = append(list, f.Contradiction)
	}
	slices.SortFunc(list, func(a, b Contradiction) int {
		x, y := a.DeclaredAt, b.DeclaredAt
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, x.Column-y.Column, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cause, b.Cause))
	})
	return list
}

func (o *Observer) subjectsOf(p probe) []subject {
	if p.role == variable || p.role == constant {
		return o.variableSubjects(p)
	}
	m := o.env.Program.MethodOf(p.irep)
	signature := o.env.Declaration(m)
	if signature == nil || !m.Current() {
		return nil
	}
	about := subject{name: m.FullName()}
	switch {
	case p.role == parameter && p.irep == m.Body:
		about.what, about.declared = "parameter "+p.param.Name, asContainer(p.param.Kind, signature.TypesOf(p.param))
	case p.role == returned:
		about.what, about.declared = "the result", signature.Results()
	case p.role == blockResult || p.role == yielded:
		about.what, about.declared = blockTypes(p, signature)
	}
	return []subject{about}
}

// asContainer gives a rest parameter the type of its Array or Hash, where a signature has that of the elements.
func asContainer(kind sigs.ParamKind, declared []*rbs.Type) []*rbs.Type {
	containers := slices.Clone(declared)
	for i, t := range declared {
		switch kind {
		case sigs.Rest:
			containers[i] = &rbs.Type{Kind: rbs.Nominal, Name: "Array", Args: []*rbs.Type{t}, Text: "*" + t.Text, At: t.At}
		case sigs.KeywordRest:
			containers[i] = &rbs.Type{Kind: rbs.Nominal, Name: "Hash", Args: []*rbs.Type{{}, t}, Text: "**" + t.Text, At: t.At}
		}
	}
	return containers
}

func blockTypes(p probe, signature *sigs.Method) (what string, declared []*rbs.Type) {
	for _, f := range signature.Overloads {
		switch {
		case f.Block == nil:
		case p.role == blockResult:
			what, declared = "the block's result", append(declared, f.Block.Result)
		case p.param.Index < len(f.Block.Required):
			what, declared = fmt.Sprintf("the block's parameter %d", p.param.Index+1), append(declared, f.Block.Required[p.param.Index].Type)
		default:
			return "", nil
		}
	}
	return what, declared
}

// variableSubjects finds a variable's declaration. That of a module's may be in the classes that include it,
// and then counts only if they agree, since a probe does not know whose instance it saw.
func (o *Observer) variableSubjects(p probe) (subjects []subject) {
	name, owners := p.in.Sym, []*sigs.Class{p.owner}
	if strings.HasPrefix(name, "@@") || strings.HasPrefix(name, "$") {
		owners[0] = p.owner.Plain()
	}
	if p.owner.IsModule() && p.owner.Variable(name) == nil {
		owners = p.owner.Family()
	}
	for _, owner := range owners {
		v := owner.Variable(name)
		if v == nil || v.Origin != sigs.Gem || (p.role == constant && v.Owner != owner) {
			continue
		}
		if len(subjects) > 0 && subjects[0].declared[0].Text != v.Type.Text {
			return nil
		}
		subjects = append(subjects, subject{variableName(v.Owner, name), "it", []*rbs.Type{v.Type}})
	}
	return subjects[:min(len(subjects), 1)]
}

func variableName(owner *sigs.Class, name string) string {
	switch {
	case name[0] == '$':
		return name
	case name[0] != '@':
		return sigs.JoinPath(owner.Name, name)
	}
	return owner.MemberName(name)
}

var partPhrases = map[part]string{whole: "was", element: "held elements of", hashKey: "held keys of", hashValue: "held values of"}

func (o *Observer) check(p probe, about subject, s sighting, findings map[string]*finding) {
	admitted, restricts := o.env.Admitted(p.owner, o.typesOfPart(about.declared, s.part)...)
	if !restricts || slices.ContainsFunc(admitted, func(class string) bool { return slices.Contains(s.ancestors, class) }) {
		return
	}
	c := Contradiction{
		Name: about.name, DeclaredAt: about.declared[0].At, SeenAt: diag.Position{File: p.in.File, Line: p.in.Line},
		Cause: fmt.Sprintf("%s is declared %s, but %s ", about.what, sigs.Text(about.declared), partPhrases[s.part]),
	}
	if p.role == parameter {
		c.CalledFrom = s.caller
	}
	if s.class.Name == "" {
		s.class.Name = "a class without a name"
	}
	addFinding(findings, c, s.class.String())
}

func addFinding(findings map[string]*finding, c Contradiction, class string) {
	key := fmt.Sprint(c.DeclaredAt, c.Name, c.Cause)
	if findings[key] == nil {
		findings[key] = &finding{Contradiction: c}
	}
	if f := findings[key]; !slices.Contains(f.classes, class) {
		f.classes = append(f.classes, class)
	}
}

// typesOfPart lists what the types allow a collection to hold. It is empty if they allow anything, or no such collection.
func (o *Observer) typesOfPart(declared []*rbs.Type, of part) (held []*rbs.Type) {
	if of == whole {
		return declared
	}
	class, index := "Hash", 0
	switch of {
	case element:
		class = "Array"
	case hashValue:
		index = 1
	}
	for _, t := range o.env.Alternatives(declared...) {
		switch admitted, restricts := o.env.Admitted(o.env.Class("Object"), t); {
		case restricts && !slices.ContainsFunc(admitted, func(name string) bool { return o.env.Class(class).IsA(o.env.Class(name)) }):
		case t.Kind == rbs.Tuple:
			held = append(held, t.Args...)
		case t.Kind == rbs.Record:
			for _, field := range t.Fields {
				held = append(held, []*rbs.Type{field.Key, field.Type}[index])
			}
		case t.Name == class && index < len(t.Args):
			held = append(held, t.Args[index])
		default:
			return nil
		}
	}
	return held
}

// checkArity compares the number of arguments that a method was entered with, which a rest parameter hides.
func (o *Observer) checkArity(p probe, findings map[string]*finding) {
	m, shape := o.env.Program.MethodOf(p.irep), p.irep.Params()
	signature, count := o.env.Declaration(m), shape.Required+p.param.Index+shape.Post
	if signature == nil || p.irep != m.Body || !m.Current() || shape.Rest || len(signature.Overloads) == 0 {
		return
	}
	for _, f := range signature.Overloads {
		// Keywords reach a method that takes none as one more argument, and a Hash may stand for them.
		takesKeywords := len(f.Keywords) > 0 || f.KeywordRest != nil
		if f.Accepts(count) || (takesKeywords && f.Accepts(count-1)) {
			return
		}
	}
	addFinding(findings, Contradiction{
		Name: m.FullName(), DeclaredAt: signature.Overloads[0].At, SeenAt: diag.Position{File: m.File, Line: m.Line},
		Cause: "the signature does not take the number of arguments that the method ran with: ",
	}, fmt.Sprint(count))
}

func (o *Observer) missingMethods() (list []Contradiction) {
	for name := range o.missing {
		for _, signature := range o.env.Named(name) {
			if model := signature.Owner.Model; signature.Origin == sigs.Gem && len(signature.Overloads) > 0 && isMissing(model, name) {
				list = append(list, Contradiction{
					Name: signature.Owner.MemberName(name), DeclaredAt: signature.Overloads[0].At,
					Cause: "the method is declared, but nothing defines it, and a call raised NoMethodError",
				})
			}
		}
	}
	return list
}

func isMissing(class *program.Class, name string) bool {
	return class != nil && !class.IsModule && !class.Opaque && class.Lookup(name) == nil
}
