package lift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// An intrinsic is a builtin that needs the lifter: it folds, branches, or works on an object that has
// not been made. It gives false, having changed nothing, to leave the call to the primitive table.
type intrinsic func(l *lifter, c *call) bool

// intrinsicKey has no kind for the methods of Kernel, BasicObject, Module and Class.
type intrinsicKey struct {
	kind types.Kind
	name string
}

var intrinsics = map[intrinsicKey]intrinsic{}

// define registers an intrinsic that takes that many arguments, or any number if it is negative.
func define(kind types.Kind, names string, count int, lift intrinsic) {
	for _, name := range strings.Fields(names) {
		key := intrinsicKey{kind, name}
		earlier := intrinsics[key]
		intrinsics[key] = func(l *lifter, c *call) bool {
			return (count < 0 || len(c.args) == count) && lift(l, c) || earlier != nil && earlier(l, c)
		}
	}
}

// Intrinsics names the core methods that the lifter serves itself, as in "String#[]".
func Intrinsics() (names []string) {
	for key := range intrinsics {
		class := "Object"
		if key.kind != 0 {
			class = key.kind.String()
		}
		names = append(names, class+"#"+key.name)
	}
	slices.Sort(names)
	return names
}

// yields makes an intrinsic of a function that gives the result, or nil.
func yields(result func(l *lifter, c *call) *value) intrinsic {
	return func(l *lifter, c *call) bool {
		v := result(l, c)
		if v != nil {
			l.finish(c.dest, l.claimed(v))
		}
		return v != nil
	}
}

func init() {
	defineObjectMethods()
	defineNumberMethods()
	defineStringMethods()
	defineArrayMethods()
	defineHashMethods()
	defineRangeMethods()
}

func defineObjectMethods() {
	define(0, "nil?", 0, yields(func(l *lifter, c *call) *value { return l.kindTest(c.receiver, types.Nil) }))
	define(0, "!", 0, yields(func(l *lifter, c *call) *value {
		v := l.kindTest(c.receiver, types.Falsy)
		if t := c.receiver.test; t != nil {
			v.test = &test{t.subject, t.yes, t.no, t.claim, !t.negated}
		}
		return v
	}))
	define(0, "is_a? kind_of?", 1, yields(func(l *lifter, c *call) *value {
		if class := c.args[0].constantClass(); class != nil {
			return l.isA(c.receiver, class)
		}
		return nil
	}))
	define(0, "equal?", 1, yields(func(l *lifter, c *call) *value {
		if c.receiver.kinds&c.args[0].kinds&types.Float != 0 && c.receiver.rep() != guards.Boxed {
			return nil
		}
		return boolean(l.identical(c.receiver, c.args[0]))
	}))
	define(0, "==", 1, yields(func(l *lifter, c *call) *value {
		if c.owner == "BasicObject" {
			return boolean(l.identical(c.receiver, c.args[0]))
		}
		return nil
	}))
	define(0, "===", 1, (*lifter).caseEqual)
	define(0, "itself", 0, yields(func(_ *lifter, c *call) *value { return c.receiver }))
	define(0, "class", 0, yields(func(l *lifter, c *call) *value {
		if c.receiver.class != nil && (c.receiver.class.Attached != nil || c.receiver.class.IsModule) {
			return nil
		}
		exactly := c.receiver.proof
		exactly.exact = exactly.class != nil
		return l.classValue(l.classOf(l.prove(c.receiver, exactly).proof))
	}))
	define(0, "initialize", 0, yields(func(_ *lifter, c *call) *value {
		if c.owner == "BasicObject" {
			return nilValue()
		}
		return nil
	}))
	define(0, "allocate", 0, yields((*lifter).allocate))
	define(0, "block_given?", 0, yields((*lifter).isBlockGiven))
	define(0, "lambda", 0, yields(func(_ *lifter, c *call) *value {
		if c.block == nil || c.block.shape != closure || c.keywords != nil || c.packed != nil {
			return nil
		}
		lambda := c.block.copied()
		lambda.flag = true
		return lambda
	}))
	define(0, "__send__ send", -1, func(l *lifter, c *call) bool {
		if len(c.args) == 0 {
			return false
		}
		name, ok := c.args[0].constantSymbol()
		if ok {
			l.sendByName(&call{name: name, receiver: c.receiver, args: c.args[1:], keywords: c.keywords, block: c.block, dest: c.dest, wasPacked: c.wasPacked})
		}
		return ok
	})
	define(types.Nil, "to_i", 0, yields(func(*lifter, *call) *value { return intValue(0) }))
}

