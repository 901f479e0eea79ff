package rite

import "slices"

// Liveness says which registers hold a value that may still be needed. Beyond what instructions read:
//   - what is live at a handler's target is live at every instruction that the handler covers;
//   - self is always live, and so are the block and the keyword hash of a scope that has Enter;
//   - a register that a block uses is live from the instruction that makes the block onwards.
//
// It does not know of code that reaches locals by name, as eval and binding do.
type Liveness struct {
	words int // in one instruction's set
	bits  []uint64
}

// Liveness computes the live registers on first use. It is safe for concurrent use.
func (r *Irep) Liveness() *Liveness {
	r.livenessOnce.Do(func() { r.liveness = computeLiveness(r) })
	return r.liveness
}

// LiveAt reports whether a register is live just before the instruction at index.
func (l *Liveness) LiveAt(index, register int) bool {
	return register >= 0 && register < 64*l.words && l.before(index)[register/64]>>(register%64)&1 != 0
}

func (l *Liveness) before(index int) registerSet {
	return l.bits[index*l.words : (index+1)*l.words]
}

func computeLiveness(r *Irep) *Liveness {
	words := (r.Registers() + 63) / 64
	l := &Liveness{words: words, bits: make([]uint64, words*len(r.Insns))}
	graph := r.flowGraph()
	l.markCaptured(r, graph)
	always := r.alwaysLive()
	for i := range r.Insns {
		reads := r.Access(&r.Insns[i]).Reads
		l.before(i).add(reads[0], reads[1], always[0], always[1])
	}
	l.propagateBackwards(r, graph)
	return l
}

// alwaysLive returns the registers that the VM and core methods such as block_given? find by their position.
func (r *Irep) alwaysLive() [2]Span {
	if r.enter() == nil {
		return [2]Span{one(0)}
	}
	params := r.Params()
	return [2]Span{one(0), {params.Positional() + 1, params.BlockRegister() - params.Positional()}}
}

// markCaptured marks what each block uses, wherever that block may exist. It must run on empty sets.
func (l *Liveness) markCaptured(r *Irep, graph []edges) {
	var pending []int
	for i := range r.Insns {
		if in := &r.Insns[i]; in.makesClosure() {
			l.before(i).addCaptured(r.Child(in), 1)
			pending = append(pending, i)
		}
	}
	for len(pending) > 0 {
		from := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, to := range slices.Concat(graph[from].after, graph[from].raised) {
			if l.before(to).merge(l.before(from)) {
				pending = append(pending, to)
			}
		}
	}
}

func (l *Liveness) propagateBackwards(r *Irep, graph []edges) {
	needed := make(registerSet, l.words)
	for changed := true; changed; {
		changed = false
		for i := len(r.Insns) - 1; i >= 0; i-- {
			clear(needed)
			for _, next := range graph[i].after {
				needed.merge(l.before(next))
			}
			needed.remove(r.Access(&r.Insns[i]).Writes)
			for _, handler := range graph[i].raised {
				needed.merge(l.before(handler))
			}
			changed = l.before(i).merge(needed) || changed
		}
	}
}

// registerSet has a bit for each register. It ignores those beyond its size, which only a faulty block can name.
type registerSet []uint64

func (s registerSet) add(spans ...Span) {
	for _, span := range spans {
		for register := span.First; register < min(span.End(), 64*len(s)); register++ {
			s[register/64] |= 1 << (register % 64)
		}
	}
}

func (s registerSet) remove(span Span) {
	for register := span.First; register < min(span.End(), 64*len(s)); register++ {
		s[register/64] &^= 1 << (register % 64)
	}
}

// merge adds other's registers, and reports whether any was new.
func (s registerSet) merge(other registerSet) (grew bool) {
	for i, word := range other {
		grew = grew || word&^s[i] != 0
		s[i] |= word
	}
	return grew
}

// addCaptured adds the registers that a block and the blocks in it use in the scope depth levels out.
func (s registerSet) addCaptured(block *Irep, depth int) {
	// A compiler may emit the same block twice, and following both would be exponential in the nesting.
	nested := make([]bool, len(block.Children))
	for i := range block.Insns {
		in := &block.Insns[i]
		if level, used := in.frameUse(); level == depth {
			s.add(used)
		}
		if in.makesClosure() && !nested[in.B] {
			nested[in.B] = true
			s.addCaptured(block.Child(in), depth+1)
		}
	}
}
