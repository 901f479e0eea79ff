package emit

// A recipe tells the runtime how to turn an exit's record into VM frames. Other compilers call it a snapshot, or
// deoptimisation metadata. It is a string of unsigned LEB128 numbers, which mrbaot_exit.c reads:
//
//	head      flags and sizes
//	kinds     how to box each logged word, two to a byte
//	commands  open a frame, give it a body and a pc, set a register, or make an object that native code never
//	          made (materialisation); then doEnd
//
// An object is made once, however many registers hold it, and before the first command that uses it.

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// recipes holds a gem's recipes end to end. Equal ones are shared.
type recipes struct {
	bytes   []byte
	offsets map[string]int
	repeats repeats                 // nil unless runs of commands are shared too
	makes   map[ssa.ObjectKind]bool // the kinds of object that any of them makes
}

// recipe is one that is being written.
type recipe struct {
	*tables
	words    []*ssa.Value // in the order of the log
	kinds    []int        // of the words
	roots    int
	made     []*ssa.Object
	commands []string
}

// add encodes an exit whose values are logged in this order, and gives its offset.
func (rs *recipes) add(t *tables, exit *ssa.Exit, words []*ssa.Value, layout ssa.Layout) int {
	if len(exit.Frames) == 0 {
		return declineRecipe
	}
	r := &recipe{tables: t, words: words, roots: layout.Roots}
	for _, word := range words {
		r.kinds = append(r.kinds, codeOf(wordKinds, word.Storage()))
	}
	for _, frame := range exit.Frames {
		if frame.Opening != nil {
			r.open(frame.Opening)
		}
		r.fill(frame)
	}
	if exit.Callee != nil && !exit.Callee.IsInvoked {
		r.open(exit.Callee)
	}
	offset := rs.intern(append(r.head(exit, layout), r.packedKinds()...), r.commands)
	for _, made := range r.made {
		rs.makes[made.Kind] = true
	}
	return offset
}

func (rs *recipes) intern(head []byte, commands []string) int {
	if rs.offsets == nil {
		rs.bytes = []byte{byte(doEnd)} // takes up the offset of declineRecipe
		rs.offsets, rs.makes = map[string]int{}, map[ssa.ObjectKind]bool{}
	}
	whole := string(head) + strings.Join(commands, "")
	if offset, isKnown := rs.offsets[whole]; isKnown {
		return offset
	}
	rs.offsets[whole] = len(rs.bytes)
	if rs.repeats == nil {
		rs.bytes = append(rs.bytes, whole...)
	} else {
		rs.bytes = rs.repeats.appendTo(append(rs.bytes, head...), commands)
	}
	rs.bytes = append(rs.bytes, byte(doEnd))
	return rs.offsets[whole]
}

// head is written after the commands, which count the objects that are made.
func (r *recipe) head(exit *ssa.Exit, layout ssa.Layout) []byte {
	const hookRegisters = 4 // what a shadow's frame has beyond its body's
	lastBase, extent := 0, 0
	for _, frame := range exit.Frames {
		if frame.Opening != nil {
			lastBase += frame.Opening.Offset
		}
		extent = max(extent, lastBase+frame.Body.Registers()+hookRegisters)
	}

	flags := flagIf(!exit.Planned, recipeIsUnplanned) | recipeWordsUnit*len(r.words)
	var optional []int
	if inlined := len(exit.Frames) - 1; inlined > 0 {
		flags |= recipeHasFrames
		optional = append(optional, inlined)
	}
	if exit.Callee != nil {
		flags |= flagIf(exit.Callee.IsInvoked, recipeHasCall) | flagIf(!exit.Callee.IsInvoked, recipeHasCallee)
		optional = append(optional, layout.Advance, lastBase+exit.Callee.Offset)
	}
	if len(r.made) > 0 {
		flags |= recipeHasMade
		optional = append(optional, len(r.made))
	}
	return append(leb128(flags, r.roots, extent), leb128(optional...)...)
}

func (r *recipe) packedKinds() (packed []byte) {
	for pair := range slices.Chunk(r.kinds, 2) {
		packed = append(packed, byte(pair[0]|pair[len(pair)-1]<<4))
	}
	return packed
}

func leb128(numbers ...int) (encoded []byte) {
	for _, n := range numbers {
		encoded = binary.AppendUvarint(encoded, uint64(n))
	}
	return encoded
}

