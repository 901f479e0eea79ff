package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// builtin lifts a call of one of the core's C methods, and says whether it had a way to.
// Without a dep, the VM makes the call without looking the method up.
func (l *lifter) builtin(shared *call, dep *ssa.Dep) bool {
	c := new(*shared) // other paths have it too
	c.receiver = l.now(c.receiver)
	c.args = slices.Clone(c.args)
	for i := range c.args {
		c.args[i] = l.now(c.args[i])
	}
	if dep != nil {
		c.owner = dep.Owner.Name
	}
	for _, key := range []intrinsicKey{{c.receiver.kinds, c.name}, {0, c.name}} {
		if lift := intrinsics[key]; lift != nil {
			if dep != nil {
				l.rely(*dep)
			}
			if lift(l, c) {
				return true
			}
		}
	}
	rows := l.rowsFor(c)
	if len(rows) == 0 {
		return false
	}
	if dep == nil && slices.ContainsFunc(rows, func(row *guards.Primitive) bool { return row.Has(guards.Shared) }) {
		if dep = l.builtinDep(c.receiver.proof, c.name, false); dep == nil {
			return false
		}
	}
	l.chooseRow(c, rows, 0, func(row *guards.Primitive) {
		result := l.primitive(c, row, dep)
		finish := func() { l.finish(c.dest, l.claimed(result)) }
		if row.Has(guards.Partial) {
			l.unlessDeclined(c, l.emit(guards.IsDefined, result.ssa), finish)
		} else {
			finish()
		}
	})
	return true
}

// unlessDeclined follows the native way where the condition holds, and otherwise has the VM make the call and come back.
func (l *lifter) unlessDeclined(c *call, condition *ssa.Value, follow func()) {
	l.fork(condition, 0.95, follow, func() {
		l.callOuts-- // it is too rare to count against the method
		l.leave(report.CallsVM, l.describe(c)+", for some values")
	})
}

// equalityFacts gives what a row that Compares relies on, with Object's == first, or nil.
func (l *lifter) equalityFacts() []*ssa.Dep {
	identity := l.builtinDep(proof{kinds: types.Object, class: l.Program.Class("Object")}, "==", true)
	if identity == nil || identity.Owner.Name != "BasicObject" {
		return nil
	}
	facts := []*ssa.Dep{identity}
	for _, kind := range guards.Plain.Each() {
		if kind == types.Float && l.VM.NoFloat {
			continue
		}
		deps, ok := l.equalityDeps(kind)
		if !ok {
			return nil
		}
		facts = append(facts, deps...)
	}
	return facts
}

// rowsFor lists the primitives that fit what the receiver is and what the arguments are expected to be.
func (l *lifter) rowsFor(c *call) (rows []*guards.Primitive) {
	receiver := l.now(c.receiver)
	for _, row := range guards.Named(c.name) {
		fits := len(row.Args) == len(c.args) && (row.Needs == "" || l.builtinDep(receiver.proof, row.Needs, false) != nil)
		if row.Module != "" {
			fits = fits && c.owner == row.Module
		} else {
			fits = fits && row.Receiver == receiver.kinds
		}
		for i := 0; fits && i < len(c.args); i++ {
			arg := l.now(c.args[i])
			fits = arg.expected().Kinds&arg.kinds&row.Args[i] != 0 && !(l.VM.NoFloat && row.Args[i] == types.Float)
			fits = fits && (i > 0 || !row.Has(guards.Claimed) || arg.expected().Known())
		}
		if fits && !(l.VM.NoFloat && row.Result == types.Float) && (!row.Has(guards.Compares) || l.equalityFacts() != nil) {
			rows = append(rows, row)
		}
	}
	return rows
}

// chooseRow proves the arguments from the i-th on, with a branch where that decides between rows.
func (l *lifter) chooseRow(c *call, rows []*guards.Primitive, i int, follow func(*guards.Primitive)) {
	if i == len(c.args) {
		follow(rows[0])
		return
	}
	arg := l.now(c.args[i])
	var alternatives []proof
	for _, row := range rows {
		kinds := []types.Kind{row.Args[i]}
		if row.Args[i] == numeric {
			kinds = (numeric & arg.expected().Kinds).Each()
		}
		for _, kind := range kinds {
			if p := (proof{kinds: kind}); !slices.Contains(alternatives, p) {
				alternatives = append(alternatives, p)
			}
		}
	}
	l.split(arg, alternatives, func(arg *value) {
		fitting := slices.DeleteFunc(slices.Clone(rows), func(row *guards.Primitive) bool { return !arg.kinds.Within(row.Args[i]) })
		l.chooseRow(c, fitting, i+1, follow)
	}, nil)
}

