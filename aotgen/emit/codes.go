package emit

import (
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// The numbers in this file are the runtime's own, and its headers explain them.

// none is the index of nothing.
var none = guards.Enum("AOT_NONE")

// Every gem's table of classes starts with the kinds.
var (
	kindCount   = guards.Enum("AOT_KINDS")
	kindIndexes = map[types.Kind]int{
		types.Nil:     guards.Enum("AOT_NIL"),
		types.False:   guards.Enum("AOT_FALSE"),
		types.True:    guards.Enum("AOT_TRUE"),
		types.Integer: guards.Enum("AOT_INTEGER"),
		types.Float:   guards.Enum("AOT_FLOAT"),
		types.Symbol:  guards.Enum("AOT_SYMBOL"),
		types.String:  guards.Enum("AOT_STRING"),
		types.Array:   guards.Enum("AOT_ARRAY"),
		types.Hash:    guards.Enum("AOT_HASH"),
		types.Range:   guards.Enum("AOT_RANGE"),
		types.Proc:    guards.Enum("AOT_PROC"),
		types.Object:  guards.Enum("AOT_OBJECT"),
	}
)

// The kinds of fact.
var depKinds = map[ssa.DepKind]int{
	ssa.FindsBytecode:    guards.Enum("AOT_DEP_BYTECODE"),
	ssa.FindsBuiltin:     guards.Enum("AOT_DEP_BUILTIN"),
	ssa.FindsReader:      guards.Enum("AOT_DEP_READER"),
	ssa.FindsWriter:      guards.Enum("AOT_DEP_WRITER"),
	ssa.FindsProcCall:    guards.Enum("AOT_DEP_PROC_CALL"),
	ssa.FindsIn:          guards.Enum("AOT_DEP_FOUND_IN"),
	ssa.FindsMember:      guards.Enum("AOT_DEP_MEMBER"),
	ssa.FindsStructNew:   guards.Enum("AOT_DEP_STRUCT_NEW"),
	ssa.HasConstant:      guards.Enum("AOT_DEP_CONSTANT"),
	ssa.IsKindOf:         guards.Enum("AOT_DEP_KIND_OF"),
	ssa.Allocates:        guards.Enum("AOT_DEP_ALLOCATES"),
	ssa.HasClassVariable: guards.Enum("AOT_DEP_CLASS_VARIABLE"),
}

// The flags of a fact.
var (
	depPublic     = guards.Enum("AOT_DEP_PUBLIC")
	depProtected  = guards.Enum("AOT_DEP_PROTECTED")
	depSuper      = guards.Enum("AOT_DEP_SUPER")
	depCalled     = guards.Enum("AOT_DEP_CALLED")
	depSupersedes = guards.Enum("AOT_DEP_SUPERSEDES")
	depScoped     = guards.Enum("AOT_DEP_SCOPED")
	depIsClass    = guards.Enum("AOT_DEP_IS_CLASS")
	depIsInteger  = guards.Enum("AOT_DEP_IS_INTEGER")
)

// The flags of a method.
var (
	methodNeedsOwnFrame = guards.Enum("AOT_NEEDS_OWN_FRAME")
	methodIsStrict      = guards.Enum("AOT_STRICT")
	methodNests         = guards.Enum("AOT_NESTS")
	methodSharesFrame   = guards.Enum("AOT_SHARES_FRAME")
	methodIsBlock       = guards.Enum("AOT_IS_BLOCK")
	methodRunsShadow    = guards.Enum("AOT_RUNS_SHADOW")
	methodIsEarly       = guards.Enum("AOT_IS_EARLY")
	methodInClassBody   = guards.Enum("AOT_IN_CLASS_BODY")
	methodCatchesOnce   = guards.Enum("AOT_CATCHES_ONCE")
	methodIgnoresScope  = guards.Enum("AOT_IGNORES_SCOPE")
	methodNeedsOwnClass = guards.Enum("AOT_NEEDS_OWN_CLASS")
	methodIsTarget      = guards.Enum("AOT_IS_TARGET")
)

// The flags of a body.
var (
	bodyHasShadow  = guards.Enum("AOT_HAS_SHADOW")
	bodyHooksStart = guards.Enum("AOT_HOOKS_START")
	bodyOffers     = guards.Enum("AOT_OFFERS")
	bodyIsScope    = guards.Enum("AOT_IS_SCOPE")
)

// The kinds of hook, and the sizes of their code.
var (
	hookOnJump  = guards.Enum("AOT_ON_JUMP")
	hookAfter   = guards.Enum("AOT_AFTER")
	hookBefore  = guards.Enum("AOT_BEFORE")
	hookAtStart = guards.Enum("AOT_AT_START")

	hookSize     = guards.Enum("AOT_HOOK_SIZE")
	wideHookSize = guards.Enum("AOT_WIDE_HOOK_SIZE")
	jumpSize     = guards.Enum("AOT_JUMP_SIZE")
	markSize     = guards.Enum("AOT_MARK_SIZE")
	returnSize   = guards.Enum("AOT_RETURN_SIZE")

	pointOfStartHook = guards.Enum("AOT_CALLED_BY_HOOK")
)

// How a word of an exit's log is boxed.
var (
	wordIntegerOrNil = guards.Enum("AOT_WORD_INTEGER_OR_NIL")
	wordKinds        = map[guards.Rep]int{
		guards.Boxed:  guards.Enum("AOT_WORD_BOXED"),
		guards.Int:    guards.Enum("AOT_WORD_INTEGER"),
		guards.Float:  guards.Enum("AOT_WORD_FLOAT"),
		guards.Bool:   guards.Enum("AOT_WORD_BOOL"),
		guards.Char:   guards.Enum("AOT_WORD_CHAR"),
		guards.Object: guards.Enum("AOT_WORD_OBJECT"),
	}
)

// The kinds of operand in a recipe.
var (
	operandWord    = guards.Enum("AOT_IS_WORD")
	operandMade    = guards.Enum("AOT_IS_MADE")
	operandSpecial = guards.Enum("AOT_IS_SPECIAL")
	operandSmall   = guards.Enum("AOT_IS_SMALL")
	operandSymbol  = guards.Enum("AOT_IS_SYMBOL")
	operandClass   = guards.Enum("AOT_IS_CLASS")
	operandKinds   = guards.Enum("AOT_OPERAND_KINDS")
)

// The commands of a recipe.
var (
	doEnd        = guards.Enum("AOT_DO_END")
	doMethod     = guards.Enum("AOT_DO_METHOD")
	doBlock      = guards.Enum("AOT_DO_BLOCK")
	doBody       = guards.Enum("AOT_DO_BODY")
	doHookedBody = guards.Enum("AOT_DO_HOOKED_BODY")
	doSharedBody = guards.Enum("AOT_DO_SHARED_BODY")
	doFilling    = guards.Enum("AOT_DO_FILLING")
	doHook       = guards.Enum("AOT_DO_HOOK")
	doGiveBlock  = guards.Enum("AOT_DO_GIVE_BLOCK")
	doAlias      = guards.Enum("AOT_DO_ALIAS")
	doAgain      = guards.Enum("AOT_DO_AGAIN")
	doSet        = guards.Enum("AOT_DO_SET") // plus the register
)

// makerNames has the runtime's name for each kind of object that an exit can make, as in mrbaot_make_array.
var makerNames = map[ssa.ObjectKind]string{
	ssa.StringObject:     "string",
	ssa.ArrayObject:      "array",
	ssa.HashObject:       "hash",
	ssa.RangeObject:      "range",
	ssa.InstanceObject:   "object",
	ssa.ClosureObject:    "closure",
	ssa.SymbolProcObject: "symbol_proc",
	ssa.CharObject:       "char",
	ssa.SliceObject:      "slice",
}

// doMake gives the command that makes an object, such as AOT_DO_ARRAY.
func doMake(kind ssa.ObjectKind) int {
	return guards.Enum("AOT_DO_" + strings.ToUpper(makerNames[kind]))
}

// The first number of a recipe: these flags, and how many words it has.
var (
	recipeIsUnplanned = guards.Enum("AOT_UNPLANNED")
	recipeHasCallee   = guards.Enum("AOT_HAS_CALLEE")
	recipeHasCall     = guards.Enum("AOT_HAS_CALL")
	recipeHasFrames   = guards.Enum("AOT_HAS_FRAMES")
	recipeHasMade     = guards.Enum("AOT_HAS_MADE")
	recipeWordsUnit   = guards.Enum("AOT_WORDS_UNIT")
)

// declineRecipe is the offset of the recipe that builds nothing.
var declineRecipe = guards.Enum("AOT_DECLINE")

// codeOf looks up the runtime's number for something. A row that is missing must not pass for 0.
func codeOf[K comparable](codes map[K]int, key K) int {
	code, ok := codes[key]
	if !ok {
		panic(fmt.Sprintf("emit/codes.go has no number for the %T %v", key, key))
	}
	return code
}

// flagIf gives the flag, or 0.
func flagIf(isSet bool, flag int) int {
	if isSet {
		return flag
	}
	return 0
}
