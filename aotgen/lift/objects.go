package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// mostParts limits an object that is not made, since each exit has to describe it.
const mostParts = 12

// escape makes v an ordinary value that anything may refer to.
func (l *lifter) escape(v *value) *value {
	if v = l.exist(v); v.shape == owned {
		return l.st.become(v, made(v.ssa, types.String))
	}
	return v
}

// exist makes the object if it has not been made. A String stays owned.
func (l *lifter) exist(v *value) *value {
	v = l.now(v)
	if v.shape == real || v.shape == owned {
		return v
	}
	if l.st.holds(v, (*value).isProc) {
		l.leave(report.Closure, "the block escapes")
	}
	var object *value
	switch v.shape {
	case literal:
		object = ownedString(l.emit(guards.NewString, l.text(v), flagToken(isASCII(v.text))))
	case char:
		if object = ownedString(l.emit(guards.NewChar, v.ssa)); v.kinds != types.String {
			object = made(object.ssa, v.kinds)
		}
	case view:
		if object = ownedString(l.emit(guards.NewSlice, append(l.viewArguments(v), ssa.Token(folds[v.text]))...)); v.kinds != types.String {
			object = made(object.ssa, v.kinds)
		}
	case array:
		object = made(l.newArray(v.parts), types.Array)
	case hash:
		pairs := interleave(v.names, v.parts)
		object = made(l.newHash(pairs), types.Hash)
	case span:
		ends := l.boxAll(v.parts)
		object = made(l.emit(guards.NewRange, ends[0], ends[1], flagToken(v.flag)), types.Range)
	case instance:
		object = &value{proof: v.proof, ssa: l.newInstance(v)}
		for i, name := range v.names {
			l.remember(field{holder: object, name: name, value: v.parts[i], isSet: true})
		}
	}
	object.ssa.IsObject = object.isOnHeap()
	return l.st.become(v, object)
}

func interleave(names []string, parts []*value) (pairs []*value) {
	for i, name := range names {
		pairs = append(pairs, symbolValue(name), parts[i])
	}
	return pairs
}

func (l *lifter) newArray(parts []*value) *ssa.Value {
	if len(parts) == 0 {
		return l.emit(guards.NewEmpty)
	}
	return l.emit(guards.NewArray, append([]*ssa.Value{ssa.Token(len(parts))}, l.boxAll(parts)...)...)
}

func (l *lifter) newHash(pairs []*value) *ssa.Value {
	boxed := l.boxAll(pairs)
	h := l.emit(guards.NewHash, ssa.Token(len(pairs)/2))
	for pair := range slices.Chunk(boxed, 2) {
		l.emit(guards.FillHash, h, pair[0], pair[1])
	}
	return h
}

func (l *lifter) newInstance(v *value) *ssa.Value {
	if len(v.parts) == 0 {
		return l.emit(guards.NewPlain, l.classToken(v.class))
	}
	ivars := l.boxAll(interleave(v.names, v.parts))
	layout := ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Place, Text: strings.Join(v.names, " "), Int: int64(len(v.names))})
	return l.emit(guards.NewObject, append([]*ssa.Value{l.classToken(v.class), ssa.Token(len(v.parts)), layout}, ivars...)...)
}

// box gives v as an mrb_value that may be kept.
func (l *lifter) box(v *value) *ssa.Value { return l.peek(l.escape(v)) }

func (l *lifter) boxAll(values []*value) []*ssa.Value {
	boxed := make([]*ssa.Value, len(values))
	for i, v := range values {
		boxed[i] = l.box(v)
	}
	return boxed
}

// peek gives v as an mrb_value for an operation that keeps no reference to it.
func (l *lifter) peek(v *value) *ssa.Value {
	v = l.exist(v)
	switch {
	case v.boxed != nil:
		return v.boxed
	case v.rep() == guards.Bool:
		return l.emit(guards.BoxBool, v.ssa)
	case v.rep() == guards.Float:
		return l.emit(guards.BoxFloat, v.ssa)
	case v.rep() == guards.Int && v.kinds == types.Integer && l.VM.Unboxed:
		return l.emit(guards.BoxFixnum, v.ssa)
	case v.rep() == guards.Int && v.kinds == types.Integer:
		return l.emit(guards.BoxInt, v.ssa)
	case v.rep() == guards.Int:
		return l.emit(guards.BoxOptInt, v.ssa)
	}
	return v.ssa
}

// text gives the bytes of a String.
func (l *lifter) text(v *value) *ssa.Value {
	switch v = l.now(v); v.shape {
	case literal:
		return ssa.Constant(guards.Text, ssa.Const{Kind: ssa.Literal, Text: v.text})
	case char:
		return l.emit(guards.TextOfChar, v.ssa)
	case view:
		if !v.isFolded() {
			return l.emit(guards.TextOfView, l.viewArguments(v)...)
		}
		v = l.exist(v)
	}
	return l.emit(guards.TextOfString, v.ssa)
}

// number gives an Integer or a Float as a Float.
func (l *lifter) number(v *value) *ssa.Value {
	if v = l.now(v); v.kinds == types.Integer {
		return l.emit(guards.IntToFloat, v.ssa)
	}
	return v.ssa
}

// withParts gives an object that has not been made its new content. It says no if that would make
// the object too large or a part of itself.
func (l *lifter) withParts(v *value, names []string, parts []*value) bool {
	v = l.now(v)
	inside := func(part *value) bool { return l.st.holds(part, func(p *value) bool { return p == v }) }
	if len(parts) > mostParts || slices.ContainsFunc(parts, inside) {
		return false
	}
	changed := v.copied()
	changed.names, changed.parts = names, parts
	l.st.become(v, changed)
	return true
}

// withPart sets a named part of a hash or an instance that has not been made.
func (l *lifter) withPart(v *value, name string, part *value) bool {
	v = l.now(v)
	names, parts := slices.Clone(v.names), slices.Clone(v.parts)
	if i := slices.Index(names, name); i >= 0 {
		parts[i] = part
		return l.withParts(v, names, parts)
	}
	return l.withParts(v, append(names, name), append(parts, part))
}

// part gives a named part, or nil.
func (l *lifter) part(v *value, name string) *value {
	if i := slices.Index(v.names, name); i >= 0 {
		return l.now(v.parts[i])
	}
	return nilValue()
}
