package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// A view is a substring that has not been made. Its parts are the String that holds its bytes, the offset
// of the first, and their number, which is nil for nil. Its text is "downcase" or "upcase" if it is folded so,
// and "copy" if the VM would not have shared the bytes: some of its methods look at the byte after a String.

func viewValue(base, first, count *value, fold string) *value {
	return &value{proof: proof{kinds: types.String | count.kinds&types.Nil}, shape: view, parts: []*value{base, first, count}, text: fold}
}

// asView gives v as a view, if it is one or nil.
func (v *value) asView() *value {
	if v.kinds == types.Nil {
		none := viewValue(nilValue(), intValue(0), nilValue(), "")
		none.kinds = types.Nil
		return none
	}
	if v.shape == view {
		return v
	}
	return nil
}

var folds = map[string]int{"": 0, "downcase": 1, "upcase": 2, "copy": 3}

func (v *value) isFolded() bool { return v.shape == view && v.text != "" && v.text != "copy" }

// sharing gives the text of a view that is cut from v.
func (v *value) sharing() string {
	if v.shape == view && v.text == "copy" {
		return v.text
	}
	return ""
}

// viewArguments gives a view's parts as C takes them.
func (l *lifter) viewArguments(v *value) []*ssa.Value {
	count := l.now(v.parts[2])
	if count.kinds == types.Nil {
		return []*ssa.Value{ssa.Nil(guards.Boxed), intValue(0).ssa, ssa.Nil(guards.Int)}
	}
	return []*ssa.Value{l.now(v.parts[0]).ssa, l.now(v.parts[1]).ssa, count.ssa}
}

// source gives the String that holds v's bytes, where they start in it, and the bytes.
func (l *lifter) source(v *value) (base *value, first, text *ssa.Value) {
	if v = l.now(v); v.shape == view && !v.isFolded() {
		return l.now(v.parts[0]), l.now(v.parts[1]).ssa, l.text(v)
	}
	base = l.escape(v)
	return base, intValue(0).ssa, l.text(base)
}

func (l *lifter) viewOfSpan(base *value, offset, span *ssa.Value, kinds types.Kind, fold string) *value {
	l.st.block.Saved += bytecodeCost(rite.String)
	first := l.emit(guards.SmallAdd, offset, l.emit(guards.SpanFirst, span))
	return viewValue(base, made(first, types.Integer), made(l.emit(guards.SpanCount, span), kinds), fold)
}

// slice lifts String#[] and byteslice, with a start and a length or with a Range that has not been made.
func (l *lifter) slice(c *call, byChars bool) *value {
	op, bounds, excludesEnd := guards.SpanOfSlice, c.args, false
	if len(bounds) == 1 && bounds[0].shape == span {
		op, bounds, excludesEnd = guards.SpanOfRange, slices.Clone(bounds[0].parts), bounds[0].flag
		if l.now(bounds[1]).kinds == types.Nil {
			bounds[1], excludesEnd = intValue(-1), false
		}
	}
	if len(bounds) != 2 || slices.ContainsFunc(bounds, func(v *value) bool { return l.now(v).kinds&l.now(v).expected().Kinds&types.Integer == 0 }) {
		return nil
	}
	var args []*ssa.Value
	for _, bound := range bounds {
		if args = append(args, l.proveKind(bound, types.Integer).ssa); l.VM.Int32 && !args[len(args)-1].IsFixnum() {
			l.emit(guards.RequireSmall, args[len(args)-1])
		}
	}
	if args = append(args, flagToken(byChars)); op == guards.SpanOfRange {
		args = append(args, flagToken(excludesEnd))
	}
	base, first, text := l.source(c.receiver)
	return l.viewOfSpan(base, first, l.emit(op, append([]*ssa.Value{base.ssa, text}, args...)...), types.Integer|types.Nil, l.now(c.receiver).sharing())
}

var trimmedEnds = map[string]int{"lstrip": 1, "rstrip": 2, "strip": 3, "chomp": 4}

// trim lifts the methods that drop a String's ends or change its case. VMs differ beyond ASCII, so there the view is of the VM's own result.
func (l *lifter) trim(c *call) *value {
	dep := l.builtinDep(c.receiver.proof, c.name, c.isExplicit)
	if dep == nil {
		return nil
	}
	base, first, text := l.source(c.receiver)
	holder := base
	if l.VM.UTF8 {
		dep.Called = true
		holder = made(l.emit(guards.UnlessASCII, base.ssa, text, l.functionOf(dep)), types.String)
	}
	fold := l.now(c.receiver).sharing()
	if folds[c.name] != 0 {
		fold = c.name
	} else if c.name == "chomp" {
		fold = "copy"
	}
	span := l.emit(guards.SpanOfTrim, holder.ssa, base.ssa, text, first, ssa.Token(trimmedEnds[c.name]))
	return l.viewOfSpan(holder, intValue(0).ssa, span, types.Integer, fold)
}

// makeViews makes every view but one, because the bytes under it, or how they are read, may change.
func (l *lifter) makeViews(except *value) {
	var views []*value
	l.anyLive(func(v *value) bool {
		if v.shape == view && v != except {
			views = append(views, v)
		}
		return false
	})
	for _, v := range views {
		l.exist(v)
	}
}

// changeText comes before an operation that may change what a String already holds.
func (l *lifter) changeText(except *value) {
	l.makeViews(except)
	l.forget(&stores{changesText: true})
}

// textsEqual compares two Strings, of which one may be a folded view.
func (l *lifter) textsEqual(a, b *value) *ssa.Value {
	if a.isFolded() {
		a, b = b, a
	}
	if !b.isFolded() || a == b {
		return l.emit(guards.TextEq, l.text(a), l.text(b))
	}
	return l.emit(guards.FoldedEq, l.text(a), l.emit(guards.TextOfView, l.viewArguments(b)...), ssa.Token(folds[b.text]))
}
