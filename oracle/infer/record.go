package infer

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// callRecord makes a call of what Struct.new or Data.define gave a class, and reports false for any other.
// Each member is a variable of the class.
func (a *analysis) callRecord(c *call, class *sigs.Class, self value, t target) bool {
	switch {
	case t.method != nil && t.method.Library.Bundled && slices.Contains(listingNames, c.name):
		return a.listMembers(c, class, self)
	case t.signature != nil || t.method == nil:
		return false
	case t.method.Member == "":
		return c.name == "initialize" && t.method.Library.Bundled && a.initializeRecord(c, class, self)
	case !a.isAnalysed[t.method.Owner.Library] || t.method.Owner.Members == nil:
		return false
	case strings.HasSuffix(t.method.Original, "="):
		a.writeAttribute(c, a.variableOf(class, self, t.method.Member))
	default:
		a.readAttribute(c, a.variableOf(class, self, t.method.Member))
	}
	return true
}

// listingNames are those of the methods that give a record's members in an Array.
var listingNames = []string{"to_a", "values", "deconstruct"}

// membersOf gives the names of a record's members, or nil for any other class.
func membersOf(class *sigs.Class) (members []string) {
	for model := class.Model; model != nil && members == nil; model = model.Super {
		members = model.Members
	}
	return members
}

func (a *analysis) listMembers(c *call, class *sigs.Class, self value) bool {
	var variables []*cell
	for _, name := range membersOf(class) {
		variables = append(variables, a.variableOf(class, self, name))
	}
	if variables != nil {
		a.write(c.site, a.arrayOf(c.site, a.readAll(a.helper(part{anchor: c.site, role: "members"}), variables)))
	}
	return variables != nil
}

func (a *analysis) initializeRecord(c *call, class *sigs.Class, self value) bool {
	members := membersOf(class)
	for i, name := range members {
		given := slices.IndexFunc(c.keywords, func(k keyword) bool { return k.name == name })
		switch member := a.variableOf(class, self, name); {
		case c.splat:
			a.write(member, c.arguments[0])
		case i < len(c.arguments):
			a.write(member, c.arguments[i])
		case given >= 0:
			a.write(member, c.keywords[given].value)
		default:
			a.write(member, null)
		}
	}
	return members != nil
}
