package intrinsics

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineObjectMethods() {
	define(anyReceiver, "nil?", 0, gives(func(c *Call) *abstract.Value { return c.KindTest(c.Receiver, types.Nil) }))
	define(anyReceiver, "!", 0, gives(negate))
	define(anyReceiver, "is_a? kind_of?", 1, gives(isA))
	define(anyReceiver, "instance_of?", 1, gives(isInstanceOf))
	define(anyReceiver, "class", 0, gives(classOf))
	define(anyReceiver, "equal?", 1, gives(isSameObject))
	define(anyReceiver, "==", 1, gives(equalByIdentity))
	define(anyReceiver, "===", 1, caseEqual)
	define(anyReceiver, "itself", 0, gives(func(c *Call) *abstract.Value { return c.Receiver }))
	define(anyReceiver, "initialize", 0, gives(initializeNothing))
	define(anyReceiver, "allocate", 0, gives(allocate))
	define(anyReceiver, "respond_to?", 1, gives(respondsTo))
	define(anyReceiver, "freeze", 0, gives(freeze))
	define(anyReceiver, "frozen?", 0, gives(isFrozen))
	define(anyReceiver, "block_given?", 0, gives(isBlockGiven))
	define(anyReceiver, "__method__", 0, gives(methodName))
	define(anyReceiver, "lambda", 0, gives(lambda))
	define(anyReceiver, "__send__ send public_send", anyCount, send)
	define(types.Nil, "to_i", 0, gives(func(*Call) *abstract.Value { return abstract.Int(0) }))
}

func negate(c *Call) *abstract.Value {
	result := c.KindTest(c.Receiver, types.Falsy)
	if test := c.Receiver.Test; test != nil {
		result.Test = new(*test)
		result.Test.IsNegated = !test.IsNegated
	}
	return result
}

func isA(c *Call) *abstract.Value {
	class := c.Args[0].ConstantClass()
	if class == nil {
		return nil
	}
	return c.IsA(c.Receiver, class)
}

func isInstanceOf(c *Call) *abstract.Value {
	class := c.Args[0].ConstantClass()
	if class == nil || class.IsModule {
		return nil
	}
	return abstract.Boolean(c.Emit(guards.IsDirectly, c.Peek(c.Receiver), c.ClassToken(class)))
}

func classOf(c *Call) *abstract.Value {
	proof := c.Receiver.Proof
	namesNoClass := proof.Class != nil && (proof.Class.Attached != nil || proof.Class.IsModule || proof.Class.IsLone)
	if !proof.IsResolvable() || namesNoClass {
		return abstract.Unknown(c.Emit(guards.ClassOf, c.Peek(c.Receiver)), types.Claim{})
	}
	class := c.ClassOf(proof)
	if proof.Class == nil || proof.Exact {
		return c.ClassValue(class)
	}
	if family := subclassesOf(c, class); len(family) > 0 {
		family = append(family, types.ClassRef{Name: class.Name, Singleton: true})
		return abstract.Unknown(c.Emit(guards.ClassOf, c.Peek(c.Receiver)), types.ClaimOf(family...))
	}
	// An object that has a singleton class, as after instance_eval, passes too.
	c.Require(c.Emit(guards.IsDirectly, c.Peek(c.Receiver), c.ClassToken(class)), report.WrongType, "expected "+proof.String())
	return c.ClassValue(class)
}

func subclassesOf(c *Call, class *program.Class) (refs []types.ClassRef) {
	for _, descendant := range c.Program.Descendants(class) {
		if descendant.Attached == nil && !descendant.IsLone {
			refs = append(refs, types.ClassRef{Name: descendant.Name, Singleton: true})
		}
	}
	return refs
}

func isSameObject(c *Call) *abstract.Value {
	other := c.Args[0]
	if c.Receiver.Kinds&other.Kinds&types.Float != 0 && c.Receiver.Rep() != guards.Boxed {
		return nil
	}
	// An Integer on the heap is an object of its own, which unboxing forgets.
	for _, v := range []*abstract.Value{c.Receiver, other} {
		if v.Rep() == guards.Int {
			c.Emit(guards.RequireInline, v.SSA)
		}
	}
	return abstract.Boolean(c.Identical(c.Receiver, other))
}