func (l *lifter) kindTest(v *value, kinds types.Kind) *value {
	result := boolean(l.isKind(v, kinds))
	result.test = &test{subject: v, yes: kinds, no: types.Any &^ kinds}
	return result
}

// sendByName makes the call that __send__ stands for, in which an operator is an ordinary method.
func (l *lifter) sendByName(c *call) {
	for op, o := range operators {
		if o.name != c.name || len(c.args) != 1 || c.block != nil || op == rite.Div {
			continue
		}
		guess := *c
		guess.isOperator = true
		l.dispatch(&guess, func() {
			left := l.now(c.receiver)
			if dep := l.builtinDep(left.proof, c.name, false); dep != nil && left.kinds&numeric != 0 && o.ints.Result == guards.Int {
				l.rely(*dep)
				l.splitNumber(c.args[0], left.kinds, func() { l.finish(c.dest, l.arithmetic(o, c.receiver, c.args[0])) }, c)
				return
			}
			l.sendTo(c)
		})
		return
	}
	l.send(c)
}

func (l *lifter) caseEqual(c *call) bool {
	switch class := c.receiver.constantClass(); {
	case c.owner == "Module" && class != nil:
		l.finish(c.dest, l.isA(c.args[0], class))
	case c.owner == "Kernel":
		l.compare(c, false, func(result *ssa.Value) { l.finish(c.dest, boolean(result)) }, func() { l.leave(report.CallsVM, "==, from ===") })
	default:
		return false
	}
	return true
}

func (l *lifter) allocate(c *call) *value {
	class := c.receiver.class
	if class == nil || class.Attached == nil || class.Attached.IsModule || class.Attached.Attached != nil {
		return nil
	}
	class = class.Attached
	var object *value
	switch types.KindOf(class.Name) {
	case types.Array:
		object = arrayValue(nil)
	case types.Hash:
		object = hashValue(nil, nil)
	case types.Object:
		// A class that C code has a hand in may hold data.
		for _, ancestor := range class.Ancestors() {
			if !ancestor.IsModule && ancestor.Library.Bundled && !l.Library.Bundled && ancestor.Name != "Object" && ancestor.Name != "BasicObject" || l.isBuiltInC(ancestor) {
				return nil
			}
		}
		l.rely(ssa.Dep{Kind: ssa.Allocates, Receiver: class})
		object = &value{proof: proof{types.Object, class, true}, shape: instance}
	default:
		return nil
	}
	l.prove(c.receiver, proof{types.Object, class.Singleton(), true})
	l.st.block.Saved += 2 * bytecodeCost(rite.Array)
	return object
}

func (l *lifter) isBlockGiven(c *call) *value {
	depth := len(l.st.frames) - 1
	for l.st.frames[depth].isBlock {
		if depth = l.st.frames[depth].home; depth < 0 {
			return nil
		}
	}
	params := l.st.frames[depth].irep.Params()
	if c.isExplicit || params.TakesKeywords() && !l.VM.FlagsKeywords {
		return nil // that VM reads the wrong register
	}
	return l.kindTest(l.getAt(depth, params.BlockRegister()), types.Any&^types.Nil)
}