// primitive emits a row whose arguments have been proved.
func (l *lifter) primitive(c *call, row *guards.Primitive, dep *ssa.Dep) *value {
	if row.Needs != "" {
		l.rely(*l.builtinDep(l.now(c.receiver).proof, row.Needs, false))
	}
	var function *ssa.Value
	if dep != nil {
		called := *dep
		called.Called = row.Has(guards.Shared)
		function = l.functionOf(&called)
	}
	if row.Op == nil {
		return c.receiver
	}
	operands := c.args
	if row.Module == "" {
		operands = append([]*value{c.receiver}, c.args...)
	}
	if row.Receiver == types.String && row.Op.Has(guards.Writes) {
		l.changeText(nil)
	}
	// Objects are made first, so that no text is held while something allocates.
	args := make([]*ssa.Value, len(operands))
	for i, v := range operands {
		switch rep := row.Op.Args[i]; {
		case rep == guards.Boxed && (row.Has(guards.Keeps) && i > 0 || row.Has(guards.Aliases) || l.now(v).kinds != types.String):
			args[i] = l.box(v)
		case rep == guards.Boxed:
			args[i] = l.peek(v)
		case rep == guards.Text && l.now(v).isFolded():
			l.exist(v)
		case rep == guards.Float:
			// The VM boxes an Integer argument as a Float on the way.
			if args[i] = l.number(v); l.now(v).kinds == types.Integer {
				args[i] = l.emit(guards.RoundFloat, args[i])
			}
		case rep == guards.Int:
			if args[i] = l.now(v).ssa; !row.Has(guards.Wide) && !args[i].IsFixnum() && l.VM.Int32 {
				l.emit(guards.RequireSmall, args[i])
			}
		}
	}
	for i, v := range operands {
		if args[i] == nil {
			args[i] = l.text(v)
		}
	}
	if row.Has(guards.Shared) {
		args = append(args, function)
	}
	if row.Has(guards.Compares) {
		facts := l.equalityFacts()
		for _, fact := range facts {
			l.rely(*fact)
		}
		args = append(args, ssa.Constant(guards.Token, ssa.Const{Kind: ssa.DepIndex, Dep: l.rely(*facts[0])}))
	}
	// The VM's method does the same work, so only the send is saved.
	l.st.block.Saved += float64(row.Op.Cost)
	return l.resultOf(c, row, l.emit(row.Op, args...))
}

// functionOf relies on a builtin, and names its C function.
func (l *lifter) functionOf(dep *ssa.Dep) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Looked, Dep: l.rely(*dep)})
}

func (l *lifter) resultOf(c *call, row *guards.Primitive, result *ssa.Value) *value {
	switch {
	case row.Has(guards.GivesReceiver):
		return c.receiver
	case row.Has(guards.GivesLast):
		return c.args[len(c.args)-1]
	case row.Has(guards.Fresh) && row.Result == types.String && !row.Has(guards.Shared):
		return ownedString(result)
	case row.Has(guards.Shared | guards.Partial):
		return unknown(result, types.Claim{Kinds: row.Result})
	}
	result.IsObject = result.Const == nil && proof{kinds: row.Result}.isOnHeap()
	return fromRep(result, row.Result)
}

// calledBuiltin names the C function of the builtin that c calls, or gives nil.
func (l *lifter) calledBuiltin(c *call) *ssa.Value {
	dep := l.builtinDep(c.receiver.proof, c.name, c.isExplicit)
	if dep == nil {
		return nil
	}
	dep.Called = true
	return l.functionOf(dep)
}

// isRare reports whether the table serves a method of a kind, but only with rows that are not worth a guess.
func isRare(kind types.Kind, name string) (rare bool) {
	for _, row := range guards.Named(name) {
		if row.Receiver == kind {
			if rare = row.Has(guards.Rare); !rare {
				break
			}
		}
	}
	return rare
}

// mayBe reports whether v is expected to be of one of the kinds, or nothing is known of it.
func (l *lifter) mayBe(v *value, kinds types.Kind) bool {
	v = l.now(v)
	return v.kinds&v.expected().Kinds&kinds != 0
}

// smallInteger guards for an Integer that the VM would not hold in a Bignum.
func (l *lifter) smallInteger(v *value) *ssa.Value {
	i := l.proveKind(v, types.Integer).ssa
	if l.VM.Int32 && !i.IsFixnum() {
		l.emit(guards.RequireSmall, i)
	}
	return i
}

// These builtins do not fit a row: they take any class or number of operands, or give an Array that need not be made.
func init() {
	const freezable = types.String | types.Array | types.Hash | types.Object
	define(0, "freeze", 0, yields(func(l *lifter, c *call) *value {
		if c.owner != "Kernel" || !c.receiver.kinds.Within(freezable) {
			return nil
		}
		l.emit(guards.Freeze, l.box(c.receiver))
		return c.receiver
	}))
	define(0, "frozen?", 0, yields(func(l *lifter, c *call) *value {
		switch {
		case c.owner != "Kernel" || !c.receiver.kinds.Within(freezable):
			return nil
		case c.receiver.shape != real && c.receiver.shape != owned:
			return boolValue(false)
		}
		return boolean(l.emit(guards.IsFrozen, l.peek(c.receiver)))
	}))
	define(types.Integer, "divmod", 1, yields(func(l *lifter, c *call) *value {
		if !l.mayBe(c.args[0], types.Integer) {
			return nil
		}
		a, b := l.smallInteger(c.receiver), l.smallInteger(c.args[0])
		l.st.block.Saved += bytecodeCost(rite.Array)
		return arrayValue([]*value{made(l.emit(guards.IntDiv, a, b), types.Integer), made(l.emit(guards.IntMod, a, b), types.Integer)})
	}))
	define(types.String, "start_with? end_with?", -1, yields(func(l *lifter, c *call) *value {
		if len(c.args) < 2 || slices.ContainsFunc(c.args, func(arg *value) bool { return !l.mayBe(arg, types.String) }) {
			return nil
		}
		found := ssa.Bool(guards.Bool, false)
		for _, arg := range c.args {
			one := &call{name: c.name, receiver: c.receiver, args: []*value{l.proveKind(arg, types.String)}}
			found = l.or(found, l.primitive(one, l.rowsFor(one)[0], nil).ssa)
		}
		return boolean(found)
	}))
}
