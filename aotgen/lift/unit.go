package lift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// mostVariants limits the functions that one method is compiled to for one class of receiver.
const mostVariants = 3

// unit is a method compiled for one class of receiver and one set of argument types.
type unit struct {
	method    *program.Method
	self      proof
	params    []proof // of the registers from 1 to the block's
	protected bool    // a caller has a rescue or ensure
	resumable bool

	fn     *ssa.Func
	memory memory

	// What callers rely on. It only grows, and when it does they are lifted again.
	returns *template // nil while no path is known to return
	stores  stores
	leaves  bool // it or a callee has the VM do a part of its work
	grew    bool
	users   []*unit

	isDirty  bool
	hasFault bool // it is past the limits
	shunned  bool // calling it would lose, so the VM makes the call
	calls    bool // other units
	callOuts int
	waysBack []wayBack
	gain     float64
}

// memory is what the passes over one function have learned.
type memory struct {
	templates map[place]*template
	unstable  map[variable]bool
	hoisted   map[place]bool
	noInline  map[string]bool
	noUnroll  map[string]bool
	noResume  map[place]bool
	noDetour  map[place]bool
	open      map[place]bool // loops in which the VM runs a part of each round
	exposed   map[*rite.Irep]bool
	escapes   map[*rite.Irep]bool // blocks that the VM makes at once, so that native code can go on
	spreads   map[place]int
}

func newMemory() memory {
	return memory{map[place]*template{}, map[variable]bool{}, map[place]bool{}, map[string]bool{}, map[string]bool{},
		map[place]bool{}, map[place]bool{}, map[place]bool{}, map[*rite.Irep]bool{}, map[*rite.Irep]bool{}, map[place]int{}}
}

// lifter makes one pass over one function.
type lifter struct {
	*Session
	unit   *unit // nil for a start function
	fn     *ssa.Func
	memory memory
	st     *state

	relied    map[*ssa.Dep]bool
	splats    map[*ssa.Value]place
	waysBack  []wayBack
	rescues   map[int]*ssa.Block // by the pc of a handler
	size      int
	callOuts  int
	returns   int
	isMerging bool
	isStale   bool // this pass has learned something that it should have known from the start
}

func (s *Session) newLifter(fn *ssa.Func, u *unit, m memory) *lifter {
	fn.Reset()
	return &lifter{Session: s, unit: u, fn: fn, memory: m, relied: map[*ssa.Dep]bool{}, splats: map[*ssa.Value]place{}, rescues: map[int]*ssa.Block{}}
}

func usesSelf(irep *rite.Irep) bool {
	return len(irep.Children) > 0 || slices.ContainsFunc(irep.Insns, func(in rite.Insn) bool {
		reads := irep.Access(&in).Reads
		return slices.Contains([]rite.Op{rite.SSend, rite.SSendB, rite.LoadSelf, rite.GetIV, rite.SetIV, rite.Super, rite.RetSelf}, in.Op) ||
			reads[0].Count > 0 && reads[0].First == 0
	})
}

func repOf(p proof) guards.Rep {
	switch {
	case p.kinds == types.Integer, p.kinds == types.Integer|types.Nil:
		return guards.Int
	case p.kinds == types.Float:
		return guards.Float
	case p.kinds == types.Bool:
		return guards.Bool
	case p.isOnHeap():
		return guards.Object
	}
	return guards.Boxed
}

// paramProofs chooses what each parameter is guarded for before the call: its claim if that
// is one type, or else what the caller's argument is known to be.
func (l *lifter) paramProofs(m *program.Method, args []*value) []proof {
	params := m.Body.Params()
	proofs := make([]proof, params.BlockRegister())
	for i := range proofs {
		r := i + 1
		proofs[i] = anything
		isOptional := r > params.Required && r <= params.Required+params.Optional
		switch {
		case r == params.BlockRegister() && (!needsBlock(m.Body) || args != nil && m.Library.Bundled && l.now(args[r]).kinds == types.Nil):
			proofs[i] = proof{kinds: types.Nil}
		case r == params.BlockRegister():
			proofs[i] = proof{kinds: types.Proc | types.Nil}
		case r > params.Positional():
			proofs[i] = proof{kinds: types.Hash}
		case params.Rest && r == params.Required+params.Optional+1:
			proofs[i] = proof{kinds: types.Array}
		case !isOptional:
			var arg *value
			if args != nil {
				arg = l.now(args[r])
			}
			proofs[i] = l.paramProof(l.Types.Param(m.Body, r), arg)
		}
	}
	return proofs
}

func (l *lifter) paramProof(claim types.Claim, arg *value) proof {
	claimed, isWhole := l.expectedProofs(unknown(parameter(guards.Boxed), claim))
	p := anything
	if claim.Kinds == types.Bool || claim.Kinds == types.Integer|types.Nil {
		p = proof{kinds: claim.Kinds}
	} else if isWhole && len(claimed) == 1 && claim.Kinds != types.Nil && !(l.VM.NoFloat && claim.Kinds == types.Float) {
		p = claimed[0]
	}
	switch {
	case arg == nil:
	case arg.expected().Kinds&p.kinds == 0, p.class != nil && arg.class != nil && arg.class != p.class:
		p = anything
		fallthrough
	case !claim.Known():
		if arg.resolvable() && !arg.kinds.Within(types.Nil|types.Bool) {
			p = proof{arg.kinds, arg.class, arg.isPlainObject()}
		}
	}
	return p
}

