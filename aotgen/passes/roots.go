package passes

// The GC cannot see C variables, and native code keeps nothing in the arena. So an object that is live while something
// may allocate needs a root: a word of the window, to which it is stored as it is defined. colour.go shares
// the words out.
//
// In compact code the window is also the home of each boxed value, whether or not the GC needs to see it. An mrb_value
// may take four words, which C compilers copy through the stack each time that it is named.

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// owner gives the boxed value that v is, or points into. It is nil if something else keeps that alive.
func owner(f *ssa.Func, v *ssa.Value) *ssa.Value {
	switch {
	case v.Def != nil && v.Def.Has(guards.Borrows):
		return owner(f, v.Def.Args[0])
	case v.Rep != guards.Boxed, v.Const != nil:
		return nil
	case isHandedOver(f, v), outlastsFrame(f, v):
		return v
	case slices.Contains(f.Params, v), v.IsResultOf(guards.Argument, guards.FrameRegister):
		return nil // the caller keeps it
	case v.IsResultOf(guards.UnboxObject) && owner(f, v.Def.Args[0]) == nil:
		return nil
	}
	return v
}

func isHandedOver(f *ssa.Func, v *ssa.Value) bool { return v.IsReassigned && f.TakesMemory }

// outlastsFrame reports whether v comes from one of the VM's frames, which a call out drops or moves.
func outlastsFrame(f *ssa.Func, v *ssa.Value) bool {
	return f.CallsOut && v.IsResultOf(guards.FrameRegister)
}

// assignRoots sets the Root of each value that needs one, and f.Roots. It gives the liveness that it went by.
func assignRoots(f *ssa.Func, compact bool) *liveness {
	if !f.Allocates && !compact {
		return nil
	}
	housed := valueSet{}
	if compact {
		housed = house(f)
	}
	live := findLiveness(f, func(v *ssa.Value) *ssa.Value {
		held := owner(f, v)
		if held == nil || held.IsAlias {
			return nil
		}
		isImmediate := held.Def != nil && held.Def.Has(guards.Immediate)
		if isImmediate && !housed[held] {
			return nil
		}
		return held
	})
	rooted := live.during(f, allocates)
	maps.Copy(rooted, housed)
	coalesced := housed
	if !compact {
		rootPassers(f, live, rooted)
		coalesced = rooted
	}
	f.Roots = colour(rooted, interference(f, live, rooted), copiesAmong(f, coalesced))

	// A String that is reused stays alive between its uses.
	for in := range f.Instrs() {
		if in.Op == guards.ReuseString {
			f.Roots++
			in.Result().Root = f.Roots
		}
	}
	return live
}

// rootPassers gives roots to the parameters that only pass an object on from one root to another. They then hold
// its word for it, so a loop that never changes the object never stores it.
func rootPassers(f *ssa.Func, live *liveness, rooted valueSet) {
	arguments := map[*ssa.Value][]*ssa.Value{}
	eachCopy(f, func(arg, param *ssa.Value) { arguments[param] = append(arguments[param], arg) })

	passers := valueSet{}
	var findBefore func(param *ssa.Value)
	findBefore = func(param *ssa.Value) {
		for _, arg := range arguments[param] {
			if arguments[arg] != nil && !rooted[arg] && !passers[arg] {
				passers[arg] = true
				findBefore(arg)
			}
		}
	}
	for v := range rooted {
		findBefore(v)
	}

	wouldNeedStore := func(arg *ssa.Value) bool { return live.tracked(arg) != nil && !rooted[arg] && !passers[arg] }
	for count := -1; count != len(passers); {
		count = len(passers)
		maps.DeleteFunc(passers, func(v *ssa.Value, _ bool) bool { return slices.ContainsFunc(arguments[v], wouldNeedStore) })
	}
	maps.Copy(rooted, passers)
}

// cheapToRepeat lists the operations whose result compact code works out again at each use.
var cheapToRepeat = []*guards.Op{guards.Argument, guards.FrameRegister, guards.BoxFixnum, guards.BoxBool, guards.TextOfString}

// house finds the boxed values that live in the window alone, and marks the aliases, which need not live anywhere.
func house(f *ssa.Func) (housed valueSet) {
	// A variable's value is in its slot or register, and a call's result in its cell, until something may overwrite those.
	isInMemory := func(v *ssa.Value) bool {
		isFromCall := v.Def != nil && v.Def.Callee != nil
		return (isFromCall || v.IsResultOf(guards.Load, guards.FrameRegister)) && !v.IsObject
	}
	mayOverwrite := func(in *ssa.Instr) bool {
		return in.Callee != nil || in.Has(guards.Allocates|guards.Writes) || in.Op == guards.ReleaseRegisters
	}
	outlastsMemory := findLiveness(f, func(v *ssa.Value) *ssa.Value {
		if held := owner(f, v); held != nil && isInMemory(held) {
			return held
		}
		return nil
	}).during(f, mayOverwrite)

	housed = valueSet{}
	for _, b := range f.Blocks {
		for v := range b.Definitions() {
			switch {
			case v.IsObject:
			case v.IsResultOf(cheapToRepeat...) && !isHandedOver(f, v) && !outlastsFrame(f, v):
				v.IsAlias = true
			case v.Rep != guards.Boxed:
			case isInMemory(v) && !outlastsMemory[v]:
				v.IsAlias = true
			default:
				housed[v] = true
			}
		}
	}
	return housed
}
