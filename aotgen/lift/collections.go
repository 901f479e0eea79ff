package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// collection lifts the instructions that make and take apart arrays, hashes and ranges.
func (l *lifter) collection(in *rite.Insn) {
	switch in.Op {
	case rite.Array:
		l.finish(in.A, l.arrayOf(l.getAll(in.A, in.B)))
	case rite.Array2:
		l.finish(in.A, l.arrayOf(l.getAll(in.B, in.C)))
	case rite.AryCat:
		l.concatenate(in.A)
	case rite.AryPush:
		l.pushAll(l.get(in.A), l.getAll(in.A+1, in.B))
		l.next()
	case rite.AryDup, rite.ArySplat:
		l.finish(in.A, l.splat(l.get(in.A)))
	case rite.ARef:
		l.destructure(l.get(in.B), func(v *value) { l.finish(in.A, l.claimed(l.element(v, intValue(int64(in.C))))) })
	case rite.APost:
		l.destructure(l.get(in.A), func(v *value) { l.restOf(v, in.A, in.B, in.C) })
	case rite.Hash:
		l.finish(in.A, l.hashOf(l.getAll(in.A, 2*in.B)))
	case rite.HashAdd:
		l.mergeKeywords(l.get(in.A), l.hashOf(l.getAll(in.A+1, 2*in.B)))
	case rite.HashCat:
		l.mergeKeywords(l.get(in.A), l.get(in.A+1))
	case rite.RangeInc, rite.RangeExc:
		l.finish(in.A, l.rangeOf(l.get(in.A), l.get(in.A+1), in.Op == rite.RangeExc))
	default:
		l.leave(report.Instruction, in.Op.String())
	}
}

func (l *lifter) arrayOf(parts []*value) *value {
	if len(parts) > mostParts {
		return made(l.newArray(parts), types.Array)
	}
	return arrayValue(parts)
}

func (l *lifter) hashOf(pairs []*value) *value {
	var names []string
	var parts []*value
	for pair := range slices.Chunk(pairs, 2) {
		name, ok := l.now(pair[0]).constantSymbol()
		if !ok || slices.Contains(names, name) || len(names) == mostParts {
			return made(l.newHash(pairs), types.Hash)
		}
		names, parts = append(names, name), append(parts, pair[1])
	}
	return hashValue(names, parts)
}

func (l *lifter) mergeKeywords(into, from *value) {
	if into.shape != hash || from.shape != hash || len(into.parts)+len(from.parts) > mostParts {
		l.leave(report.Instruction, "a double splat of a Hash")
	}
	for i, name := range from.names {
		l.withPart(into, name, from.parts[i])
	}
	l.next()
}

// rangeOf makes a Range whose ends the VM compares without calling Ruby.
func (l *lifter) rangeOf(first, last *value, excludesEnd bool) *value {
	ends := []*value{first, last}
	kinds := types.Integer
	if expected := (first.expected().Kinds | last.expected().Kinds) &^ types.Nil; expected == types.String {
		kinds = types.String
	} else if expected.Within(types.Integer | types.Float) {
		kinds |= expected
	}
	for i, end := range ends {
		if l.now(end).kinds != types.Nil {
			ends[i] = l.proveKind(end, kinds)
		}
		if ends[i].kinds == types.Integer {
			l.emit(guards.RequireSmall, ends[i].ssa)
		}
	}
	return &value{proof: proof{kinds: types.Range}, shape: span, parts: ends, flag: excludesEnd}
}

// splat copies an Array. The VM asks any other value for its to_a.
func (l *lifter) splat(v *value) *value {
	if v.kinds&types.Array == 0 {
		l.leave(report.CallsVM, "a splat of what is not an Array")
	}
	if v = l.proveKind(v, types.Array); v.shape == array {
		return arrayValue(v.parts)
	}
	key := place{l.frame().site, l.frame().index}
	if count, ok := l.memory.spreads[key]; ok {
		return arrayValue(l.elements(v, count))
	}
	copied := made(l.emit(guards.CopyArray, v.ssa), types.Array)
	l.splats[copied.ssa] = key
	return copied
}

// elements gives the elements of an Array that must have that many.
func (l *lifter) elements(v *value, count int) []*value {
	l.require(l.emit(guards.IntEq, l.emit(guards.ArraySize, v.ssa), intValue(int64(count)).ssa), report.OutOfDomain, "the number of arguments")
	parts := make([]*value, count)
	for i := range parts {
		parts[i] = l.element(v, intValue(int64(i)))
	}
	return parts
}

