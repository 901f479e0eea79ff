package program

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// call is a send whose arguments have been counted.
type call struct {
	frame     *frame
	in        *rite.Insn
	name      string
	receiver  value
	onSelf    bool
	arguments []value
	block     *closure

	hasKeywords bool
}

// argument returns nothing known where the call has too few.
func (c *call) argument(index int) value { return argumentAt(c.arguments, index) }

func argumentAt(arguments []value, index int) value {
	if index < len(arguments) {
		return arguments[index]
	}
	return value{}
}

// names returns those arguments, or items of them, that are known Symbols or Strings.
func (c *call) names() []string {
	var names []string
	for _, argument := range c.arguments {
		items := []value{argument}
		if argument.array != nil {
			items = *argument.array
		}
		for _, item := range items {
			if item.isName() {
				names = append(names, item.text)
			}
		}
	}
	return names
}

func (l *loader) send(f *frame, in *rite.Insn) value {
	layout := rite.DecodeArguments(in.C)
	c := &call{frame: f, in: in, name: in.Sym, receiver: f.registers[in.A], onSelf: in.Op == rite.SSend || in.Op == rite.SSendB}
	c.hasKeywords = layout.Keywords > 0
	if c.onSelf {
		c.receiver = f.self
	}
	c.arguments = slices.Clone(f.registers[in.A+1:][:layout.PositionalRegisters()])
	if packed := c.argument(0).array; layout.Positional == rite.Packed && packed != nil {
		c.arguments = *packed
	} else if layout.Positional == rite.Packed {
		c.arguments = []value{{}, {}} // some unknown arguments, rather than none or just one
	}
	if in.Op == rite.SendB || in.Op == rite.SSendB {
		c.block = f.registers[in.A+1+layout.Registers()].proc
	}
	if (c.name == "send" || c.name == "__send__") && c.argument(0).isName() {
		c.name, c.arguments = c.arguments[0].text, c.arguments[1:]
	}
	f.forgetShared() // the call may run any closure that has been made
	result, followed := l.dispatch(c)
	f.mayRaise = !followed
	return result
}

// share notes the locals that a closure may assign.
func (f *frame) share(block *rite.Irep) {
	block.Walk(func(r *rite.Irep) {
		for i := range r.Insns {
			in := &r.Insns[i]
			if in.Op == rite.SetUpvar && in.B < len(f.registers) && !slices.Contains(f.shared, in.B) {
				f.shared = append(f.shared, in.B)
			}
		}
	})
}

func (f *frame) forgetShared() {
	for _, register := range f.shared {
		f.registers[register] = value{}
	}
}

// dispatch reports false for a call whose effect it does not know.
func (l *loader) dispatch(c *call) (value, bool) {
	switch class := c.receiver.class; {
	case class != nil:
		return l.sendToClass(c, class)
	case c.onSelf && c.frame.isMain():
		return l.sendToMain(c)
	case c.receiver.object != nil:
		return l.sendToObject(c, c.receiver.object)
	case c.receiver.array != nil && c.name == "each" && c.block != nil:
		for _, item := range *c.receiver.array {
			l.yield(c.block, item)
		}
		return c.receiver, true
	case c.receiver.array != nil && c.name != "freeze":
		c.frame.forgetArray(c.receiver.array) // the call may change it
	}
	return l.fold(c)
}

func (f *frame) forgetArray(array *[]value) {
	for i := range f.registers {
		if f.registers[i].array == array {
			f.registers[i] = value{}
		}
	}
}

func (l *loader) fold(c *call) (value, bool) {
	var result value
	switch class := l.classOf(c.receiver); {
	case c.name == "respond_to?" && class != nil:
		return l.respondsTo(class, c), true
	case len(c.arguments) == 0:
		result = l.foldUnary(c.name, c.receiver)
	case len(c.arguments) == 1:
		result = l.foldBinary(c.name, c.receiver, c.arguments[0])
	}
	return result, result.known()
}