type unitKey struct {
	method    *program.Method
	self      proof
	protected bool
}

// unitFor finds or makes a unit, and lifts a new one at once, so that its caller knows what it returns.
func (s *Session) unitFor(key unitKey, params []proof) *unit {
	if key.self.exact = false; !usesSelf(key.method.Body) {
		key.self = anything
	}
	find := func() *unit {
		i := slices.IndexFunc(s.variants[key], func(u *unit) bool { return slices.Equal(u.params, params) })
		if i < 0 {
			return nil
		}
		return s.variants[key][i]
	}
	if find() == nil && len(s.variants[key]) >= mostVariants {
		for i := range key.method.Body.Params().Required {
			params[i] = anything
		}
	}
	if u := find(); u != nil {
		return u
	}
	u := &unit{method: key.method, self: key.self, params: params, protected: key.protected, memory: newMemory(), isDirty: true}
	u.stores.names = map[string]bool{}
	u.fn = &ssa.Func{Name: s.functionName(key.method, ""), Method: key.method}
	s.variants[key] = append(s.variants[key], u)
	s.units = append(s.units, u)
	s.unitOf[u.fn] = u
	return u
}

var operatorWords = strings.NewReplacer("::", "_", "[]", "at", "<=>", "cmp", "<<", "shl", ">>", "shr", "==", "eq", "=", "_set", "?", "_p", "!", "_bang",
	"+", "plus", "-", "minus", "*", "times", "/", "div", "%", "mod", "<", "lt", ">", "gt", "#", "__", ".", "_s_")

func (s *Session) functionName(m *program.Method, suffix string) string {
	name := "rb_" + ssa.Identifier(operatorWords.Replace(m.FullName())) + suffix
	unique := name
	for n := 2; s.names[unique]; n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	s.names[unique] = true
	return unique
}

// lift makes passes over a unit until one has learned nothing new.
func (s *Session) lift(u *unit) {
	const mostPasses = 80
	u.isDirty = false
	s.depth++
	defer func() { s.depth-- }()
	for pass := 0; !u.hasFault; pass++ {
		l := s.newLifter(u.fn, u, u.memory)
		l.liftBody()
		u.callOuts, u.waysBack = l.callOuts, l.waysBack
		if u.hasFault = l.size >= mostSize || pass == mostPasses; u.hasFault {
			u.shunned, u.grew = true, true
		}
		if !l.isStale {
			break
		}
	}
	if u.grew {
		u.grew = false
		for _, user := range u.users {
			user.isDirty = true
		}
	}
}

func (l *lifter) liftBody() {
	u, irep := l.unit, l.unit.method.Body
	entry, first := l.fn.NewBlock(), l.fn.NewBlock()
	l.fn.Point = l.fn.NewValue(guards.Int)
	l.fn.Point.Name = "point"
	var regs []*value
	for _, p := range append([]proof{u.self}, u.params...) {
		v := nilValue()
		if p.kinds != types.Nil {
			v = &value{proof: p, ssa: l.fn.NewValue(repOf(p))}
			l.fn.Params = append(l.fn.Params, v.ssa)
		}
		regs = append(regs, v)
	}
	regs[0].ssa.Name = "self"
	given := intValue(0).ssa
	if irep.Params().Optional > 0 {
		given = l.fn.NewValue(guards.Int)
		given.Name = "given"
		l.fn.Params = append(l.fn.Params, given)
	}

	act := &activation{irep: irep, method: u.method, home: -1}
	l.attempt(&state{block: first}, func() {
		l.push(act, regs)
		if f := l.frame(); l.VM.FramesHoldBlocks && needsBlock(irep) {
			f.regs[f.blockSlot()] = regs[len(regs)-1]
		}
		if u.method.Library == l.Library {
			l.emit(guards.Mark, ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Counter, Method: u.method}))
		}
		l.resumeRescues()
		l.start(given)
	})
	l.run(act)

	entry.End = ssa.End{Kind: ssa.Switch, Value: l.fn.Point}
	for i, way := range l.waysBack {
		entry.End.Cases, entry.End.Edges = append(entry.End.Cases, int64(i+1)), append(entry.End.Edges, way.block)
	}
	if entry.End.Edges = append(entry.End.Edges, first); len(l.waysBack) == 0 {
		l.fn.Point.Const, l.fn.Point = intValue(0).ssa.Const, nil
	}
}

// needsBlock reports whether a method does anything with a block that it is given.
func needsBlock(irep *rite.Irep) (needs bool) {
	irep.Walk(func(r *rite.Irep) {
		needs = needs || r.Params().Block || slices.Contains(r.Syms, "block_given?") ||
			slices.ContainsFunc(r.Insns, func(in rite.Insn) bool { return in.Op == rite.BlkPush || in.Op == rite.ArgAry || in.Op == rite.Super })
	})
	return needs
}
