package policy

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Sizes for inlining, in instructions.
const (
	// RoomySize is the size past which a function only inlines what it must.
	RoomySize   = 1500
	crowdedSize = 4 * RoomySize

	tinyBody = 16
	// SmallBody is the size of a method that is inlined wherever there is room.
	SmallBody = 40
	// ObjectBody is that size for a callee that is given, or makes, an object that need not be made.
	ObjectBody = 120

	// What a callee may grow to, with all that it inlines in turn.
	plainGrowth  = 160
	objectGrowth = 700
	// compactGrowth is that where flash is scarce, outside short loops. A tiny method may bring in a whole iterator.
	compactGrowth = 40
)

// Call describes a call that could be inlined.
type Call struct {
	Name   string
	Body   *rite.Irep
	IsCore bool // the callee is part of mruby's own library

	MustInline      bool // it has no C function that could be called instead
	HasBlock        bool
	HasUnmadeObject bool // as its receiver, an argument or its keywords
	IsOnUnmadeSelf  bool // its receiver is an instance that has not been made
	HasConstantName bool // an argument is a constant Symbol

	Running       int // how often the callee is among the frames already
	Depth         int // the number of frames
	FunctionSize  int
	IsInLoop      bool
	IsInShortLoop bool // of less than ObjectBody
}

// Allowance gives how much an inlined callee may add to the function: nothing if it should be called instead.
func (p Policy) Allowance(call Call) int {
	size := len(call.Body.Insns)
	isRoomy := call.FunctionSize < RoomySize
	isCrowded := call.FunctionSize >= crowdedSize
	isSmallAndStraight := size <= SmallBody && !call.Body.HasLoop() && !call.Body.Captures()
	params := call.Body.Params()

	switch {
	case call.MustInline:
		mayNest := (call.IsCore || !call.namesItself()) && !isCrowded
		return allow(call.Running == 0 || mayNest, MostSize)
	case call.onlyMakesEnumerator():
		return allow(isRoomy, MostSize)
	case call.Running > 0:
		// One round of a small recursion inside itself halves its calls.
		isFirstRound := call.Running == 1 && call.Depth == 1
		return allow(isFirstRound && isSmallAndStraight && !p.Compact, plainGrowth)
	case call.IsCore && call.resolvesSends():
		return allow(size <= ObjectBody && (isRoomy || (!isCrowded && !p.Compact)), objectGrowth)
	case p.Compact && !call.isWorthFlash():
		return 0
	case p.Compact && !call.IsInShortLoop && !call.IsCore:
		return allow(!isCrowded, compactGrowth)
	case call.HasUnmadeObject || params.Rest || params.TakesKeywords():
		fits := (size <= ObjectBody && isRoomy) || (size <= tinyBody && !isCrowded)
		return allow(fits, objectGrowth)
	case size <= tinyBody && !call.Body.Captures():
		return allow(!isCrowded, plainGrowth)
	}
	mayBeHot := call.Depth < 4 || call.IsInLoop
	return allow(isSmallAndStraight && isRoomy && mayBeHot && !p.Compact, plainGrowth)
}

func allow(condition bool, growth int) int {
	if condition {
		return growth
	}
	return 0
}

func (call Call) names(name string) bool { return slices.Contains(call.Body.Syms, name) }

func (call Call) namesItself() bool { return call.names(call.Name) }

// onlyMakesEnumerator reports whether the callee is an iterator of the core, which does little without a block.
func (call Call) onlyMakesEnumerator() bool {
	return call.IsCore && !call.HasBlock && call.Running == 0 && call.names("to_enum")
}

// resolvesSends reports whether a method of the core can only find its own callees if it is inlined: inject(:+) has the
// name in an argument, and an Enumerator in a variable. As a function it would leave native code for each element.
func (call Call) resolvesSends() bool {
	return call.IsOnUnmadeSelf || (call.HasConstantName && call.Body.Mentions("__send__"))
}

func (call Call) isWorthFlash() bool {
	size := len(call.Body.Insns)
	if call.Body.HasLoop() || size > SmallBody {
		return false
	}
	return size <= tinyBody || call.IsInShortLoop
}
