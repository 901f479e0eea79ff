// Package policy holds the compiler's judgement: what is worth inlining, guessing and compiling, and what
// things cost. Nothing here bears on what a program does, only on its speed and size.
package policy

// Policy is the judgement for one build.
type Policy struct {
	// Compact is for a machine that is short of flash, RAM and C stack.
	Compact bool
	// Widened compiles whatever can be, whether it pays or not.
	Widened bool
	// CachesMethods says that the VM's sends are cheap.
	CachesMethods bool
}

// Limits on one function. Sizes count instructions.
const (
	// MostDepth limits the frames that a function stands for by inlining methods.
	MostDepth = 14
	// MostSize is the size past which a function is given up.
	MostSize = 40000
	// MostVariants limits the functions that one method is compiled to for one class of receiver.
	MostVariants = 3
	// MostAlternatives limits the classes that one comparison tests for.
	MostAlternatives = 4
	// MostReceivers limits the subclasses for which an entry has functions of their own.
	MostReceivers = 6
)

// MostClasses limits the classes that one send tests for. Each has a copy of a block that the send is given.
func (p Policy) MostClasses(hasBlock bool) int {
	if p.Compact || hasBlock {
		return MostAlternatives + 1
	}
	return 2*MostAlternatives + 1
}

// MostSelves limits the classes of receiver that one method is compiled for.
func (p Policy) MostSelves() int {
	if p.Compact {
		return MostAlternatives
	}
	return 2 * MostReceivers
}

// CompilesOthersTargets reports whether another gem's methods are compiled because a send of their name might find them.
func (p Policy) CompilesOthersTargets() bool { return !p.Compact }

// SharesInherited reports whether one function serves all the classes that inherit a method and behave alike.
func (p Policy) SharesInherited() bool { return p.Compact }

// GuessesRubyOutsideLoops reports whether a guess at a receiver's class is worth inlining core Ruby, where no loop repeats it.
func (p Policy) GuessesRubyOutsideLoops() bool { return !p.Compact }

// GuessesRareConversions reports whether interpolating a value of unknown class tests for Floats, nil, true and false.
func (p Policy) GuessesRareConversions() bool { return !p.Compact }

// GuessesJoins reports whether + on operands of unknown classes tests for Strings and Arrays too.
func (p Policy) GuessesJoins() bool { return !p.Compact }

// OrdersAnyElements reports whether min_by and its kin have paths for elements that are no numbers, where nothing is claimed.
func (p Policy) OrdersAnyElements() bool { return !p.Compact }

// DoubtsNumbers reports whether == on a value that may be any number has a path for other values. Such a claim often
// comes from one use of the value, and others may pass through the same code.
func (p Policy) DoubtsNumbers() bool { return !p.Compact }

// MostCoreGuesses limits the core classes that a site guesses, beside so many of the library's own.
func (p Policy) MostCoreGuesses(own int) int {
	if p.Compact {
		return max(MostAlternatives-own, 2)
	}
	return MostAlternatives + 1
}

// LeavesOutRarePaths reports whether a path that should run once, or never, is an exit.
func (p Policy) LeavesOutRarePaths() bool { return p.Compact && !p.Widened }

// UsesOthersWaysBack reports whether an exit is made so that another function of its method could take over again.
func (p Policy) UsesOthersWaysBack() bool { return !p.Compact }

// CopiesForCallers reports whether a method that makes closures may get a second function, without a frame or ways back.
func (p Policy) CopiesForCallers() bool { return !p.Compact }

// CompilesCoreCalls reports whether a top level's calls of the core's Ruby, such as `sort` or `inject(:+)`, are regions.
func (p Policy) CompilesCoreCalls() bool { return !p.Compact }

// HooksEveryLoop reports whether a loop gets a way back even if one around it has one.
func (p Policy) HooksEveryLoop() bool { return !p.Compact || p.Widened }

// WantsWayBack reports whether an instruction gets a way back after it. Where native code has started the call,
// the way would join a faster one, so only a block that is still to come is worth it.
func (p Policy) WantsWayBack(isStarted, hasBlockToCome bool) bool {
	if hasBlockToCome {
		return true
	}
	return !p.Compact && (!isStarted || p.Widened)
}

// WantsWayBackAfterWait is that for a method which waits, and so leaves time and again. The VM would otherwise make so
// many sends before the next hook of a loop.
func (p Policy) WantsWayBackAfterWait(sends int) bool {
	const leastSends = 4
	return !p.Compact && sends >= leastSends
}

// CallsOutWhenDeclined reports whether a core method is called as any C is, for operands that its primitive declines.
// That makes the function ready for anything, which takes flash.
func (p Policy) CallsOutWhenDeclined() bool { return !p.Compact }
