package program

// A lone class is the singleton class of one object that is no class: the main object, or one that `new` has made.
// It gets a name if the program gives it methods and a path leads to the object, which is then the object's name.

import (
	"maps"
	"slices"
)

// MainName is that of the main object's lone class.
const MainName = "main"

// loneName is where an object was first found.
type loneName struct {
	class, outer *Class
	name         string
}

// newObject gives what `new` makes of a class.
func (l *loader) newObject(class *Class) value {
	lone := l.newClass("", l.library)
	lone.Super, lone.IsLone = class, true
	return value{object: lone}
}

// mainObject gives the self of every top level.
func (l *loader) mainObject() value {
	if l.main == nil {
		l.main = l.newObject(l.object).object
		l.loneNames = append(l.loneNames, loneName{l.main, l.object, MainName})
	}
	return value{object: l.main}
}

// sendToObject follows the one call that changes what an object's class has.
func (l *loader) sendToObject(c *call, lone *Class) (value, bool) {
	if c.name != "extend" {
		return l.fold(c)
	}
	for _, module := range c.arguments {
		mix(lone, module, (*Class).include)
	}
	return c.receiver, true
}

// nameLoneClasses runs when loading ends.
func (l *loader) nameLoneClasses() {
	for _, found := range l.loneNames {
		lone := found.class
		if constant := found.outer.Constants[found.name]; lone != l.main && (constant == nil || constant.Object != lone) {
			continue // it has been given another value
		}
		isReachable := lone.Super.Name != "" && found.outer.Attached == nil && !found.outer.IsLone
		if lone.hasProgramsMethods() && lone.Name == "" && isReachable {
			l.christen(lone, found.outer, found.name)
			l.all = append(l.all, lone)
		}
	}
}

func (c *Class) hasProgramsMethods() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Methods)), func(m *Method) bool { return !m.Library.Bundled })
}
