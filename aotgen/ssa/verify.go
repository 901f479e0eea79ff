package ssa

import (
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
	home       map[*Value]*Block
}

func (v *verifier) block(b *Block) (at fmt.Stringer, fault string) {
	use := func(value **Value) {
		if home := v.home[*value]; (*value).Const == nil && (home == nil || !v.dominators.Dominates(home, b)) {
			fault = fmt.Sprintf("%s is not defined here", *value)
		}
	}
	for _, p := range b.Params {
		v.home[p] = b
	}
	for _, in := range b.Instrs {
		if fault = instrFault(in); fault == "" {
			in.Operands(use)
		}
		if fault != "" {
			return in, fault
		}
		for _, r := range in.Results {
			v.home[r] = b
		}
	}
	if fault = v.endFault(&b.End); fault == "" {
		b.End.Operands(use)
	}
	return &b.End, fault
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
		return mismatch("arguments", in.Args, repsOf(in.Callee.Params)) + mismatch("results", in.Results, in.Callee.Results)
	}
	if (in.Op.Unless != "" || in.Protected) && in.Exit == nil {
		return "it can fail and has no exit"
	}
	want := slices.Clone(in.Op.Args)
	for in.Op.Variadic && len(want) < len(in.Args) {
		want = append(want, guards.Boxed)
	}
	return mismatch("arguments", in.Args, want)
}

func (v *verifier) endFault(e *End) string {
	edges := map[EndKind]int{Jump: 1, Branch: 2, Switch: len(e.Cases) + 1}[e.Kind]
	if len(e.Edges) != edges {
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
