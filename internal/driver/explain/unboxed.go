package explain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Claim is a record of a types file.
type Claim struct {
	File   string       `json:"file"`
	Line   int          `json:"line"`
	Method string       `json:"method"`
	Kind   sites.Kind   `json:"kind"`
	Name   string       `json:"name"`
	RBS    string       `json:"rbs"`
	Source types.Source `json:"source"`
}

var (
	afterClass = regexp.MustCompile(`\?| \| `)
	identifier = regexp.MustCompile(`[\w[:^ascii:]]+`)
	// The result of an operator or an assignment only follows from its operands.
	readsValue = regexp.MustCompile(`([\w[:^ascii:]][?!]?|\[\])$`)
)

// admits reports whether a value of the claim can be unboxed as the class that a note names.
func (c Claim) admits(class string) bool {
	if class == "a character" {
		class = "String"
	}
	return slices.Contains(afterClass.Split(c.RBS, -1), class)
}

// describeUnboxed turns the details of a line's notes, each "name: Class" or "Class", into
// "Integer x, y (rbs); Float sum (spinel: price)". The line may be nil.
func describeUnboxed(details []string, l *line) string {
	if l == nil {
		l = &line{}
	}
	mentioned := identifier.FindAllString(l.text, -1)
	for _, c := range l.claims {
		mentioned = append(mentioned, c.Name)
	}
	names := map[string][]string{}
	for _, detail := range details {
		name, class, isNamed := strings.Cut(detail, ": ")
		if !isNamed {
			class = detail
		}
		// The locals of an inlined core method, such as each's index, would mean nothing to an author.
		if !isNamed || !slices.Contains(mentioned, name) {
			name = ""
		}
		names[class] = append(names[class], name)
	}
	var parts []string
	for _, class := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, strings.TrimSpace(class+" "+list(names[class]))+onWhoseWord(class, names[class], l.claimsOn(names[class])))
	}
	return strings.Join(parts, "; ")
}

// claimsOn gives a line's claims, and those of the named parameters. A parameter is guarded where it is first used.
func (l *line) claimsOn(names []string) []Claim {
	claims, m := slices.Clone(l.claims), l.owner()
	if m == nil {
		return claims
	}
	for _, p := range slices.Backward(m.parameters) {
		isShadowed := slices.ContainsFunc(claims, func(c Claim) bool { return strings.TrimPrefix(c.Name, "@") == p.Name })
		if p.Line < l.number && slices.Contains(names, p.Name) && !isShadowed {
			claims = append(claims, p)
		}
	}
	return claims
}

// onWhoseWord names the sources of the claims behind a line's values of one class. A value that has no
// claim of its own name was computed or read there, so then the line's other claims count too,
// except those that merely follow from the code.
func onWhoseWord(class string, names []string, claims []Claim) string {
	claims = slices.DeleteFunc(claims, func(c Claim) bool { return !readsValue.MatchString(c.Name) || !c.admits(class) })
	valueOf := func(c Claim) string { return strings.TrimLeft(c.Name, "@$") }
	isComputed := slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(claims, func(c Claim) bool { return valueOf(c) == name })
	})
	subjects, values := map[types.Source][]string{}, []string{}
	for _, c := range claims {
		if slices.Contains(names, valueOf(c)) || (isComputed && c.Source != types.FromCode) {
			subjects[c.Source], values = append(subjects[c.Source], c.Name), append(values, valueOf(c))
		}
	}
	if len(subjects) == 0 {
		return ""
	}
	var words []string
	for _, source := range slices.Sorted(maps.Keys(subjects)) {
		if len(subjects) == 1 && list(values) == list(names) {
			return " (" + string(source) + ")"
		}
		words = append(words, string(source)+": "+list(subjects[source]))
	}
	return " (" + strings.Join(words, "; ") + ")"
}