func (l *lifter) concatenate(register int) {
	first, more := l.get(register), l.get(register+1)
	if first.kinds == types.Nil || first.shape == array && len(first.parts) == 0 {
		l.finish(register, l.splat(more))
		return
	}
	if more.kinds&types.Array == 0 {
		l.leave(report.CallsVM, "a splat of what is not an Array")
	}
	first, more = l.proveKind(first, types.Array), l.proveKind(more, types.Array)
	if first.shape != array || more.shape != array || !l.withParts(first, nil, slices.Concat(first.parts, more.parts)) {
		l.emit(guards.ArrayConcat, l.box(first), l.box(more))
	}
	l.next()
}

func (l *lifter) pushAll(list *value, values []*value) {
	list = l.proveKind(list, types.Array)
	switch {
	case list.shape == array && l.withParts(list, nil, slices.Concat(list.parts, values)):
	case len(values) == 1:
		l.emit(guards.ArrayPush, l.box(list), l.box(values[0]))
	default:
		l.emit(guards.ArrayConcat, l.box(list), l.newArray(values))
	}
}

// element indexes an Array.
func (l *lifter) element(list, index *value) *value {
	list = l.now(list)
	if i, ok := l.now(index).constantInt(); ok && list.shape == array {
		if i < 0 {
			i += int64(len(list.parts))
		}
		if i < 0 || i >= int64(len(list.parts)) {
			return nilValue()
		}
		return l.now(list.parts[i])
	}
	return made(l.emit(guards.ArrayAt, l.box(list), l.now(index).ssa), types.Any)
}

// destructure follows v as an Array: itself, or one that holds only v.
func (l *lifter) destructure(v *value, follow func(*value)) {
	expected := v.expected().Kinds
	if v.kinds&types.Array != 0 && expected&types.Array != 0 && (expected == types.Any || expected == types.Array) {
		follow(l.proveKind(v, types.Array))
		return
	}
	l.fork(l.isKind(v, types.Array), 0.7, func() { follow(l.learn(v, proof{kinds: types.Array})) }, func() {
		if other := l.learn(v, proof{kinds: types.Any &^ types.Array}); other.kinds&types.Object != 0 && other.shape == real {
			l.require(l.not(l.emit(guards.IsBuiltFrom[types.Array], other.ssa)), report.WrongType, "a subclass of Array")
		}
		follow(arrayValue([]*value{v}))
	})
}

func (l *lifter) restOf(list *value, register, before, after int) {
	var rest *value
	if list.shape == array && len(list.parts) >= before+after {
		rest = arrayValue(list.parts[before : len(list.parts)-after])
	} else {
		rest = made(l.emit(guards.Subarray, l.box(list), ssa.Token(before), ssa.Token(after)), types.Array)
	}
	for i := range after {
		l.set(register+1+i, l.element(list, intValue(int64(i-after))))
	}
	l.finish(register, rest)
}

// index lifts GETIDX and SETIDX, which serve some classes without a send.
func (l *lifter) index(c *call) {
	c.isExplicit = true
	l.dispatch(c, func() {
		direct := map[types.Kind]types.Kind{types.Array: types.Integer, types.Hash: types.Any, types.String: types.Integer | types.Range | types.String}[l.now(c.receiver).kinds]
		isServed := c.name == "[]" || l.VM.StoresByIndex
		if l.now(c.receiver).kinds == types.String && (c.name != "[]" || l.VM.SendsFirstChar && l.frame().insn().Op == rite.GetIdx0) {
			isServed = false
		}
		if key := l.now(c.args[0]); direct != 0 && isServed && key.expected().Kinds&direct != 0 {
			if key.expected().Kinds&direct&types.Integer != 0 && direct != types.Any {
				direct = types.Integer
			}
			l.proveKind(key, direct)
			if l.builtin(c, nil) {
				return
			}
			l.leave(report.CallsVM, l.describe(c))
		}
		if c.name == "[]" && l.VM.IndexesByType {
			l.ruleOutSubclasses(c, types.Array, types.Hash, types.String)
		}
		l.sendTo(c)
	})
}

// ruleOutSubclasses comes before a send that an opcode does not make for any instance of these classes, whatever it overrides.
func (l *lifter) ruleOutSubclasses(c *call, kinds ...types.Kind) {
	receiver := l.now(c.receiver)
	if receiver.kinds != types.Object || receiver.class.Attached != nil {
		return
	}
	for _, kind := range kinds {
		switch core := l.classOf(proof{kinds: kind}); {
		case receiver.class.IsA(core):
			l.leave(report.CallsVM, l.describe(c))
		case receiver.shape == real && (receiver.class.IsModule || core.IsA(receiver.class)):
			l.require(l.not(l.emit(guards.IsBuiltFrom[kind], receiver.ssa)), report.WrongType, "a subclass of "+kind.String())
		}
	}
}
