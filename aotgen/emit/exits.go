package emit

// An exit is a deoptimisation: native code stops, and the VM goes on from the frames that it would have had. The C of
// an exit builds nothing. It leaves a record in its function's part of the window, sets S->exiting and returns:
//
//	word 0          the offset of its recipe (recipe.go)
//	words 1..Roots  the function's roots, which are there already
//	after those     the log: each other value that the recipe needs, unboxed
//
// Each caller adds a record of its own, and the runtime then follows the recipes, outermost first. The log holds raw
// words, so nothing may allocate between the first store to it and the runtime's boxing of them.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// logLabel names a logStore: it is 1 + the store's index, or endOfLog.
type logLabel int

const endOfLog logLabel = 0

// logStore stores one word of the log, and goes on to the store of the word before it. Exits share these chains,
// and since words are in the order of their definitions, most share nearly all.
type logStore struct {
	value *ssa.Value
	word  int
	next  logLabel
}

// exitStub is where a guard jumps to. It chooses a recipe, and goes to the first store.
type exitStub struct {
	recipe  int
	first   logLabel
	frames  int
	mayMove bool // it follows a call that may have moved the VM's stack
}

// exits collects the cold tail of a function while its blocks are written.
type exits struct {
	stores  table[logStore]
	stubs   table[exitStub]
	labels  map[*ssa.Exit]string
	unwinds bool // something jumps to the label that returns without a record
}

// exitLabel gives the label that takes an exit.
func (w *function) exitLabel(exit *ssa.Exit) string { return w.labelOf(exit, false) }

// unwindLabel gives the label that follows a callee's exit. Without an Unwind, the callee's record is the only one.
func (w *function) unwindLabel(call *ssa.Instr) string {
	return w.labelOf(call.Unwind, call.CallsOut())
}

func (w *function) labelOf(exit *ssa.Exit, mayMove bool) string {
	x := &w.exits
	if exit == nil {
		x.unwinds = true
		return "unwind"
	}
	if label, ok := x.labels[exit]; ok {
		return label
	}
	words := exit.Words()
	slices.SortStableFunc(words, func(a, b *ssa.Value) int { return cmp.Compare(logOrder(a), logOrder(b)) })
	first := endOfLog
	for i, value := range words {
		first = logLabel(1 + x.stores.add(logStore{value: value, word: 1 + w.f.Roots + i, next: first}))
	}
	recipe := w.recipes.add(&w.tables, exit, words, w.f.Layout)
	x.labels[exit] = fmt.Sprintf("exit_%d", x.stubs.add(exitStub{recipe: recipe, first: first, frames: len(exit.Frames), mayMove: mayMove}))
	return x.labels[exit]
}

// logOrder puts values in the order of their definitions, and constants last.
func logOrder(v *ssa.Value) int {
	if v.ID == 0 {
		return math.MaxInt
	}
	return v.ID
}

func (w *function) writeExits() {
	x := &w.exits
	isTarget := map[logLabel]bool{}
	jump := func(to logLabel) {
		isTarget[to] = true
		w.printf("goto log_%d;", to)
	}
	// A small number loads in a shorter instruction, and the recipes that a function adds lie together.
	const leastStubs = 5 // to pay for the addition
	base := 0
	if w.isCompact() && len(x.stubs.items) >= leastStubs {
		base = w.firstRecipe
	}
	var afterMoves table[logLabel]
	for i, stub := range x.stubs.items {
		fmt.Fprintf(&w.body, "exit_%d: AOT_COLD_LABEL;\n", i)
		if w.isStable {
			stub.recipe = w.addNumber(stub.recipe)
		}
		w.printf("recipe = %d;", stub.recipe-base)
		if stub.frames > 0 {
			w.printf("AOT_COUNT_SAVED(%s, -%.0f);", w.counter, policy.ExitCost(stub.frames))
		}
		if stub.mayMove {
			w.printf("goto moved_%d;", afterMoves.add(stub.first))
		} else {
			jump(stub.first)
		}
	}
	for i, first := range afterMoves.items {
		fmt.Fprintf(&w.body, "moved_%d:\n", i)
		w.followStack()
		jump(first)
	}
	// The last store is written first, so that each may fall through to the one before it.
	for i, store := range slices.Backward(x.stores.items) {
		label := logLabel(i + 1)
		if isTarget[label] {
			fmt.Fprintf(&w.body, "log_%d:\n", label)
		}
		rep := store.value.Storage()
		w.printf("AOT_LOG(%d).%s = %s;", store.word, rep.Word(), w.stored(store.value, rep))
		if store.next != label-1 {
			jump(store.next)
		}
	}
	if isTarget[endOfLog] {
		fmt.Fprintf(&w.body, "log_%d:\n", endOfLog)
	}

	hasRecord := len(x.stubs.items) > 0
	if hasRecord {
		w.declared = append(w.declared, "int32_t recipe")
		offset := "recipe" + plus(base)
		if w.isStable {
			offset = "aot_numbers[recipe]"
		}
		w.printf("AOT_LOG(0).small = %s;\n  S->exiting = 1;", offset)
	}
	if x.unwinds {
		w.body.WriteString("unwind:\n")
	}
	if hasRecord || x.unwinds {
		w.returnAnything()
	}
}

func plus(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(" + ", n)
}

// followStack mends the pointers into the VM's stack.
func (w *function) followStack() {
	w.printf("sp = mrbaot_moved(S, sp);")
	for _, p := range w.f.Params {
		if w.goesByAddress(p.Storage()) && p.Root == 0 && w.uses[p] > 0 {
			w.printf("%[1]s = mrbaot_moved(S, %[1]s);", w.variable(p))
		}
	}
}

// returnAnything ends a function that has exited. Its caller does not look at the result.
func (w *function) returnAnything() {
	switch w.returned(w.f) {
	case guards.None:
		w.printf("return;")
	case guards.Boxed:
		w.printf("return mrb_nil_value();")
	default:
		w.printf("return 0;")
	}
}
