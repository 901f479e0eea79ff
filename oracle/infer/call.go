package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// call is a send, or a call of a block.
type call struct {
	site      *cell // gets the result
	key       sites.Key
	caller    *scope
	name      string
	receiver  value
	arguments []value
	splat     bool       // the one argument stands for any number
	literal   *rite.Insn // what made the first argument
	keywords  []keyword
	hash      value // the keywords as a Hash; empty if there are none
	block     value
	blockName string // of &:name

	integerLiterals uint64 // a bit for each argument that is one
}

type keyword struct {
	name  string // "" for any
	value value
}

// target is what a name means for a class.
type target struct {
	method    *program.Method
	signature *sigs.Method
}

func (c *call) hasBlock() bool {
	return c.blockName != "" || c.block.substantial() || c.block.undecided()
}

// send runs an instruction that calls a method, and reports false if the call never returns.
func (f *frame) send(in *rite.Insn) bool {
	c := &call{
		site: f.here(), key: sites.ResultKey(f.scope.irep, in.PC), caller: f.scope.home,
		name: sites.MethodName(in), literal: noInstruction,
	}
	receiver, arguments := f.operands(in, c)
	outcome := f.testOfCall(c.name, receiver, arguments)
	f.noteNilUse(c.name, receiver, arguments)
	noteUse(c, receiver, arguments)
	f.noteArithmetic(c, receiver, arguments)
	f.noteDefaults(c)
	switch {
	case in.Op == rite.Super:
		f.callSuper(c)
	case (in.Op == rite.SSend || in.Op == rite.SSendB) && c.name == "raise":
		return false
	default:
		f.dispatch(c)
	}
	f.load(in.A, c.site)
	f.registers[in.A].test = outcome
	if in.Op == rite.SetIdx {
		f.registers[in.A].value = arguments[1].value
	}
	return true
}

// operands fills in a call from the registers, and returns those of its receiver and its plain arguments.
func (f *frame) operands(in *rite.Insn, c *call) (receiver slot, arguments []slot) {
	receiver = f.registers[in.A]
	switch in.Op {
	case rite.SSend, rite.SSendB, rite.Super:
		receiver = slot{value: f.scope.receiver, id: f.registers[0].id}
		arguments = f.sendOperands(in, c)
	case rite.Send, rite.SendB:
		arguments = f.sendOperands(in, c)
	case rite.BlkCall:
		arguments = f.registers[in.A+1 : in.A+1+in.B]
	case rite.AddI, rite.SubI, rite.AddILV, rite.SubILV:
		arguments = []slot{{value: integer, id: f.index}}
	case rite.GetIdx0:
		receiver, arguments = f.registers[in.B], []slot{{value: integer, id: f.index}}
	case rite.SetIdx:
		arguments = f.registers[in.A+1 : in.A+3]
	default:
		arguments = f.registers[in.A+1 : in.A+2]
	}
	c.receiver = receiver.value
	for i, argument := range arguments {
		c.arguments = append(c.arguments, argument.value)
		if f.maker(argument).Op == rite.LoadInt {
			c.integerLiterals |= 1 << i
		}
	}
	if len(arguments) > 0 {
		c.literal = f.maker(arguments[0])
	}
	if in.Op == rite.GetIdx0 {
		c.literal = &rite.Insn{Op: rite.LoadInt}
	}
	return receiver, arguments
}

func (f *frame) sendOperands(in *rite.Insn, c *call) (arguments []slot) {
	layout := rite.DecodeArguments(in.C)
	if in.Op == rite.Super {
		layout = rite.DecodeArguments(in.B)
	}
	end := in.A + 1 + layout.Registers()
	arguments = f.registers[in.A+1 : in.A+1+layout.PositionalRegisters()]
	f.keywordOperands(c, f.registers[in.A+1+len(arguments):end])
	if in.Op != rite.Send && in.Op != rite.SSend {
		f.blockOperand(c, f.registers[end])
	} else if last := len(arguments) - 1; last >= 0 && (c.name == "inject" || c.name == "reduce") && f.maker(arguments[last]).Op == rite.LoadSym {
		f.blockOperand(c, arguments[last])
		return arguments[:last]
	}
	if layout.Positional != rite.Packed {
		return arguments
	}
	packed := arguments[0].value
	if len(packed.atoms) != 1 || packed.atoms[0].collection == nil || len(packed.atoms[0].collection.slots) == 0 {
		c.splat, c.arguments = true, []value{f.element(packed, anyIndex)}
		return nil
	}
	for i := range packed.atoms[0].collection.slots {
		c.arguments = append(c.arguments, f.element(packed, i))
	}
	return nil
}

