package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// call is a send on its way to a method.
type call struct {
	name       string
	receiver   *value
	args       []*value
	packed     *value // an Array of all the arguments, when their number is not known
	keywords   *value // a hash that has not been made, or nil
	block      *value // or nil
	dest       int
	isExplicit bool           // it names its receiver, so visibility counts
	isOperator bool           // an opcode that serves numbers itself
	wasPacked  bool           // ENTER treats empty keywords differently then
	after      *program.Class // for super
	owner      string         // the name of the class that has the builtin
	opening    ssa.Opening
}

func (l *lifter) decodeCall(in *rite.Insn, operand int) *call {
	layout := rite.DecodeArguments(operand)
	c := &call{name: in.Sym, receiver: l.get(0), dest: in.A, isExplicit: in.Op == rite.Send || in.Op == rite.SendB}
	if c.isExplicit {
		c.receiver = l.get(in.A)
	}
	c.args = l.getAll(in.A+1, layout.PositionalRegisters())
	if c.wasPacked = layout.Positional == rite.Packed; c.wasPacked {
		if list := l.proveKind(c.args[0], types.Array); list.shape == array {
			c.args = list.parts
		} else {
			c.args, c.packed = nil, list
		}
	}
	if first := in.A + 1 + layout.PositionalRegisters(); layout.Keywords == rite.Packed {
		c.keywords = l.get(first)
	} else if layout.Keywords > 0 {
		c.keywords = l.hashOf(l.getAll(first, 2*layout.Keywords))
	}
	if c.keywords != nil && c.keywords.shape != hash {
		l.leave(report.CallsVM, l.describe(c)+", with keywords in a Hash")
	}
	if in.Op != rite.Send && in.Op != rite.SSend {
		c.block = l.blockArgument(l.get(in.A+1+layout.Registers()), c)
	}
	return c
}

// blockArgument gives what &v passes, or nil for nothing.
func (l *lifter) blockArgument(v *value, c *call) *value {
	if name, ok := v.constantSymbol(); ok {
		m := l.classOf(v.proof).Lookup("to_proc")
		if m != nil && m.Kind == program.Bytecode && m.Library.Bundled && len(m.Body.Children) == 1 && m.Body.NLocals <= 3 {
			l.rely(ssa.Dep{Kind: ssa.FindsBytecode, Receiver: l.classOf(v.proof), Name: "to_proc", Body: m.Body})
			return &value{proof: proof{kinds: types.Proc}, shape: symbolProc, text: name, body: m.Body.Children[0], flag: true}
		}
	}
	if v.kinds&(types.Proc|types.Nil) == 0 {
		l.leave(report.CallsVM, l.describe(c)+", with a block that needs to_proc")
	}
	if v = l.proveKind(v, types.Proc|types.Nil); v.kinds == types.Nil {
		return nil
	}
	return v
}

func (l *lifter) describe(c *call) string {
	if receiver := l.now(c.receiver); receiver.resolvable() {
		if m := l.lookup(receiver.proof, c); m != nil {
			return m.FullName()
		}
		return receiver.proof.String() + "#" + c.name
	}
	return c.name + ", on a receiver of unknown class"
}

func (l *lifter) classOf(p proof) *program.Class {
	if p.kinds == types.Object {
		return p.class
	}
	return l.Program.Class(p.kinds.String())
}

func (l *lifter) lookup(p proof, c *call) *program.Method {
	class := l.classOf(p)
	switch {
	case class == nil:
		return nil
	case c.after != nil:
		return class.LookupAfter(c.after, c.name)
	}
	return l.find(class, c.name)
}

// builtinDep gives the fact that the method is the core's own C function, or nil if it is not.
func (l *lifter) builtinDep(p proof, name string, isExplicit bool) *ssa.Dep {
	m := l.lookup(p, &call{name: name})
	if m == nil || m.Kind != program.CFunction || !m.Library.Bundled || isExplicit && !l.isPublic(m) {
		return nil
	}
	return &ssa.Dep{Kind: ssa.FindsBuiltin, Receiver: l.classOf(p), Name: name, Owner: m.Owner, Public: isExplicit}
}

func (l *lifter) isPublic(m *program.Method) bool {
	return !l.VM.Visibility || m.Visibility == program.Public
}

func (l *lifter) send(c *call) {
	receiver := l.now(c.receiver)
	if c.name == "raise" && !c.isExplicit {
		l.abandon(report.Raises, "")
	}
	if receiver.resolvable() || !l.sendToAny(c) {
		l.dispatch(c, func() { l.sendTo(c) })
	}
}

