package rite

import "slices"

// LoopEnds gives, for the index of each loop's header, that of the last jump back to it.
// The caller must not change the map.
func (r *Irep) LoopEnds() map[int]int {
	r.loopsOnce.Do(func() {
		r.loopEnds = map[int]int{}
		for i, in := range r.Insns {
			if in.jumpsBack() {
				r.loopEnds[r.Index(in.Target)] = i
			}
		}
	})
	return r.loopEnds
}

func (in *Insn) jumpsBack() bool { return in.Op.Jumps() && in.Target <= in.PC }

// HasLoop reports whether the body's own code has a loop or a retry.
func (r *Irep) HasLoop() bool { return len(r.LoopEnds()) > 0 }

// IsInLoop reports whether a loop or a retry lies around the instruction at index.
func (r *Irep) IsInLoop(index int) bool { return r.IsInLoopShorterThan(index, len(r.Insns)) }

// IsInLoopShorterThan is IsInLoop for loops of fewer than size instructions.
func (r *Irep) IsInLoopShorterThan(index, size int) bool {
	for header, end := range r.LoopEnds() {
		if header <= index && index <= end && end-header < size {
			return true
		}
	}
	return false
}

// MayLoop reports whether a whole loop, or a call with a block, lies among the instructions from first up to end.
func (r *Irep) MayLoop(first, end int) bool {
	return slices.ContainsFunc(r.Insns[first:end], func(in Insn) bool {
		return in.PassesBlock() || (in.jumpsBack() && in.Target >= r.Insns[first].PC)
	})
}

// SendsBeforeLoop counts the sends from the instruction at index up to the next jump back, or else to the end.
func (r *Irep) SendsBeforeLoop(index int) (sends int) {
	for _, in := range r.Insns[index:] {
		if in.jumpsBack() {
			break
		}
		if in.Op.IsSend() {
			sends++
		}
	}
	return sends
}

// IsDoomed reports whether every path from the instruction at index comes to a raise,
// without a loop or a block on the way.
func (r *Irep) IsDoomed(index int) bool {
	r.doomedOnce.Do(func() {
		r.doomed = make([]bool, len(r.Insns))
		mayReturn := func(next int) bool { return !r.doomed[next] }
		for i, in := range slices.Backward(r.Insns) {
			successors := r.Successors(i)
			leadsToRaise := len(successors) > 0 && !in.PassesBlock() && !slices.ContainsFunc(successors, mayReturn)
			r.doomed[i] = in.isRaise() || leadsToRaise
		}
	})
	return r.doomed[index]
}

// RaiseAfter gives the index of a raise that a doomed instruction leads to.
func (r *Irep) RaiseAfter(index int) int {
	for !r.Insns[index].isRaise() {
		index = r.Successors(index)[0] // all are doomed, and lie further on
	}
	return index
}

func (in *Insn) isRaise() bool { return in.Op == SSend && in.Sym == "raise" }