// literalClasses names the class of each kind of value.
var literalClasses = map[ConstantKind]string{
	IntValue: "Integer", FloatValue: "Float", StringValue: "String", SymbolValue: "Symbol",
	NilValue: "NilClass", TrueValue: "TrueClass", FalseValue: "FalseClass",
}

func (l *loader) classOf(v value) *Class {
	switch {
	case v.class != nil:
		return singletonOf(v)
	case v.array != nil:
		return l.Class("Array")
	}
	return l.Class(literalClasses[v.kind])
}

func (l *loader) sendToMain(c *call) (value, bool) {
	switch c.name {
	case "include", "public", "private", "define_method":
		return l.changeClass(c, l.object)
	case "respond_to?":
		return l.respondsTo(l.object, c), true
	}
	return value{}, l.requiresLinkedGem(c)
}

// requiresLinkedGem recognises a require that cannot fail, because PicoRuby has loaded the gem already.
func (l *loader) requiresLinkedGem(c *call) bool {
	name := c.argument(0).text
	return c.name == "require" && (l.HasLibrary(name) || l.HasLibrary("picoruby-"+name) || l.HasLibrary("mruby-"+name))
}

func (l *loader) sendToClass(c *call, class *Class) (value, bool) {
	// The core writes some of these methods in Ruby, so only a gem's own version takes their place.
	if m := class.Singleton().Lookup(c.name); m != nil && m.Kind == Bytecode && !m.Library.Bundled {
		isGivenClass := slices.ContainsFunc(c.arguments, func(argument value) bool { return argument.class != nil })
		if c.onSelf || isGivenClass {
			l.invoke(m, class, c.arguments) // a macro such as "field :x" or "Mixin.apply(self)" may define methods
		}
		return value{}, false
	}
	for _, try := range []func(*call, *Class) (value, bool){l.changeClass, l.askClass, l.makeClass} {
		if result, followed := try(c, class); followed {
			return result, true
		}
	}
	switch {
	case l.requiresLinkedGem(c):
		return value{}, true
	case c.name == "new" && !class.IsModule && class.Attached == nil:
		return l.newObject(class), false
	}
	return l.fold(c)
}

// invoke runs a singleton method of a class for the definitions that it makes.
func (l *loader) invoke(m *Method, receiver *Class, arguments []value) {
	params := m.Body.Params()
	if params.Rest && len(arguments) >= params.Required {
		arguments = append(slices.Clip(arguments[:params.Required]), arrayValue(arguments[params.Required:]))
	}
	if params.Optional+params.Post > 0 || len(arguments) != params.Positional() {
		return
	}
	target := m.Owner
	if len(m.Scope) > 0 {
		target = m.Scope[0]
	}
	l.run(&frame{irep: m.Body, self: classValue(receiver), target: target, scope: m.Scope, defaults: &defaults{}}, arguments)
}

// notify runs a hook such as included, if the module has one in Ruby.
func (l *loader) notify(module *Class, hook string, argument *Class) {
	if m := module.Singleton().Lookup(hook); m != nil && m.Kind == Bytecode {
		l.invoke(m, module, []value{classValue(argument)})
	}
}

func (l *loader) yield(block *closure, item value) {
	f := *block.outer
	f.irep, f.outer, f.shared = block.body, block.outer, nil
	var arguments []value
	if params := block.body.Params(); params.Required == 1 && params.Positional() == 1 {
		arguments = []value{item}
	} else if item.array != nil && params.Required == params.Positional() {
		arguments = (*item.array)[:min(params.Required, len(*item.array))]
	}
	l.run(&f, arguments)
}

// evalIn runs a block as class_eval does: methods go to the class, while constants stay where the block was written.
func (l *loader) evalIn(class *Class, block *closure) {
	if block != nil {
		l.run(&frame{
			irep: block.body, self: classValue(class), target: class,
			scope: block.outer.scope, outer: block.outer, defaults: &defaults{},
		}, nil)
	}
}
