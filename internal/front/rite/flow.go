package rite

import "slices"

// Successors lists the instructions that can run after one, when nothing is raised.
// A conditional jump lists the next instruction first, and Enter lists the slots of its jump table in order.
// JmpUW goes straight to its target, although ensure clauses may run on the way.
func (r *Irep) Successors(index int) []int {
	in := &r.Insns[index]
	var next []int
	if in.Op.FallsThrough() && index+1 < len(r.Insns) {
		next = append(next, index+1)
	}
	switch {
	case in.Op == Enter:
		for slot := range DecodeParams(in.A).Optional {
			next = append(next, index+slot+2)
		}
	case in.Op.Jumps():
		if target := r.Index(in.Target); !slices.Contains(next, target) {
			next = append(next, target)
		}
	}
	return next
}

// edges says where control can go from one instruction.
type edges struct {
	after  []int // once the instruction has written its registers
	raised []int // instead of that
}

// flowGraph returns every way that control can move inside the scope.
func (r *Irep) flowGraph() []edges {
	graph := make([]edges, len(r.Insns))
	for i := range r.Insns {
		graph[i].after = r.Successors(i)
	}
	for _, h := range r.Handlers {
		target := r.Index(h.Target)
		var interrupted []int
		for i := range r.Insns {
			if in := &r.Insns[i]; h.Covers(in) {
				graph[i].raised = append(graph[i].raised, target)
				if h.Ensure && in.Op == JmpUW && (in.Target < h.Begin || in.Target >= h.End) {
					interrupted = append(interrupted, r.Index(in.Target))
				}
			}
		}
		// The RaiseIf that ends an ensure clause completes the jump that the clause interrupted.
		if end := r.EnsureEnd(target); h.Ensure && end >= 0 {
			graph[end].after = append(graph[end].after, interrupted...)
		}
	}
	return graph
}

// mayRunAfter reports whether an instruction that matches could run after one of those at the indexes.
func (r *Irep) mayRunAfter(indexes []int, matches func(*Insn) bool) bool {
	graph := r.flowGraph()
	isSeen := make([]bool, len(r.Insns))
	for work := slices.Clone(indexes); len(work) > 0; work = work[1:] {
		for _, next := range slices.Concat(graph[work[0]].after, graph[work[0]].raised) {
			if isSeen[next] {
				continue
			}
			if matches(&r.Insns[next]) {
				return true
			}
			isSeen[next] = true
			work = append(work, next)
		}
	}
	return false
}

// EnsureEnd finds the RaiseIf that passes on what the Except at start caught, or returns -1.
// The clause keeps that register to itself, so clauses nested in it use others.
func (r *Irep) EnsureEnd(start int) int {
	for i := start; i < len(r.Insns); i++ {
		if in := &r.Insns[i]; in.Op == RaiseIf && in.A == r.Insns[start].A {
			return i
		}
	}
	return -1
}