func defineNumberMethods() {
	define(types.Integer, "chr", 0, func(l *lifter, c *call) bool {
		l.fork(l.emit(guards.IsASCII, c.receiver.ssa), 0.9, func() {
			l.finish(c.dest, charValue(l.emit(guards.CharOfASCII, c.receiver.ssa), types.String))
		}, func() {
			l.finish(c.dest, l.proveKind(l.primitive(c, l.rowsFor(c)[0], l.builtinDep(c.receiver.proof, "chr", c.isExplicit)), types.String))
		})
		return true
	})
	define(types.Integer, "infinite?", 0, yields(func(*lifter, *call) *value { return nilValue() }))
	define(types.Integer, "__coerce_step_counter", -1, yields(func(l *lifter, c *call) *value {
		for _, arg := range c.args {
			if arg.expected().Kinds&types.Integer == 0 {
				return nil
			}
		}
		for _, arg := range c.args {
			l.proveKind(arg, types.Integer)
		}
		return c.receiver
	}))
}

func defineStringMethods() {
	define(types.String, "[] slice", 1, yields(func(l *lifter, c *call) *value {
		switch key := c.args[0]; {
		case key.shape == span:
			return l.sliceByRange(guards.SliceRange, c)
		case key.expected().Kinds&key.kinds&types.Integer == 0:
			return nil
		}
		i := l.proveKind(c.args[0], types.Integer).ssa
		if l.VM.Int32 {
			l.emit(guards.RequireSmall, i)
		}
		l.st.block.Saved += bytecodeCost(rite.String)
		return charValue(l.emit(guards.CharAt, l.peek(c.receiver), i), types.String|types.Nil)
	}))
	define(types.String, "byteslice", 1, yields(func(l *lifter, c *call) *value { return l.sliceByRange(guards.ByteSliceRange, c) }))
	define(types.String, "<< concat", 1, (*lifter).appendTo)
	define(types.String, "ord", 0, yields(func(l *lifter, c *call) *value {
		if char := c.receiver.asChar(l.VM.UTF8); char != nil {
			return made(l.emit(guards.CharOrd, char), types.Integer)
		}
		return nil
	}))
	define(types.String, "size length", 0, yields(func(l *lifter, c *call) *value {
		switch {
		case c.receiver.shape == char:
			return intValue(1)
		case c.receiver.shape == literal && (isASCII(c.receiver.text) || !l.VM.UTF8):
			return intValue(int64(len(c.receiver.text)))
		}
		return nil
	}))
	define(types.String, "<=>", 1, yields(func(l *lifter, c *call) *value {
		if a := c.receiver.asChar(l.VM.UTF8); a != nil && c.args[0].kinds&types.String != 0 && c.args[0].asChar(l.VM.UTF8) != nil {
			return made(l.emit(guards.CharCmp, a, l.proveKind(c.args[0], types.String).asChar(l.VM.UTF8)), types.Integer)
		}
		return nil
	}))
	define(types.String, "dup", 0, yields(func(l *lifter, c *call) *value {
		dep := l.builtinDep(c.receiver.proof, "initialize_copy", false)
		if dep == nil || c.receiver.shape != literal && c.receiver.shape != char {
			return nil
		}
		l.rely(*dep)
		return c.receiver.copied()
	}))
}

func (l *lifter) sliceByRange(op *guards.Op, c *call) *value {
	r := c.args[0]
	if r.shape != span || l.now(r.parts[0]).kinds != types.Integer || !l.now(r.parts[1]).kinds.Within(types.Integer|types.Nil) {
		return nil
	}
	last, excludesEnd := l.now(r.parts[1]), r.flag
	if last.kinds == types.Nil {
		last, excludesEnd = intValue(-1), false
	}
	l.st.block.Saved += float64(op.Cost)
	return made(l.emit(op, l.peek(c.receiver), l.now(r.parts[0]).ssa, last.ssa, flagToken(excludesEnd)), types.String|types.Nil)
}

