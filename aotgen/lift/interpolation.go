package lift

import (
	"strconv"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// STRCAT converts these kinds itself. For any other it calls to_s, from C.
const convertedByVM = types.String | types.Integer | types.Symbol

var interpolatedKinds = []types.Kind{types.String, types.Integer, types.Symbol, types.Float, types.Nil, types.True, types.False}

// interpolate lifts STRCAT.
func (l *lifter) interpolate(register int) {
	to, from := l.ProveKind(l.get(register), types.String), l.get(register+1)
	unserved := from.LikelyKinds()
	var alternatives []proof
	for _, kind := range interpolatedKinds {
		if unserved&kind != 0 && l.interpolates(from, kind) {
			alternatives = append(alternatives, abstract.OfKinds(kind))
			unserved &^= kind
		}
	}
	var rest func()
	if unserved != 0 {
		isExpected := from.Expected().Known() || len(alternatives) == 0
		rest = func() { l.interpolateAny(register, isExpected, len(alternatives) > 0) }
	}
	l.Split(from, alternatives, func(from *value) {
		l.appendConverted(to, from)
		l.next()
	}, rest)
}

// interpolateAny has C ask a value for its to_s, as STRCAT does.
func (l *lifter) interpolateAny(register int, isExpected, isFallback bool) {
	const callee = "to_s, for interpolation"
	c := &call{receiver: l.get(register), args: l.getAll(register+1, 1), dest: register, isExplicit: true}
	if !l.mayInvoke(c) || !(isExpected || l.callsOutAnyway()) {
		l.endPathInVM(ssa.End{Site: l.Site(report.CallsVM, callee), IsFallback: isFallback})
	}
	l.invokeOpcode(c, guards.FindInterpolation, callee)
	l.next()
}

// interpolates reports whether native code converts v, if it has that kind.
func (l *lifter) interpolates(v *value, kind types.Kind) bool {
	switch {
	case kind&convertedByVM != 0:
		return true
	case kind == types.Float && l.VM.NoFloat:
		return false
	case !v.Expected().Known() && !l.Policy.GuessesRareConversions():
		return false
	}
	return l.BuiltinFact(abstract.OfKinds(kind), "to_s", false) != nil
}

func (l *lifter) appendConverted(to, from *value) {
	switch from.Kinds {
	case types.String:
		l.AppendText(to, from)
	case types.Integer:
		l.Emit(guards.AppendInt, l.Peek(to), from.SSA)
	case types.Symbol:
		l.Emit(guards.AppendSymbol, l.Peek(to), from.SSA)
	case types.Float:
		l.AppendText(to, l.ProveKind(intrinsics.Convert(l.Builder, from, "to_s"), types.String))
	default:
		l.Rely(*l.BuiltinFact(from.Proof, "to_s", false))
		if from.Kinds != types.Nil {
			l.AppendText(to, abstract.NewLiteral(strconv.FormatBool(from.Kinds == types.True)))
		}
	}
}
