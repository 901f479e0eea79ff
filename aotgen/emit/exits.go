package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// logStep stores one word and goes on to the step for the words before it. Exits share these,
// and since words are in the order of their definitions, most share nearly all.
type logStep struct {
	word   *ssa.Value
	before int // 0 for none, or else 1 + the index of a step
	at     int
}

type exitStub struct {
	recipe int
	log    int
}

type exits struct {
	steps   table[logStep]
	stubs   table[exitStub]
	labels  map[*ssa.Exit]string
	unwinds bool
}

// exitLabel gives the label that takes an exit. Without one, the callee's record is the only one.
func (w *function) exitLabel(exit *ssa.Exit) string {
	x := &w.exits
	if exit == nil {
		x.unwinds = true
		return "unwind"
	}
	if x.labels[exit] == "" {
		words := exit.Words()
		slices.SortStableFunc(words, func(a, b *ssa.Value) int { return cmp.Compare(uint(a.ID-1), uint(b.ID-1)) }) // constants last
		log := 0
		for i, word := range words {
			log = 1 + x.steps.add(logStep{word, log, 1 + w.f.Roots + i})
		}
		if x.labels == nil {
			x.labels = map[*ssa.Exit]string{}
		}
		x.labels[exit] = fmt.Sprintf("exit_%d", x.stubs.add(exitStub{w.recipes.add(&w.tables, exit, words, w.f.Layout), log}))
	}
	return x.labels[exit]
}

func (w *function) writeExits() {
	x := &w.exits
	// The last step is written first, and each may fall through to the one before it.
	isLabelled := map[int]bool{}
	jump := func(from, to int) {
		if to != from-1 {
			isLabelled[to] = true
			w.printf("goto log_%d;", to)
		}
	}
	for i, stub := range x.stubs.items {
		fmt.Fprintf(&w.body, "exit_%d: AOT_COLD_LABEL;\n", i)
		w.printf("recipe = %d;", stub.recipe)
		jump(-1, stub.log)
	}
	for i, step := range slices.Backward(x.steps.items) {
		if isLabelled[i+1] {
			fmt.Fprintf(&w.body, "log_%d:\n", i+1)
		}
		w.printf("AOT_LOG(%d).%s = %s;", step.at, step.word.Storage().Word(), w.stored(step.word, step.word.Storage()))
		jump(i+1, step.before)
	}
	if isLabelled[0] {
		w.body.WriteString("log_0:\n")
	}
	if len(x.stubs.items) > 0 {
		w.declared = append(w.declared, "int32_t recipe")
		w.printf("AOT_LOG(0).small = recipe;\n  S->exiting = 1;")
	}
	if x.unwinds {
		w.body.WriteString("unwind:\n")
	}
	switch rep := w.returned(w.f); {
	case len(x.stubs.items) == 0 && !x.unwinds:
	case rep == guards.None:
		w.printf("return;")
	case rep == guards.Boxed:
		w.printf("return mrb_nil_value();")
	default:
		w.printf("return 0;")
	}
}