func (f *frame) keywordOperands(c *call, registers []slot) {
	switch len(registers) {
	case 0:
	case 1:
		c.hash = registers[0].value
		c.keywords = []keyword{{value: f.contents(c.hash, "Hash", 1)}}
	default:
		c.hash = f.hashLiteral(f.helper(part{anchor: c.site, role: "keywords"}), registers)
		for pair := range slices.Chunk(registers, 2) {
			c.keywords = append(c.keywords, keyword{symbolOf(f.maker(pair[0])), pair[1].value})
		}
	}
}

func symbolOf(in *rite.Insn) string {
	if in.Op == rite.LoadSym {
		return in.Sym
	}
	return ""
}

func (f *frame) blockOperand(c *call, block slot) {
	c.block, c.blockName = block.value, symbolOf(f.maker(block))
	if f.maker(block).Op == rite.Block && len(block.value.atoms) == 1 && block.value.atoms[0].closure != nil {
		f.write(c.site, f.read(block.value.atoms[0].closure.breaks))
	}
}

// dispatch makes a call on each class that its receiver may have.
func (a *analysis) dispatch(c *call) {
	if name := symbolOf(c.literal); name != "" && isSend(c.name) {
		inner := *c
		inner.name, inner.arguments, inner.literal = name, c.arguments[1:], noInstruction
		c = &inner
	}
	a.members(c.receiver, func(class *sigs.Class, self value) {
		if self.isFamily() {
			a.callFamily(c, self.atoms[0])
		} else {
			a.callTarget(c, class, self, a.lookup(class, c.name))
		}
		if isSend(c.name) && !self.isFamily() {
			a.passToHandlers(c, class, self)
		}
	})
	c.receiver.openHoles(func(h *hole) { h.calls = withLatest(h.calls, c) })
	if c.receiver.undecided() {
		a.callUnknown(c)
	}
}

func (f *frame) callSuper(c *call) {
	m := f.scope.home.method
	if m == nil || c.receiver.undecided() {
		f.dig(c.site)
		return
	}
	c.name = m.Original
	f.members(c.receiver, func(class *sigs.Class, self value) {
		ancestors := class.Ancestors()
		f.callTarget(c, class, self, f.findTarget(ancestors[slices.Index(ancestors, f.env.Of(m.Owner))+1:], c.name))
	})
}

func (a *analysis) lookup(class *sigs.Class, name string) target {
	key := member{class, name}
	found, cached := a.targets[key]
	if !cached {
		found = a.findTarget(class.Ancestors(), name)
		a.targets[key] = found
	}
	return found
}

func (a *analysis) findTarget(ancestors []*sigs.Class, name string) (found target) {
	for _, ancestor := range ancestors {
		if found.method == nil && ancestor.Model != nil {
			found.method = ownOrUnnamed(ancestor.Model, name)
		}
		found.signature = ancestor.Signature(name)
		// The core overrides its own methods for speed, so there an ancestor's signature still holds.
		if found.signature != nil || (found.method != nil && (a.isAnalysed[found.method.Library] || !found.method.Library.Bundled)) {
			break
		}
	}
	return found
}

// ownOrUnnamed also looks in superclasses without a name, as in class Point < Struct.new(:x), which ancestors leave out.
func ownOrUnnamed(class *program.Class, name string) *program.Method {
	for class.Methods[name] == nil && class.Super != nil && class.Super.Name == "" {
		class = class.Super
	}
	return class.Methods[name]
}

func (t target) exists() bool {
	return t.signature != nil || (t.method != nil && t.method.Kind != program.Undefined)
}

func (a *analysis) isOwn(t target) bool {
	return t.method != nil && a.isAnalysed[t.method.Library] && (t.method.Ivar != "" || a.methods[t.method.Body] != nil)
}

func (a *analysis) callTarget(c *call, class *sigs.Class, self value, t target) {
	a.record(c, class, self, t)
	switch {
	case a.isOwn(t):
		a.callOwn(c, class, self, t.method)
	case a.callRecord(c, class, self, t), a.callField(c, self), a.callBuiltin(c, class, self, t):
	case t.signature != nil:
		a.apply(c, t.signature, class, self)
	case t.exists():
		a.dig(c.site)
	case self.kinds != types.Nil:
		// Either the call raises, or the model misses a method.
		c.site.open, c.site.supply = true, max(c.site.supply, written)
		if class == a.kindClasses[types.Object] {
			a.callByName(c) // a plain object is most often made to be extended
		}
	}
}