// sendToAny serves the methods that all objects share, without asking for the receiver's class.
func (l *lifter) sendToAny(c *call) bool {
	object := proof{kinds: types.Object, class: l.Program.Class("Object")}
	m, receiver := l.lookup(object, c), l.now(c.receiver)
	if m == nil || !slices.Contains([]string{"nil?", "!", "!=", "is_a?", "kind_of?", "equal?", "__send__", "===", "respond_to?", "instance_of?", "class"}, c.name) || c.name == "===" && receiver.kinds&types.Object != 0 {
		return false
	}
	shared := l.depOf(object, m, c)
	if shared == nil || m.Kind == program.CFunction && !m.Library.Bundled {
		return false
	}
	var checked types.Kind
	for _, kind := range (receiver.kinds & receiver.expected().Kinds &^ types.Object).Each() {
		own := l.lookup(proof{kinds: kind}, c)
		if own == m || own != nil && c.name == "nil?" && own.Kind == program.CFunction && own.Library.Bundled {
			l.rely(*l.depOf(proof{kinds: kind}, own, c))
			checked |= kind
		}
	}
	dep := l.rely(*shared)
	switch {
	case receiver.kinds.Within(checked):
	case receiver.rep() != guards.Boxed:
		return false
	case receiver.expected().Kinds.Within(checked):
		l.proveKind(receiver, checked)
	default:
		l.requireFinds(receiver, checked, dep)
	}
	l.invoke(c, m, dep)
	return true
}

// requireFinds guards for a value of the checked kinds, or of a class that finds the method that Object does.
func (l *lifter) requireFinds(v *value, checked types.Kind, dep *ssa.Dep) {
	if !l.now(v).kinds.Within(checked) {
		holds := l.emit(guards.HoldsFor, l.peek(v), ssa.Token(int(checked)), l.depToken(dep))
		l.require(holds, report.WrongType, "the receiver has a "+dep.Name+" of its own")
	}
}

// depOf gives the fact that the call finds m, or nil if the VM must make the call.
func (l *lifter) depOf(p proof, m *program.Method, c *call) *ssa.Dep {
	dep := &ssa.Dep{Receiver: l.classOf(p), Name: c.name, Public: c.isExplicit, After: c.after}
	if c.isExplicit && !l.isPublic(m) {
		self := l.get(0)
		if m.Visibility == program.Private || !l.VM.AdmitsProtected || !self.resolvable() || !l.classOf(self.proof).IsA(m.Owner) {
			return nil
		}
		l.isA(self, m.Owner)
		dep.Protected = true
	}
	switch m.Kind {
	case program.Bytecode:
		dep.Kind, dep.Body = ssa.FindsBytecode, m.Body
	case program.AttrReader:
		dep.Kind, dep.Ivar = ssa.FindsReader, m.Ivar
	case program.AttrWriter:
		dep.Kind, dep.Ivar = ssa.FindsWriter, m.Ivar
	case program.CFunction:
		dep.Kind, dep.Owner = ssa.FindsBuiltin, m.Owner
	case program.Opaque:
		if l.structOf(m) != nil {
			return l.structDep(dep, m)
		}
		if m.Library != l.Program.Libraries[0] {
			return nil
		}
		if dep.Kind, dep.Body = ssa.FindsBytecode, l.VM.Handwritten[m.Name]; m.Owner.Name == "Proc" {
			dep.Kind = ssa.FindsProcCall
		} else if dep.Body == nil {
			return nil
		}
	}
	return dep
}

// sendTo makes a call whose receiver's class is known.
func (l *lifter) sendTo(c *call) {
	receiver := l.now(c.receiver)
	m := l.lookup(receiver.proof, c)
	var dep *ssa.Dep
	if m != nil && !l.Avoided[m] && (m.Kind != program.CFunction || m.Library.Bundled) {
		dep = l.depOf(receiver.proof, m, c)
	}
	if dep == nil {
		l.leave(report.CallsVM, l.describe(c))
	}
	l.invoke(c, m, dep)
}

func (l *lifter) invoke(c *call, m *program.Method, dep *ssa.Dep) {
	isPlain := c.packed == nil && c.block == nil && (c.keywords == nil || c.wasPacked && len(c.keywords.parts) == 0)
	switch holder := l.now(c.receiver); {
	case dep.Kind == ssa.FindsBytecode:
		l.callBytecode(c, l.withBody(m, dep.Body), dep)
		return
	case dep.Kind == ssa.FindsProcCall:
		l.rely(*dep)
		l.callProc(c)
		return
	case dep.Kind == ssa.FindsBuiltin:
		if l.fillFromBlock(c, dep) {
			return
		}
		if (isPlain || c.name == "__send__" || c.name == "send" || c.name == "lambda") && l.builtin(c, dep) {
			return
		}
	case !isPlain || holder.kinds != types.Object:
	case dep.Kind == ssa.FindsMember && l.accessMember(c, dep), dep.Kind == ssa.FindsStructNew && l.newStruct(c, dep):
		return
	case dep.Kind == ssa.FindsReader && len(c.args) == 0:
		l.rely(*dep)
		l.finish(c.dest, l.claimed(l.read(holder, m.Ivar, l.Types.Result(l.frame().irep, l.frame().insn().PC))))
		return
	case dep.Kind == ssa.FindsWriter && len(c.args) == 1:
		l.rely(*dep)
		l.write(holder, m.Ivar, c.args[0])
		l.finish(c.dest, c.args[0])
		return
	}
	l.leave(report.CallsVM, l.describe(c))
}

// withBody gives a handwritten method its bytecode.
func (s *Session) withBody(m *program.Method, body *rite.Irep) *program.Method {
	if m.Body == body {
		return m
	}
	if s.handwritten[body] == nil {
		whole := *m
		whole.Kind, whole.Body, whole.Original = program.Bytecode, body, m.Name
		s.handwritten[body] = &whole
	}
	return s.handwritten[body]
}
