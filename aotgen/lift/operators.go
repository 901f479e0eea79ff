package lift

// An operator's opcode has a fast path for some classes. For any other class it is a send.
// Older VMs take the fast path whatever has been redefined, and later ones only while the method is the core's own.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// decodeOperator gives the call that an operator's opcode stands for.
func (l *lifter) decodeOperator(in *rite.Insn) *call {
	c := &call{name: in.Op.Operator(), receiver: l.get(in.A), dest: in.A, isExplicit: true, isOperator: true}
	c.isSentFromC = in.Op == rite.AddILV || in.Op == rite.SubILV
	n, hasImmediate := in.Immediate()
	switch {
	case hasImmediate:
		c.args = []*value{abstract.Int(n)}
	case in.Op == rite.SetIdx:
		c.args = l.getAll(in.A+1, 2)
	default:
		c.args = l.getAll(in.A+1, 1)
	}
	if in.Op == rite.GetIdx0 {
		c.receiver = l.get(in.B)
	}
	return c
}

// operate lifts arithmetic and ordering. The fast path is for numbers, and for + on Strings.
func (l *lifter) operate(c *call) {
	c.isArithmetic = true
	l.dispatch(c, func() {
		left, right := l.Current(c.receiver), l.Current(c.args[0])
		switch {
		case left.Kinds&abstract.Numeric != 0:
			l.relyOnFastPath(c)
			l.arithmetic(c, build.Operators[c.name])
		case c.isSentFromC:
			l.endPathAtCall(c, "")
		case c.name == "+" && left.Kinds == types.String && right.Kinds&types.String != 0:
			l.relyOnFastPath(c)
			right = l.ProveKind(right, types.String)
			l.finish(c.dest, l.Plus(left, right, func() bool { return !l.isSeenAfter(l.Current(left), c.dest) }))
		default:
			c := new(*c)
			c.isSentFromC = c.name == "+" && left.Kinds == types.String && right.Kinds&types.Object != 0 // a subclass is served
			if c.name == "+" {
				l.ruleOutSubclasses(c, types.String)
			}
			l.sendTo(c)
		}
	})
}

// relyOnFastPath ends the path if the opcode may send the operator instead.
func (l *lifter) relyOnFastPath(c *call) {
	if !l.RelyOnOperator(l.Current(c.receiver).Kinds, c.name) {
		l.EndPathInVM(report.Instruction, c.name+", which has been redefined")
	}
}

// arithmetic follows an operator on a number, for each kind of number that its argument is expected to be.
func (l *lifter) arithmetic(c *call, operator build.Operator) {
	alternatives := l.LikelyNumbers(c.args[0], l.Current(c.receiver).Kinds)
	if len(alternatives) == 0 {
		l.endPathAtCall(c, "")
	}
	l.Split(c.args[0], alternatives, func(right *value) {
		l.finish(c.dest, l.Arithmetic(operator, c.receiver, right))
	}, nil)
}

// isSeenAfter reports whether v can be read once the current instruction has overwritten the register.
func (l *lifter) isSeenAfter(v *value, register int) (isSeen bool) {
	type location struct{ depth, slot int }
	f := l.frame()
	overwritten := []location{{f.depth, register}}
	// `s += x` stores back at once.
	switch following := &f.irep.Insns[f.index+1]; {
	case following.Op == rite.SetUpvar && following.A == register:
		if depth, beyond := l.enclosing(following.C + 1); beyond == 0 {
			overwritten = append(overwritten, location{depth, following.B})
		}
	case following.Op == rite.Move && following.B == register:
		overwritten = append(overwritten, location{f.depth, following.A})
	}

	f.index++
	defer func() { f.index-- }()
	l.eachLive(func(depth, slot int, held *value) {
		if !slices.Contains(overwritten, location{depth, slot}) {
			isSeen = isSeen || l.st.Holds(held, func(part *value) bool { return part == v })
		}
	})
	return isSeen
}