func (l *lifter) appendTo(c *call) bool {
	var alternatives []proof
	for _, kind := range []types.Kind{types.String, types.Integer} {
		if c.args[0].expected().Kinds&c.args[0].kinds&kind != 0 {
			alternatives = append(alternatives, proof{kinds: kind})
		}
	}
	if len(alternatives) == 0 {
		return false
	}
	// An owned String whose flag is false may have been frozen since.
	if to := c.receiver; to.shape == real || to.shape == owned && !to.reusable.Is(ssa.Truth) || to.shape == owned && to.reusable.Const.Int == 0 {
		l.require(l.not(l.emit(guards.IsFrozen, to.ssa)), report.Raises, "the String is frozen")
	}
	l.split(c.args[0], alternatives, func(from *value) {
		if from.kinds == types.Integer {
			l.require(l.emit(guards.IsASCII, from.ssa), report.OutOfDomain, "a code point beyond ASCII")
			from = charValue(l.emit(guards.CharOfASCII, from.ssa), types.String)
		}
		l.appendText(c.receiver, from)
		l.finish(c.dest, c.receiver)
	}, nil)
	return true
}

// unmade makes an intrinsic for a receiver that has not been made.
func unmade(result func(l *lifter, c *call, parts []*value) *value) intrinsic {
	return yields(func(l *lifter, c *call) *value {
		if c.receiver.shape == real {
			return nil
		}
		return result(l, c, c.receiver.parts)
	})
}

func defineArrayMethods() {
	at := func(i int64) intrinsic {
		return unmade(func(l *lifter, c *call, _ []*value) *value { return l.element(c.receiver, intValue(i)) })
	}
	define(types.Array, "first", 0, at(0))
	define(types.Array, "last", 0, at(-1))
	define(types.Array, "size length", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return intValue(int64(len(parts))) }))
	define(types.Array, "empty?", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return boolValue(len(parts) == 0) }))
	define(types.Array, "[] at", 1, unmade(func(l *lifter, c *call, _ []*value) *value {
		if _, ok := c.args[0].constantInt(); ok {
			return l.element(c.receiver, c.args[0])
		}
		return nil
	}))
	define(types.Array, "__svalue", 0, unmade(func(l *lifter, c *call, parts []*value) *value {
		if len(parts) > 1 {
			return c.receiver
		}
		return l.element(c.receiver, intValue(0))
	}))
	define(types.Array, "pop", 0, unmade(func(l *lifter, c *call, parts []*value) *value {
		last := l.element(c.receiver, intValue(-1))
		l.withParts(c.receiver, nil, parts[:max(len(parts)-1, 0)])
		return last
	}))
	define(types.Array, "<< push append", -1, yields(func(l *lifter, c *call) *value {
		if len(c.args) == 0 || len(c.args) > 1 && c.name == "<<" {
			return nil
		}
		l.pushAll(c.receiver, c.args)
		return c.receiver
	}))
	define(types.Array, "pack", 1, yields((*lifter).pack))
}

var (
	packDirective = regexp.MustCompile(`^([CcnNvV])(\d?)`)
	packSizes     = map[string]int{"C": 1, "c": 1, "v": 2, "V": 4, "n": -2, "N": -4}
)

// pack expands a literal format of fixed-size Integers.
func (l *lifter) pack(c *call) *value {
	list, format := c.receiver, c.args[0]
	if format.shape != literal {
		return nil
	}
	l.st.block.Saved += 3 * bytecodeCost(rite.String)
	if format.text == "C*" && list.shape == real {
		return ownedString(l.emit(guards.PackBytes, list.ssa))
	}
	var sizes []int
	for rest := strings.Replace(format.text, "C*", strings.Repeat("C", len(list.parts)), 1); rest != ""; {
		m := packDirective.FindStringSubmatch(rest)
		if m == nil || m[2] == "0" {
			return nil
		}
		count, _ := strconv.Atoi(m[2])
		sizes, rest = append(sizes, slices.Repeat([]int{packSizes[m[1]]}, max(count, 1))...), rest[len(m[0]):]
	}
	if list.shape != array || len(sizes) != len(list.parts) {
		return nil
	}
	for _, part := range list.parts {
		l.proveKind(part, types.Integer)
	}
	packed := l.exist(literalValue(""))
	for i, size := range sizes {
		l.emit(guards.PackInt, packed.ssa, l.now(list.parts[i]).ssa, ssa.Token(size))
	}
	return packed
}

