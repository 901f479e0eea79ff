// Package infer predicts the classes of the values in a library's bytecode.
//
// It runs the code on sets of classes. Registers follow the control flow; everything else (a parameter, a result,
// an instance variable, an Array's elements) is a cell that only grows, and that wakes the code which read it.
// A value that comes from outside the library is a hole. It flows like a class and notes how it is used, and
// when nothing changes any more, the holes with the best evidence are filled and the flow goes on.
//
// The library's code is its methods, its top level and its class bodies. A script of the program is analysed with it,
// as a caller. splitting.go keeps the users of a container apart, and family.go deals with very many classes.
package infer

import (
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Call is a send whose receiver's class is known.
type Call struct {
	Name     string
	Receiver *sigs.Class
	Method   *program.Method // nil if the program lacks it
}

// Hints are another oracle's word. They stand in for what would be unknown or guessed.
type Hints struct {
	Claims map[sites.Key]types.Claim
	Source types.Source
}

// Result is what inference found.
type Result struct {
	Facts map[sites.Key]types.Fact
	Calls map[sites.Key][]Call
	// DefaultProcs holds the calls of [] whose receiver may be a Hash with a default Proc.
	DefaultProcs map[sites.Key]bool
	// Findings has the same knowledge by method, with the types of elements.
	Findings sigs.Findings
	// Steps measures the work: each run of a block, and each round over the holes and unfed cells.
	Steps int
}

type analysis struct {
	env   *sigs.Env
	lib   *program.Library
	hints Hints
	// isAnalysed holds the libraries whose code is followed. Any other is known by its signatures.
	isAnalysed map[*program.Library]bool
	splits     *splits

	scopes    []*scope
	methods   map[*rite.Irep]*scope // the one that callers share
	copies    map[copyKey]*scope
	makers    map[*sigs.Class]*callers
	families  map[*sigs.Class]*atom
	relays    map[relayKey]*relay
	variables map[member]*cell
	helpers   map[part]*cell
	made      map[part]*atom
	instances map[*sigs.Class]*atom
	calls     map[sites.Key][]Call
	defaults  defaults
	crowd     *atom
	atoms     int // made so far

	queue   []*block
	current *block
	// Buffers for the state of the current block, and for that on an edge out of it.
	running, leaving state
	linked           map[[2]*atom]bool // while current runs

	unfed        []*cell  // open cells that something reads
	blockless    []*scope // public methods that may get a block from outside
	holes        []*hole  // those still to be filled
	tests        []*pendingTest
	sent         map[string][]*scope // by name: the methods whose code sends it
	handlers     []*program.Method   // those that only a computed send may call
	usesFloats   bool
	abandonments int
	steps        int

	kindClasses  map[types.Kind]*sigs.Class
	targets      map[member]target
	alternatives map[*rbs.Type][]*rbs.Type
	admitted     map[*rbs.Type][]*sigs.Class
	consensus    map[string]value
	names        map[string]methodName
}

// member is a method or variable of a class.
type member struct {
	class *sigs.Class
	name  string
}

// Run infers the types of lib.
func Run(env *sigs.Env, lib *program.Library, hints Hints) *Result {
	first := analyse(env, lib, hints, &splits{})
	found := first.findSplits()
	if found == nil {
		return first.result()
	}
	return first.result().refinedBy(analyse(env, lib, hints, found).result())
}

func analyse(env *sigs.Env, lib *program.Library, hints Hints, apart *splits) *analysis {
	a := &analysis{
		env: env, lib: lib, hints: hints, splits: apart,

		isAnalysed:   map[*program.Library]bool{},
		methods:      map[*rite.Irep]*scope{},
		copies:       map[copyKey]*scope{},
		makers:       map[*sigs.Class]*callers{},
		families:     map[*sigs.Class]*atom{},
		relays:       map[relayKey]*relay{},
		variables:    map[member]*cell{},
		helpers:      map[part]*cell{},
		made:         map[part]*atom{},
		instances:    map[*sigs.Class]*atom{},
		calls:        map[sites.Key][]Call{},
		defaults:     defaults{makers: map[*cell]bool{}, procs: map[*rite.Irep]bool{}, readers: map[*cell]*call{}},
		linked:       map[[2]*atom]bool{},
		sent:         map[string][]*scope{},
		kindClasses:  map[types.Kind]*sigs.Class{},
		targets:      map[member]target{},
		alternatives: map[*rbs.Type][]*rbs.Type{},
		admitted:     map[*rbs.Type][]*sigs.Class{},
		consensus:    map[string]value{},
		names:        map[string]methodName{},
	}
	for _, kind := range types.Any.Each() {
		a.kindClasses[kind] = env.Class(kind.String())
	}
	a.crowd = a.newCrowd()
	if lib.Code != nil {
		a.enterLibraries()
		a.solve()
	}
	return a
}

// solve makes the safest guess that changes anything, until none does.
// It ends because a cell gets at most one hole, and the cells are finite.
func (a *analysis) solve() {
	for {
		a.propagate()
		a.steps += len(a.holes) + len(a.unfed)
		changed := a.gatherCrowd() || a.admitOutsideBlocks() || a.digUnfed(unreachable) || a.fill(certain) || a.fill(likely) ||
			a.digUnfed(unwritten) || a.fill(plausible) || a.fill(possible) ||
			a.digUnfed(written) || a.admitTested() || a.abandonHoles()
		if !changed {
			return
		}
	}
}

func (a *analysis) propagate() {
	for len(a.queue) > 0 {
		a.current, a.queue = a.queue[0], a.queue[1:]
		a.current.queued = false
		clear(a.linked)
		a.steps++
		a.run(a.current)
	}
	a.current = nil
}

func (a *analysis) wake(b *block) {
	if !b.queued {
		b.queued = true
		a.queue = append(a.queue, b)
	}
}