func (r *recipe) put(numbers ...int) { r.commands = append(r.commands, string(leb128(numbers...))) }

// open pushes a frame, as the call would have.
func (r *recipe) open(o *ssa.Opening) {
	receiver := r.operand(o.Receiver)
	arguments := o.Positional<<1 | flagIf(o.HasKeywords, 1)
	if o.Dep == nil {
		r.put(doBlock, o.Offset, arguments, receiver)
		return
	}
	r.put(doMethod, o.Offset, arguments, r.deps.add(o.Dep), receiver)
	if o.Original != o.Dep.Name {
		r.put(doAlias, r.symbols.add(o.Original))
	}
}

// fill gives the top frame its body, its pc and its registers.
func (r *recipe) fill(frame ssa.Frame) {
	switch {
	case frame.Fills:
		r.put(doFilling)
		r.hasFillings = true
	case frame.IsShared:
		r.put(doSharedBody, r.bodies.add(frame.Body), frame.PC)
	case frame.Hooked && r.shadows[frame.Body] != nil:
		r.put(doHookedBody, r.bodies.add(frame.Body), frame.PC)
	default:
		r.put(doBody, r.bodies.add(frame.Body), frame.PC)
	}
	if frame.Hook != nil {
		if number, exists := r.hookNumbers[*frame.Hook]; exists {
			r.put(doHook, number, offsetOfCopy(*frame.Hook)+frame.PC-frame.Hook.Insn.PC)
		}
	}
	for _, register := range frame.Registers {
		r.put(doSet+register.Index, r.operand(register.Operand))
	}
	if !frame.Block.Value.Is(ssa.Nothing) {
		r.put(doGiveBlock, r.operand(frame.Block))
	}
}

func operandCode(kind, n int) int { return n*operandKinds + kind }

// operand gives an operand's code. It first writes the commands that make it, if it needs any.
func (r *recipe) operand(o ssa.Operand) int {
	switch {
	case o.Object != nil:
		if !slices.Contains(r.made, o.Object) {
			r.make(o.Object)
			r.made = append(r.made, o.Object)
		}
		return operandCode(operandMade, slices.Index(r.made, o.Object))
	case o.Value.Root > 0:
		return operandCode(operandWord, o.Value.Root)
	case o.Value.FitsRecipe():
		return r.constantOperand(o.Value.Const)
	}
	i := slices.Index(r.words, o.Value)
	if o.MayBeNil {
		r.kinds[i] = wordIntegerOrNil
	}
	return operandCode(operandWord, 1+r.roots+i)
}

func (r *recipe) constantOperand(c *ssa.Const) int {
	switch c.Kind {
	case ssa.Nothing:
		return operandCode(operandSpecial, kindIndexes[types.Nil])
	case ssa.Truth:
		if c.Int == 0 {
			return operandCode(operandSpecial, kindIndexes[types.False])
		}
		return operandCode(operandSpecial, kindIndexes[types.True])
	case ssa.Symbol:
		return operandCode(operandSymbol, r.symbols.add(c.Text))
	case ssa.Class:
		return operandCode(operandClass, r.class(c.Class))
	}
	zigzag := (c.Int << 1) ^ (c.Int >> 63)
	return operandCode(operandSmall, int(zigzag))
}

// make writes the command that makes an object. It holds its own length, by which the runtime skips it once memory has run out.
func (r *recipe) make(o *ssa.Object) {
	parts := make([]int, len(o.Parts))
	for i, part := range o.Parts {
		parts[i] = r.operand(part)
	}
	var fields []byte
	switch o.Kind {
	case ssa.StringObject:
		fields = append(leb128(len(o.Text)), o.Text+"\x00"...)
	case ssa.ArrayObject:
		fields = leb128(len(parts))
	case ssa.HashObject, ssa.InstanceObject:
		fields = leb128(len(parts) / 2)
	case ssa.RangeObject:
		fields = leb128(flagIf(o.Flag, 1))
	case ssa.ClosureObject:
		hasHooks := o.Hooked && r.shadows[o.Body] != nil
		fields = leb128(o.Home, r.bodies.add(o.Body), flagIf(hasHooks, 1), flagIf(o.Flag, 1))
	}
	fields = append(fields, leb128(parts...)...)
	r.commands = append(r.commands, string(leb128(doMake(o.Kind), len(fields)))+string(fields))
}