func defineHashMethods() {
	define(types.Hash, "[]", 1, yields(func(l *lifter, c *call) *value {
		key := c.args[0]
		name, isSymbol := key.constantSymbol()
		dep := l.builtinDep(c.receiver.proof, "default", false)
		switch {
		case dep == nil:
		case isSymbol && c.receiver.shape == hash:
			l.rely(*dep)
			return l.part(c.receiver, name)
		case key.kinds == types.String && (key.shape == literal || key.shape == char):
			l.rely(*dep)
			return made(l.emit(guards.HashAtText, l.box(c.receiver), l.text(key)), types.Any)
		}
		return nil
	}))
	define(types.Hash, "empty?", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return boolValue(len(parts) == 0) }))
	define(types.Hash, "size length", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return intValue(int64(len(parts))) }))
}

func defineRangeMethods() {
	end := func(i int, op *guards.Op) intrinsic {
		return yields(func(l *lifter, c *call) *value {
			if c.receiver.shape == span {
				return c.receiver.parts[i]
			}
			return unknown(l.emit(op, c.receiver.ssa), types.Claim{Kinds: types.Integer})
		})
	}
	define(types.Range, "begin", 0, end(0, guards.RangeBegin))
	define(types.Range, "end", 0, end(1, guards.RangeEnd))
	define(types.Range, "exclude_end?", 0, yields(func(l *lifter, c *call) *value {
		if c.receiver.shape == span {
			return boolValue(c.receiver.flag)
		}
		return boolean(l.emit(guards.RangeIsOpen, c.receiver.ssa))
	}))
	define(types.Range, "=== include? member? cover?", 1, (*lifter).covers)
}

// covers tests a value against a Range of Integers or of Strings.
func (l *lifter) covers(c *call) bool {
	r, v := c.receiver, c.args[0]
	if r.shape != span {
		return false
	}
	first, last := l.now(r.parts[0]), l.now(r.parts[1])
	kind := first.kinds | last.kinds
	if kind != types.Integer && kind != types.String || v.kinds&v.expected().Kinds&kind == 0 {
		return false
	}
	order := func(a, b *value) *ssa.Value {
		x, y := l.now(a).asChar(l.VM.UTF8), l.now(b).asChar(l.VM.UTF8)
		switch {
		case kind == types.Integer:
			return l.emit(guards.IntCmp, l.now(a).ssa, l.now(b).ssa)
		case x != nil && y != nil:
			return l.emit(guards.CharCmp, x, y)
		}
		return l.emit(guards.TextCmp, l.text(a), l.text(b))
	}
	within := func(op *guards.Op, a, b *value) *ssa.Value {
		// Against a small bound, comparing as Floats gives the same.
		if kind == types.Integer && (l.now(a).ssa.IsFixnum() || l.now(b).ssa.IsFixnum()) && !l.VM.Float32 {
			return l.emit(op, l.now(a).ssa, l.now(b).ssa)
		}
		return l.emit(op, order(a, b), intValue(0).ssa)
	}
	upper := guards.IntLe
	if r.flag {
		upper = guards.IntLt
	}
	// A String is never within a Range of anything else, and the VM sees that without a call.
	var rest func()
	if kind == types.String && v.shape == char {
		rest = func() { l.finish(c.dest, boolValue(false)) }
	}
	l.split(v, []proof{{kinds: kind}}, func(*value) {
		l.finish(c.dest, boolean(l.and(within(guards.IntLe, first, v), within(upper, v, last))))
	}, rest)
	return true
}
