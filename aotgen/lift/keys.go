package lift

// A Hash may run Ruby: the `hash` and `eql?` of a key that is not plain, or its default Proc. Native code does the
// lookups that need none, and calls out for the others.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// chanceOfNoRuby is how often a lookup that may run Ruby is expected not to.
const chanceOfNoRuby = 0.9

// hasObjectAsKey reports whether the call looks a key up in a Hash, and its primitive is expected to refuse that key.
func (l *lifter) hasObjectAsKey(c *call) bool { return l.hashesKey(c) && l.isObjectKey(c.args[0]) }

func (l *lifter) hashesKey(c *call) bool {
	takesKey := func(row *guards.Primitive) bool { return row.Has(guards.Hashes) && len(row.Args) == len(c.args) }
	return l.Current(c.receiver).Kinds == types.Hash && slices.ContainsFunc(guards.Named(c.name), takesKey)
}

func (l *lifter) isObjectKey(key *value) bool {
	return l.Current(key).Expected().Kinds&^types.Nil != 0 && !l.MayBe(key, guards.PlainKeys&^types.Nil)
}

// hashLiteral gives a Hash of keys and values in turn. The VM makes one whose keys may run Ruby.
func (l *lifter) hashLiteral(pairs []*value) *value {
	for pair := range slices.Chunk(pairs, 2) {
		if l.isObjectKey(pair[0]) {
			l.EndPathInVM(report.Instruction, "a Hash literal with an object as a key")
		}
	}
	return l.HashOf(pairs)
}

// indexByObject lifts such a call if its opcode serves it, and says whether it did. Otherwise the method is called as any C is.
func (l *lifter) indexByObject(c *call, fact *ssa.Dep) bool {
	if !l.canIndexByObject(c) {
		return false
	}
	if fact != nil {
		l.Rely(*fact)
	}
	find := guards.FindHashRead
	if c.name == "[]=" {
		find = guards.FindHashStore
	}
	l.finishClaimed(c.dest, l.invokeOpcode(c, find, l.describe(c)))
	return true
}

func (l *lifter) canIndexByObject(c *call) bool {
	return c.isOperator && l.fastKeys(c) == types.Any && l.mayInvoke(c)
}

// mayHaveEitherKey reports whether the call looks a key up in a Hash that may be plain, and may as well not be.
func (l *lifter) mayHaveEitherKey(c *call) bool {
	if !l.hashesKey(c) || l.Current(c.args[0]).LikelyKinds().Within(guards.PlainKeys) {
		return false
	}
	key := l.Current(c.args[0])
	isNarrow := key.Expected().Known() && !key.Expected().IsWide()
	if isNarrow && key.LikelyKinds()&types.Array != 0 && l.canIndexByObject(c) {
		return true
	}
	// In a library, a key of unknown class is its caller's, and nearly always plain. A whole program has mixed its keys.
	return l.library.IsScript && l.Policy.CallsOutWhenDeclined() && l.mayInvoke(c) && l.Current(c.receiver).Exists()
}

// indexByEitherKey gives each of the two a path of its own.
func (l *lifter) indexByEitherKey(c *call, fact *ssa.Dep) {
	index := func() {
		if !l.builtin(c, fact) {
			l.askVM(c, fact)
		}
	}
	l.Split(c.args[0], []proof{abstract.OfKinds(guards.PlainKeys & l.Current(c.args[0]).Kinds)}, func(*value) { index() }, index)
}

var objectKeyOps = map[string]*guards.Op{
	"[]": guards.ObjectKeyAt, "[]=": guards.StoreObjectKey, "store": guards.StoreObjectKey, "__delete": guards.DeleteObjectKey,
	"key?": guards.HasObjectKey, "has_key?": guards.HasObjectKey, "include?": guards.HasObjectKey, "member?": guards.HasObjectKey,
}

// findObjectKey lifts a call whose key is expected to have the core's `hash` and `eql?`, and says whether it did.
func (l *lifter) findObjectKey(c *call, fact *ssa.Dep) bool {
	op := objectKeyOps[c.name]
	hashDefault := l.defaultFact(abstract.OfKinds(types.Hash))
	if op == nil || hashDefault == nil || !l.VM.Follows(guards.ObjectKeys) {
		return false
	}
	tokens := l.relyOnKeys(c.args[0])
	if tokens == nil {
		return false
	}
	if fact != nil {
		l.Rely(*fact)
	}
	if op == guards.ObjectKeyAt {
		l.Rely(*hashDefault)
	}
	result := l.Emit(op, append(tokens, l.BoxAll(append([]*value{c.receiver}, c.args...))...)...)
	l.Save(float64(4 * op.Cost)) // the VM's way has several sends
	kinds := types.Any
	if op == guards.HasObjectKey {
		kinds = types.Bool
	}
	l.finishOrAskVM(c, fact, abstract.Unknown(result, types.Claim{Kinds: kinds}))
	return true
}