func (l *lifter) equalOpcode(c *call) {
	var sendToAny func()
	if l.mayCompareAnything(c) {
		sendToAny = func() { l.sendAtRunTime(c.asFallback(), "") }
	}
	l.Compare(build.Comparison{
		X: c.receiver, Y: c.args[0], IsOpcode: true,
		Follow: func(isEqual *ssa.Value) {
			result := abstract.Boolean(isEqual)
			if l.Current(c.args[0]).Kinds == types.Nil {
				result.Test = abstract.KindTest(c.receiver, types.Nil)
			}
			l.finish(c.dest, result)
		},
		Send:      func() { l.sendTo(c) },
		SendToAny: sendToAny,
	})
}

// mayCompareAnything reports whether == gets paths for receivers with an == of their own. Those may call out, so they
// must be likely, or cost the code around them nothing.
func (l *lifter) mayCompareAnything(c *call) bool {
	if !l.Policy.CallsOutWhenDeclined() || !l.mayInvoke(c) {
		return false
	}
	m := l.frame().method
	comparesElements := isBundled(m) && m.Name == "=="
	isLikely := l.Current(c.receiver).Expected().Kinds&(types.Array|types.Hash) != 0
	return comparesElements || isLikely || l.callsOutAnyway()
}

// index lifts GETIDX and SETIDX.
func (l *lifter) index(c *call) {
	l.dispatch(c, func() {
		if l.VM.RedefinableIndexing {
			l.indexByMethod(c)
			return
		}
		keys := l.fastKeys(c)
		expected := l.Current(c.args[0]).Expected().Kinds & keys
		if expected == 0 {
			if c.name == "[]" && l.VM.IndexesByType {
				if l.indexHeir(c) {
					return
				}
				l.ruleOutSubclasses(c, types.Array, types.Hash, types.String)
			}
			l.sendTo(c)
			return
		}
		passesAnyKey := l.frame().method.Library.Bundled // as the core's slice! does
		if keys != types.Any && expected&types.Integer != 0 && !passesAnyKey {
			keys = types.Integer
		}
		l.ProveKind(c.args[0], keys)
		if !l.builtin(c, nil) {
			l.endPathAtCall(c, "")
		}
	})
}

// indexByMethod is for a VM whose fast paths stand in for the core's methods only while a send would find those.
func (l *lifter) indexByMethod(c *call) {
	// A method whose rule is off may no longer do what the fast path does.
	if m := l.lookup(l.Current(c.receiver).Proof, c); build.IsBuiltin(m) && !l.FollowsRuleOf(m) {
		l.EndPathInVM(report.Instruction, m.FullName()+", whose rule is off on this VM")
	}
	l.sendTo(c)
}

// fastKeys gives the kinds of key for which the opcode serves this receiver without a send.
func (l *lifter) fastKeys(c *call) types.Kind {
	isStore := c.name == "[]="
	hasFastStores := l.VM.StoresByIndex || l.VM.RedefinableIndexing
	if isStore && !hasFastStores {
		return 0
	}
	switch l.Current(c.receiver).Kinds {
	case types.Array:
		return types.Integer
	case types.Hash:
		return types.Any
	case types.String:
		if isStore || (l.VM.SendsFirstChar && l.frame().insn().Op == rite.GetIdx0) {
			return 0
		}
		return types.Integer | types.Range | types.String
	}
	return 0
}

// ruleOutSubclasses comes before a send that an opcode does not make for any instance of these classes, whatever it overrides.
func (l *lifter) ruleOutSubclasses(c *call, kinds ...types.Kind) {
	receiver := l.Current(c.receiver)
	if receiver.Kinds != types.Object || receiver.Class.Attached != nil {
		return
	}
	for _, kind := range kinds {
		core := l.ClassOf(abstract.OfKinds(kind))
		if receiver.Class.IsA(core) {
			l.endPathAtCall(c, "")
		}
		if receiver.Class.IsModule || core.IsA(receiver.Class) {
			l.RuleOutSubclass(receiver, kind)
		}
	}
}
