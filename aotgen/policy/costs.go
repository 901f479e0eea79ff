package policy

import "github.com/mrbaot/mrbaot/internal/front/rite"

// Costs in machine instructions, against a call that stays in the VM.
const (
	// entryCost is that of going from the VM into native code.
	entryCost = 90
	// hookCost is that of doing so from a hook at a body's start, and of returning through its shadow.
	hookCost = 1200
	// CallCost is that of calling one C function from another.
	CallCost = 20

	// exitCost is that of rebuilding a function's own frame, and frameCost that of each that it has inlined.
	exitCost, frameCost = 1000, 500
	wayBackCost         = 900
	// Under a rescue or ensure, triedCost is what an allocation adds, and caughtCallCost a call through a target.
	triedCost, caughtCallCost = 80, 600
	// lookupCost is what a send adds on a VM without a method cache.
	lookupCost = 600

	leastGain = 40
	// Where flash is scarce, an entry without a loop must also pay for its code, tables and proc.
	leastCompactGain = 1200
)

// BytecodeCost is roughly what the interpreter spends on an instruction, in machine instructions.
func BytecodeCost(op rite.Op) float64 {
	switch op {
	case rite.Send, rite.SendB, rite.SSend, rite.SSendB, rite.Super, rite.BlkCall:
		return 230
	case rite.String, rite.Array, rite.Array2, rite.Hash, rite.RangeInc, rite.RangeExc,
		rite.AryCat, rite.ArySplat, rite.ArgAry:
		return 300
	case rite.Block, rite.Lambda:
		return 600
	case rite.GetIV, rite.SetIV, rite.GetGV, rite.SetGV, rite.GetCV, rite.SetCV,
		rite.GetConst, rite.GetMConst, rite.StrCat, rite.KArg, rite.KeyP:
		return 90
	case rite.GetIdx, rite.GetIdx0, rite.SetIdx, rite.Return, rite.Div:
		return 80
	case rite.Add, rite.Sub, rite.Mul, rite.Eq, rite.Lt, rite.Le, rite.Gt, rite.Ge, rite.GetUpvar, rite.SetUpvar:
		return 45
	}
	return 22
}

// InstructionCost is BytecodeCost on this VM.
func (p Policy) InstructionCost(op rite.Op) float64 {
	if op.IsSend() && !p.CachesMethods {
		return BytecodeCost(op) + lookupCost
	}
	return BytecodeCost(op)
}

// ExitCost is what an exit costs that rebuilds so many frames.
func ExitCost(frames int) float64 { return float64(exitCost + frameCost*max(frames-1, 0)) }

// StartCosts are those of starting native code by a call from the VM, and by a hook.
func StartCosts() (entry, wayBack int) { return entryCost, wayBackCost }

// EntryGain is what a call from the VM saves, if the method's body saves so much.
func (p Policy) EntryGain(saved float64) float64 { return saved - entryCost }

// PaysForEntry reports whether a method whose body is expected to save so much gets an entry.
func (p Policy) PaysForEntry(saved float64, hasLoop, returns bool) bool {
	if p.Compact && !hasLoop {
		return p.Widened || (returns && p.EntryGain(saved) >= leastCompactGain)
	}
	return p.Widened || p.EntryGain(saved) >= leastGain
}

// PaysForHook reports whether a body that the VM starts is worth taking over at once.
func (p Policy) PaysForHook(saved float64) bool { return p.Widened || saved >= hookCost+leastGain }

// PaysForShadow reports whether a method is worth running with hooks for a loop that saves so much.
func (p Policy) PaysForShadow(saved float64) bool { return p.Widened || saved >= 3*wayBackCost }

// PaysForOneCatch reports whether a call under a rescue or ensure is better made through a target, which catches once,
// than directly, if its callees would spend so much on catching. Calls out take flash, unless other code makes some.
func (p Policy) PaysForOneCatch(catching float64, othersCallOut bool) bool {
	return catching >= 3*caughtCallCost && (othersCallOut || !p.Compact)
}

// PaysForWayBack reports whether coming back from the VM is worth it, for what native code would then save.
func (p Policy) PaysForWayBack(saved float64) bool { return p.Widened || saved >= wayBackCost }

// AllowanceForRegion is added to what a loop of a scope saves. If it never needs the VM, it is entered and left once
// in the program's life, however many rounds it has, so only those count.
func (p Policy) AllowanceForRegion(needsVM bool) float64 {
	if needsVM {
		return 0
	}
	return wayBackCost + exitCost
}

// ChanceOfJump guesses how often the conditional jump at index goes to target. Loops go round many times,
// unless the lifter is unrolling them.
func ChanceOfJump(body *rite.Irep, index, target int, isUnrolled bool) float64 {
	const leavesLoop = 0.08
	for header, end := range body.LoopEnds() {
		isInside := header <= index && index <= end
		if isInside && target > end && !isUnrolled {
			return leavesLoop
		}
	}
	if target <= index {
		return 1 - leavesLoop
	}
	return 0.5
}