func equalByIdentity(c *Call) *abstract.Value {
	if !c.isFrom("BasicObject") {
		return nil
	}
	return abstract.Boolean(c.Identical(c.Receiver, c.Args[0]))
}

func caseEqual(c *Call) bool {
	class := c.Receiver.ConstantClass()
	switch {
	case c.isFrom("Module") && class != nil:
		c.Finish(c.IsA(c.Args[0], class))
	case c.isFrom("Kernel"):
		c.Compare(build.Comparison{
			X: c.Receiver, Y: c.Args[0], Follow: c.finishWithCondition,
			Send: c.Decline,
		})
	default:
		return false
	}
	return true
}

func initializeNothing(c *Call) *abstract.Value {
	if !c.isFrom("BasicObject") {
		return nil
	}
	return abstract.Nil()
}

func allocate(c *Call) *abstract.Value {
	singleton := c.Receiver.Class
	if singleton == nil || singleton.Attached == nil || c.Receiver.Proof == c.AnyClass() {
		return nil
	}
	class := singleton.Attached
	if class.IsModule || class.Attached != nil {
		return nil
	}
	var object *abstract.Value
	switch types.KindOf(class.Name) {
	case types.Array:
		object = abstract.NewArray(nil)
	case types.String:
		object = abstract.NewLiteral("")
	case types.Hash:
		object = abstract.NewHash(nil, nil)
	case types.Object:
		if slices.ContainsFunc(class.Ancestors(), mayHoldData) {
			return nil
		}
		c.Rely(ssa.Dep{Kind: ssa.Allocates, Receiver: class})
		object = abstract.NewInstance(class)
	default:
		return nil
	}
	c.Prove(c.Receiver, abstract.Exactly(singleton))
	c.Save(2 * policy.BytecodeCost(rite.Array))
	return object
}

// mayHoldData reports whether C code has a hand in the class.
func mayHoldData(class *program.Class) bool {
	if class.IsModule || class.Name == "Object" || class.Name == "BasicObject" {
		return false
	}
	for _, m := range class.Methods {
		if m.Kind == program.CFunction {
			return true
		}
	}
	return false
}

// respondsTo looks the method up at run time. The answer is no only if respond_to_missing? is the builtin, or absent.
func respondsTo(c *Call) *abstract.Value {
	const missing = "respond_to_missing?"
	if !c.MayBe(c.Args[0], types.Symbol) {
		return nil
	}
	builtin := ssa.Token(-1)
	if fact := c.BuiltinFact(c.AnyObject(), missing, false); fact != nil {
		builtin = c.FactToken(fact)
	}
	name := c.ProveKind(c.Args[0], types.Symbol).SSA
	return abstract.Boolean(c.Emit(guards.RespondsTo, c.Peek(c.Receiver), name, build.SymbolToken(missing), builtin))
}

func isFreezable(c *Call) bool {
	return c.isFrom("Kernel") && c.Receiver.Kinds.Within(types.String|types.Array|types.Hash|types.Object)
}

func freeze(c *Call) *abstract.Value {
	if !isFreezable(c) {
		return nil
	}
	c.Freeze(c.Receiver)
	return c.Receiver
}

func isFrozen(c *Call) *abstract.Value {
	switch {
	case !isFreezable(c):
		return nil
	case !c.Receiver.Exists():
		return abstract.Bool(false)
	}
	return abstract.Boolean(c.Emit(guards.IsFrozen, c.Peek(c.Receiver)))
}

func methodName(c *Call) *abstract.Value {
	name := c.MethodsName()
	if name == "" || c.IsExplicit {
		return nil
	}
	return abstract.Symbol(name)
}

func isBlockGiven(c *Call) *abstract.Value {
	if c.IsExplicit {
		return nil
	}
	block := c.MethodsBlock()
	if block == nil {
		return nil
	}
	return c.KindTest(block, types.Any&^types.Nil)
}

func lambda(c *Call) *abstract.Value {
	if c.Block == nil || c.Block.Shape != abstract.Closure || c.HasOthers {
		return nil
	}
	strict := c.Block.Copy()
	strict.IsLambda = true
	return strict
}

func send(c *Call) bool {
	if len(c.Args) == 0 {
		return false
	}
	name, isConstant := c.Args[0].ConstantSymbol()
	if isConstant {
		c.SendByName(name, c.Args[1:])
	} else {
		c.SendByVariableName(c.Args[0])
	}
	return true
}