// record notes a resolved call. A guess from a name that the core also uses, such as pop, resolves nothing.
func (a *analysis) record(c *call, class *sigs.Class, self value, t target) {
	resolved := Call{Name: c.name, Receiver: class, Method: t.method}
	isGuessed := self.flags&guessed != 0 && a.isCoreName(c.name)
	if c.key.Irep != nil && self.kinds == 0 && !isGuessed && !slices.Contains(a.calls[c.key], resolved) {
		a.calls[c.key] = append(a.calls[c.key], resolved)
	}
}

func (a *analysis) callOwn(c *call, class *sigs.Class, self value, m *program.Method) {
	switch m.Kind {
	case program.AttrReader:
		a.readAttribute(c, a.variableOf(class, self, m.Ivar))
	case program.AttrWriter:
		a.writeAttribute(c, a.variableOf(class, self, m.Ivar))
	default:
		callee := a.calleeOf(c, self, m)
		a.pass(c, callee)
		a.doubtLiterals(c, callee)
		callee.result.noteReturn(c.site)
		a.fetch(c.site, a.read(callee.result))
	}
}

func (a *analysis) readAttribute(c *call, variable *cell) {
	a.fetch(c.site, a.readAll(c.site, []*cell{variable}))
}

func (a *analysis) writeAttribute(c *call, variable *cell) {
	for _, argument := range c.arguments {
		a.write(variable, argument)
		a.write(c.site, argument)
	}
}

// callBuiltin makes the calls that no signature can describe, and reports false for any other.
func (a *analysis) callBuiltin(c *call, class *sigs.Class, self value, t target) bool {
	isClass := class.Singleton && !class.Plain().IsModule()
	switch {
	case c.name == "lambda" || c.name == "proc" || (c.name == "new" && isClass && class.Name == "Proc"):
		a.write(c.site, c.block.truthy())
	case c.name == "new" && isClass:
		return a.construct(c, class.Plain(), t)
	case class == a.kindClasses[types.Proc] && (c.name == "call" || c.name == "yield" || c.name == "[]"):
		inner := *c
		inner.receiver = self
		a.invoke(&inner)
	case class == a.kindClasses[types.Symbol] && c.name == "call": // what &:name has passed
		a.write(c.site, unknown)
	case c.name == "[]" && len(c.arguments) == 1 && class == a.kindClasses[types.Array] && c.literal.Op == rite.LoadInt:
		a.fetch(c.site, a.elementOf(self.atoms[0].collection, int(max(-maxTuple-1, min(c.literal.Int, maxTuple)))).with(self.flags))
	default:
		return false
	}
	return true
}

func (a *analysis) construct(c *call, class *sigs.Class, t target) bool {
	if (t.signature != nil && t.signature.Owner == class.Meta()) || class.Name == "Struct" || class.Name == "Class" || class.Name == "Module" {
		return false
	}
	inner := *c
	inner.name, inner.site = "initialize", a.helper(part{anchor: c.site, role: "initialize"})
	created := a.newObject(c, class)
	a.callTarget(&inner, class, created, a.lookup(class, inner.name))
	a.write(c.site, created)
	return true
}

// callUnknown makes a call on a receiver of unknown class, where only the name can tell anything.
func (a *analysis) callUnknown(c *call) {
	if agreed := a.agreedResult(c.name); agreed.kinds != 0 {
		a.write(c.site, agreed)
		return
	}
	if c.receiver.flags&anything == 0 {
		return // until the hole is filled
	}
	a.dig(c.site)
	a.callByName(c)
}

// callByName makes a call on each of a few methods that only the library has by that name.
func (a *analysis) callByName(c *call) {
	if own := a.about(c.name).own; !a.isCoreName(c.name) && !c.splat && len(own) <= maxResponders {
		for _, m := range own {
			if a.isOwn(target{method: m}) {
				a.callOwn(c, a.env.Of(m.Owner), value{}, m)
			}
		}
	}
}

// methodName is who has methods of one name.
type methodName struct {
	isCore bool
	own    []*program.Method
}

func (a *analysis) about(name string) methodName {
	found, cached := a.names[name]
	if !cached {
		found.isCore = slices.ContainsFunc(a.env.Named(name), func(m *sigs.Method) bool { return m.Origin == sigs.Core })
		found.own = slices.DeleteFunc(slices.Clone(a.env.Program.Definers(name)), func(m *program.Method) bool { return !a.isAnalysed[m.Library] })
		a.names[name] = found
	}
	return found
}

func (a *analysis) isCoreName(name string) bool { return a.about(name).isCore }

func (a *analysis) isOwnName(name string) bool { return len(a.about(name).own) > 0 }
