package emit

import (
	"encoding/binary"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// The codes of mrbaot.h.
const (
	wordBoxed = iota
	wordInteger
	wordFloat
	wordBool
	wordChar
	wordIntegerOrNil
	wordObject
)

const (
	isWord = iota
	isMade
	isSpecial
	isSmall
	isSymbol
	isClass
	operandKinds
)

const (
	doEnd = iota
	doMethod
	doBlock
	doBody
	doHookedBody
	doHook
	doGiveBlock
	doString
	doArray
	doHash
	doRange
	doObject
	doClosure
	doSymbolProc
	doChar
	doSlice
	doAlias
	doSet // plus the register
)

const (
	isUnplanned = 1 << iota
	hasCallee
	hasFrames
	hasMade
	wordsUnit
)

var wordKinds = map[guards.Rep]byte{guards.Boxed: wordBoxed, guards.Int: wordInteger, guards.Float: wordFloat, guards.Bool: wordBool, guards.Char: wordChar, guards.Object: wordObject}

// recipes is the byte code that rebuilds frames. Offset 0 is the one that declines.
type recipes struct {
	bytes   []byte
	offsets map[string]int
}

type recipe struct {
	*tables
	words []*ssa.Value
	roots int
	kinds []byte
	made  []*ssa.Object
	steps []byte
}

// add encodes an exit whose values are logged in this order, and gives its offset.
func (rs *recipes) add(t *tables, exit *ssa.Exit, words []*ssa.Value, layout ssa.Layout) int {
	if len(exit.Frames) == 0 {
		return 0
	}
	r := &recipe{tables: t, words: words, roots: layout.Roots}
	for _, word := range words {
		r.kinds = append(r.kinds, wordKinds[word.Storage()])
	}
	const hookRegisters = 4
	frames, base, extent := len(exit.Frames)-1, 0, 0
	for _, frame := range exit.Frames {
		if frame.Opening != nil {
			r.open(frame.Opening)
			base += frame.Opening.Offset
		}
		r.fill(frame)
		extent = max(extent, base+frame.Body.Registers()+hookRegisters)
	}
	if exit.Callee != nil {
		r.open(exit.Callee)
	}
	steps := append(r.steps, doEnd)

	r.steps = nil
	r.put(isUnplanned*number(!exit.Planned)|hasCallee*number(exit.Callee != nil)|hasFrames*number(frames > 0)|hasMade*number(len(r.made) > 0)|wordsUnit*len(words), r.roots, extent)
	if frames > 0 {
		r.put(frames)
	}
	if exit.Callee != nil {
		r.put(layout.Advance, base+exit.Callee.Offset)
	}
	if len(r.made) > 0 {
		r.put(len(r.made))
	}
	for pair := range slices.Chunk(r.kinds, 2) {
		r.steps = append(r.steps, pair[0]|pair[len(pair)-1]<<4)
	}
	encoded := string(slices.Concat(r.steps, steps))
	if rs.offsets == nil {
		rs.bytes, rs.offsets = []byte{doEnd}, map[string]int{}
	}
	if rs.offsets[encoded] == 0 {
		rs.offsets[encoded] = len(rs.bytes)
		rs.bytes = append(rs.bytes, encoded...)
	}
	return rs.offsets[encoded]
}

func number(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

func (r *recipe) put(numbers ...int) {
	for _, n := range numbers {
		r.steps = binary.AppendUvarint(r.steps, uint64(n))
	}
}

func (r *recipe) open(o *ssa.Opening) {
	receiver, arguments := r.operand(o.Receiver), o.Positional<<1|number(o.HasKeywords)
	if o.Dep == nil {
		r.put(doBlock, o.Offset, arguments, receiver)
		return
	}
	if r.put(doMethod, o.Offset, arguments, r.deps.add(o.Dep), receiver); o.Original != o.Dep.Name {
		r.put(doAlias, r.symbols.add(o.Original))
	}
}

func (r *recipe) fill(frame ssa.Frame) {
	r.put(doBody+number(frame.Hooked && r.hooks[frame.Body] != nil), r.bodies.add(frame.Body), frame.PC)
	if frame.Hook != nil && slices.Contains(r.hooks[frame.Body], frame.Hook.Insn) {
		r.put(doHook, r.bodies.add(frame.Body), slices.Index(r.hooks[frame.Body], frame.Hook.Insn), frame.PC-frame.Hook.Insn.PC)
	}
	for _, register := range frame.Registers {
		r.put(doSet+register.Index, r.operand(register.Operand))
	}
	if !frame.Block.Value.Is(ssa.Nothing) {
		r.put(doGiveBlock, r.operand(frame.Block))
	}
}

// operand gives an operand's code, after the steps that make it.
func (r *recipe) operand(o ssa.Operand) int {
	code := func(kind, n int) int { return n*operandKinds + kind }
	if o.Object != nil {
		if !slices.Contains(r.made, o.Object) {
			r.make(o.Object)
			r.made = append(r.made, o.Object)
		}
		return code(isMade, slices.Index(r.made, o.Object))
	}
	if o.Value.Root > 0 {
		return code(isWord, o.Value.Root)
	}
	if !o.Value.FitsRecipe() {
		i := slices.Index(r.words, o.Value)
		if o.MayBeNil {
			r.kinds[i] = wordIntegerOrNil
		}
		return code(isWord, 1+r.roots+i)
	}
	switch c := o.Value.Const; c.Kind {
	case ssa.Nothing:
		return code(isSpecial, 0)
	case ssa.Truth:
		return code(isSpecial, 1+int(c.Int))
	case ssa.Symbol:
		return code(isSymbol, r.symbols.add(c.Text))
	case ssa.Class:
		return code(isClass, r.class(c.Class))
	default:
		return code(isSmall, int(c.Int<<1^c.Int>>63))
	}
}

func (r *recipe) make(o *ssa.Object) {
	parts := make([]int, len(o.Parts))
	for i, part := range o.Parts {
		parts[i] = r.operand(part)
	}
	first := len(r.steps)
	switch o.Kind {
	case ssa.StringObject:
		r.put(doString, len(o.Text))
		r.steps = append(append(r.steps, o.Text...), 0)
	case ssa.ArrayObject:
		r.put(doArray, len(parts))
	case ssa.HashObject:
		r.put(doHash, len(parts)/2)
	case ssa.RangeObject:
		r.put(doRange, number(o.Flag))
	case ssa.InstanceObject:
		r.put(doObject, len(parts)/2)
	case ssa.ClosureObject:
		r.put(doClosure, o.Home, r.bodies.add(o.Body), number(o.Hooked && r.hooks[o.Body] != nil), number(o.Flag))
	case ssa.SymbolProcObject:
		r.put(doSymbolProc)
	case ssa.CharObject:
		r.put(doChar)
	case ssa.SliceObject:
		r.put(doSlice)
	}
	r.put(parts...)
	// After the step comes the length of the rest, to skip it by.
	r.steps = slices.Insert(r.steps, first+1, binary.AppendUvarint(nil, uint64(len(r.steps)-first-1))...)
}
