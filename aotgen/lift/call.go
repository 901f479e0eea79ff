package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// call is a send on its way to a method.
type call struct {
	name     string
	receiver *value
	args     []*value
	packed   *value // an Array of all the arguments, when their number is not known
	keywords *value // a Hash, or nil
	block    *value // or nil
	dest     int

	isExplicit    bool // it names its receiver, so visibility counts
	isOperator    bool // its opcode serves some receivers itself
	isSentFromC   bool // its opcode does not push the callee's frame as a send would
	isByName      bool // __send__ makes it
	missesAreCold bool // without a target it fails a guard
	isFallback    bool // other paths make it for the classes or values that they serve
	mayLeave      bool // the VM may well finish the callee
	mayJump       bool // that is for a break or a return out of a real block
	isBlockCall   bool
	proc          *value         // that a block's call has inlined
	heir          *value         // the true receiver, where `receiver` stands for it
	variableName  *value         // for __send__, in place of the name
	isArithmetic  bool           // its opcode serves numbers itself
	wasPacked     bool           // ENTER treats empty keywords differently then
	after         *program.Class // for super
	opening       ssa.Opening
}

func (l *lifter) decodeCall(in *rite.Insn, operand int) *call {
	layout := rite.DecodeArguments(operand)
	c := &call{name: in.Sym, receiver: l.self(), dest: in.A, isExplicit: in.Op == rite.Send || in.Op == rite.SendB}
	if c.isExplicit {
		c.receiver = l.get(in.A)
	}

	c.args = l.getAll(in.A+1, layout.PositionalRegisters())
	c.wasPacked = layout.Positional == rite.Packed
	if c.wasPacked {
		list := l.ProveKind(c.args[0], types.Array)
		c.args = list.Parts
		if list.Exists() {
			c.packed = list
		}
	}

	firstKeyword := in.A + 1 + layout.PositionalRegisters()
	if layout.Keywords == rite.Packed {
		c.keywords = l.get(firstKeyword)
	} else if layout.Keywords > 0 {
		c.keywords = l.HashOf(l.getAll(firstKeyword, 2*layout.Keywords))
	}

	if in.Op != rite.Send && in.Op != rite.SSend {
		c.block = l.blockArgument(l.get(in.A+1+layout.Registers()), c)
	}
	return c
}

// blockArgument gives what &v passes, or nil for nothing.
func (l *lifter) blockArgument(v *value, c *call) *value {
	if proc := l.symbolProc(v); proc != nil {
		return proc
	}
	if proc := l.madeForwarder(v); proc != nil {
		return proc
	}
	if v.Kinds&(types.Proc|types.Nil) == 0 {
		l.endPathAtCall(c, ", with a block that needs to_proc")
	}
	v = l.ProveKind(v, types.Proc|types.Nil)
	if v.Kinds == types.Nil {
		return nil
	}
	return v
}

func (l *lifter) hasKeywords(c *call) bool {
	return c.keywords != nil && (len(l.Current(c.keywords).Parts) > 0 || l.hasRealKeywords(c))
}

func (l *lifter) hasRealKeywords(c *call) bool {
	return c.keywords != nil && l.Current(c.keywords).Shape != abstract.Hash
}

// isPlain reports whether the call has a known number of arguments, and nothing else.
func (c *call) isPlain() bool {
	// Empty keywords only vanish beside a splat.
	hasNoKeywords := c.keywords == nil || (c.wasPacked && c.keywords.Shape == abstract.Hash && len(c.keywords.Parts) == 0)
	return c.packed == nil && c.block == nil && hasNoKeywords
}

// fits reports whether the method may take as many arguments as the call has.
func (c *call) fits(m *program.Method) bool {
	if m.Kind != program.Bytecode || m.Name != c.name || c.packed != nil || c.keywords != nil {
		return true
	}
	return m.Body.Params().Accepts(len(c.args))
}

// searchedProof says where the search for the call's method starts. `super` goes on from its own class for any receiver.
func (l *lifter) searchedProof(c *call) proof {
	receiver := l.Current(c.receiver).Proof
	if c.after != nil && !c.after.IsModule && !receiver.IsResolvable() {
		return abstract.Like(c.after)
	}
	return receiver
}

// callUnbound makes a call whose arguments are not dealt out at compile time. It does not return.
func (l *lifter) callUnbound(c *call, remark string) {
	if c.isBlockCall {
		c.receiver = c.proc
		l.Make(c.proc)
		l.callRealProc(c)
	} else {
		l.sendAtRunTime(c, remark)
	}
	endPath()
}

// describe names the callee, as far as it is known.
func (l *lifter) describe(c *call) string {
	receiver := l.Current(c.receiver)
	if !receiver.IsResolvable() {
		return c.name + ", on a receiver of unknown class"
	}
	if m := l.lookup(receiver.Proof, c); m != nil {
		return m.FullName()
	}
	return receiver.Proof.String() + "#" + c.name
}

// endPathAtCall has the VM make the call. The remark follows the callee's name in reports.
func (l *lifter) endPathAtCall(c *call, remark string) {
	l.endPathInVM(ssa.End{Site: l.Site(report.CallsVM, l.describe(c)+remark), IsFallback: c.isFallback})
}

// asFallback gives the call as it is made on a path for the classes or values that other paths do not serve.
func (c *call) asFallback() *call {
	fallback := *c
	fallback.isFallback = true
	return &fallback
}

// asLeaving gives the call as it is made to a callee that the VM may well finish.
func (c *call) asLeaving() *call {
	leaving := *c
	leaving.mayLeave = true
	return &leaving
}