// finishOrAskVM takes the result of a lookup. If that is undef, the VM's own function makes the call.
func (l *lifter) finishOrAskVM(c *call, fact *ssa.Dep, result *value) {
	l.Fork(l.Emit(guards.IsDefined, result.SSA), chanceOfNoRuby, func() { l.finishClaimed(c.dest, result) }, func() { l.askVM(c, fact) })
}

func (l *lifter) askVM(c *call, fact *ssa.Dep) {
	switch {
	case l.indexByObject(c, fact):
	case fact == nil:
		l.endPathAtCall(c, "")
	default:
		l.sendAtRunTime(c, "")
	}
}

// keyMethods are what a Hash sends to a key.
var keyMethods = []string{"hash", "eql?"}

// relyOnKeys relies on the core's way of hashing such a key, and gives the tokens of aot_keys_of. Otherwise it gives nil.
func (l *lifter) relyOnKeys(key *value) []*ssa.Value {
	tuples, members := l.tupleClassFor(key)
	ownHash, ownEql := l.BuiltinFact(l.AnyObject(), "hash", true), l.BuiltinFact(l.AnyObject(), "eql?", true)
	integerHash := l.BuiltinFact(abstract.OfKinds(types.Integer), "hash", true)
	if tuples == nil || !hashesItsElements(tuples) || ownHash == nil || ownEql == nil || integerHash == nil {
		return nil
	}
	use := build.CoreUse{Classes: []*program.Class{tuples}, Names: keyMethods, Unsent: []string{"to_enum", "raise", "members"}}
	for _, kind := range (guards.PlainKeys | types.Array | types.Proc).Each() {
		use.Classes = append(use.Classes, l.ClassOf(abstract.OfKinds(kind)))
	}
	facts := l.FactsOfCore(use)
	if facts == nil {
		return nil
	}
	l.RelyOnAll(facts)
	l.SkipFramesOfRuby()
	if members >= 0 {
		l.RelyOnAll(l.factsOfMembers(tuples))
	}
	return []*ssa.Value{l.FactToken(ownHash), l.FactToken(ownEql), l.ClassToken(tuples), ssa.Token(members), l.FunctionToken(integerHash)}
}

// hashesItsElements reports whether a class has Enumerable's hash. mruby 3.1's Structs do not.
func hashesItsElements(class *program.Class) bool {
	m := class.Lookup("hash")
	return build.IsCoreRuby(m) && m.Owner.Name == "Enumerable"
}

// tupleClassFor gives the class of the tuples that native code is to hash, and their length or -1. That is the key's
// Struct, or else Array. It is nil if the key is expected to be hashed by other code than the core's.
func (l *lifter) tupleClassFor(key *value) (class *program.Class, members int) {
	arrays := l.ClassOf(abstract.OfKinds(types.Array))
	expected, _ := l.ExpectedProofs(l.Current(key))
	isServed := len(expected) == 0 && l.MayBe(key, types.Array|types.Object)
	for _, p := range expected {
		if p.Class != nil && l.factsOfMembers(p.Class) != nil {
			return p.Class, len(p.Class.Members)
		}
		isOwn := func(name string) bool { return l.Find(p, name) != l.Find(l.AnyObject(), name) }
		goesByIdentity := p.Kinds == types.Object && !slices.ContainsFunc(keyMethods, isOwn)
		isServed = isServed || p.Kinds == types.Array || goesByIdentity
	}
	if !isServed {
		return nil, 0
	}
	return arrays, -1
}

// mayRunDefaultProc reports whether the call reads a Hash that is expected to have a default Proc.
func (l *lifter) mayRunDefaultProc(c *call) bool {
	isRead := c.name == "[]" && len(c.args) == 1 && l.Current(c.receiver).Kinds == types.Hash && l.Current(c.receiver).Exists()
	return isRead && l.oracle.ReadsDefaultProc(l.frame().irep, l.frame().insn().PC)
}

// indexWithDefaultProc lifts such a call, and says whether it had a way to.
func (l *lifter) indexWithDefaultProc(c *call, fact *ssa.Dep) bool {
	hashDefault := l.defaultFact(abstract.OfKinds(types.Hash))
	if hashDefault == nil || !l.VM.FollowsMethod("Hash", "[]") {
		return false
	}
	l.Rely(*hashDefault)
	if fact != nil {
		l.Rely(*fact)
	}
	found := l.Emit(guards.HashAtOrUndef, l.Box(c.receiver), l.Box(c.args[0]))
	l.Save(float64(guards.HashAtOrUndef.Cost))
	l.finishOrAskVM(c, fact, abstract.Unknown(found, types.Claim{}))
	return true
}
