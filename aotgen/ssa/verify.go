package ssa

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/guards"
)

// Verify checks terminators, representations, that each definition dominates its uses,
// and that whatever can fail has an exit. The error holds the printed function.
func (f *Func) Verify() error {
	v := verifier{f: f, dominators: f.Dominators(), home: map[*Value]*Block{}}
	for _, p := range append(slices.Clone(f.Params), f.Point) {
		v.home[p] = f.Blocks[0]
	}
	for _, b := range v.dominators.Order {
		if at, fault := v.block(b); fault != "" {
			return fmt.Errorf("%s: %s: %s: %s\n%s", f.Name, b, at, fault, f)
		}
	}
	return nil
}

type verifier struct {
	f          *Func
	dominators *Dominators
	home       map[*Value]*Block // of each definition so far, in reverse postorder
}

// block gives the first fault in a block, if there is one, and where it is.
func (v *verifier) block(b *Block) (at fmt.Stringer, fault string) {
	for _, p := range b.Params {
		v.home[p] = b
	}
	for _, in := range b.Instrs {
		if fault := cmp.Or(instrFault(in), v.useFault(b, in.Operands)); fault != "" {
			return in, fault
		}
		for _, r := range in.Results {
			if v.home[r] != nil {
				return in, fmt.Sprintf("%s is defined twice", r)
			}
			v.home[r] = b
		}
	}
	return &b.End, cmp.Or(v.endFault(&b.End), v.useFault(b, b.End.Operands))
}

func (v *verifier) useFault(b *Block, operands func(visit func(**Value))) (fault string) {
	operands(func(use **Value) {
		home := v.home[*use]
		isDefined := home != nil && v.dominators.Dominates(home, b)
		if !isDefined && (*use).Const == nil {
			fault = fmt.Sprintf("%s is not defined here", *use)
		}
	})
	return fault
}

func repsOf(values []*Value) []guards.Rep {
	reps := make([]guards.Rep, len(values))
	for i, v := range values {
		reps[i] = v.Rep
	}
	return reps
}

func mismatch(what string, got []*Value, want []guards.Rep) string {
	if slices.EqualFunc(got, want, func(v *Value, rep guards.Rep) bool { return v.Rep == Unnumbered(rep).Rep }) {
		return ""
	}
	return fmt.Sprintf("%s are %v, not %v", what, repsOf(got), want)
}

func instrFault(in *Instr) string {
	if in.Callee != nil {
		return cmp.Or(mismatch("arguments", in.Args, repsOf(in.Callee.Params)), mismatch("results", in.Results, in.Callee.Results))
	}
	canFail := in.Op.Unless != "" || in.Protected
	if canFail && in.Exit == nil {
		return "it can fail and has no exit"
	}
	if in.Has(guards.CallsOut) && in.Unwind == nil {
		return "it calls out and has no exit for afterwards"
	}
	want := slices.Clone(in.Op.Args)
	for in.Op.Variadic && len(want) < len(in.Args) {
		want = append(want, guards.Boxed)
	}
	return mismatch("arguments", in.Args, want)
}

func edgeCount(e *End) int {
	switch e.Kind {
	case Jump:
		return 1
	case Branch:
		return 2
	case Switch:
		return len(e.Cases) + 1
	}
	return 0
}

func (v *verifier) endFault(e *End) string {
	if len(e.Edges) != edgeCount(e) {
		return "it has the wrong number of edges"
	}
	switch e.Kind {
	case Jump:
		return mismatch("arguments", e.Args, repsOf(e.Edges[0].Params))
	case Return:
		return mismatch("results", e.Args, v.f.Results)
	case Leave:
		if e.Exit == nil {
			return "it has no exit"
		}
	case Branch:
		if e.Value.Rep != guards.Bool {
			return "its condition is not a bool"
		}
	}
	if slices.ContainsFunc(e.Edges, func(b *Block) bool { return len(b.Params) > 0 }) {
		return "its target has parameters"
	}
	return ""
}
