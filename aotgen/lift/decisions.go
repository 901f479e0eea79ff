package lift

// A walk cannot take back code that it has built. When it finds that it has been too hopeful, it decides
// what the next walk must do differently, and runs on to find whatever else it can. This file is the only
// place that asks for another walk. A decision is only undone when the first block of a library gets native code.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// verdict is a kind of decision.
type verdict uint8

const (
	doNotInline      verdict = iota // the call at a site
	doNotUnroll                     // the loop of the core method at a site
	doNotResume                     // at a place
	doNotDetour                     // the jump at a place is the VM's
	doNotHoist                      // a variable out of the loop at a place
	hasHoisted                      // the loop at a place has had its variables added
	hasHoistedGuards                // and its guards
	loopIsOpen                      // the VM runs a part of some rounds of the loop at a place
	keepAllLocals                   // of a body, since other code can reach them by name
	callsHost                       // a body, whose frame a host program's C may capture
	makeBlockAtOnce                 // the block with a body is real from the start
	leaveCallToVM                   // the callee at a site would always leave native code
	runInVM                         // the instruction at a place would fail a guard on the last path through its frame
	loopCallsOut                    // the loop at a place leaves the shared locals in the frame
	carryLocal                      // round the loop at a place
	carryDirty                      // and do not store it on each round
	renewCheckpoint                 // at a place, since the last one names an object that has been dropped
	spreadSplat                     // the splat at a place has a known number of elements
)

// place names an instruction of an activation from one walk to the next.
type place struct {
	site  string
	index int
}

// decision is a verdict about one thing. The fields that the verdict does not mention are empty.
type decision struct {
	verdict  verdict
	at       place
	body     *rite.Irep
	variable string
	register int
	class    *program.Class
}

func (v verdict) at(p place) decision { return decision{verdict: v, at: p} }

func (v verdict) atSite(site string) decision { return v.at(place{site: site}) }

func (v verdict) ofLocal(loop place, register int) decision {
	return decision{verdict: v, at: loop, register: register}
}

func (v verdict) of(body *rite.Irep) decision { return decision{verdict: v, body: body} }

// decisions is what the walks over one unit have learned.
type decisions struct {
	causes    map[decision]ssa.Site
	templates map[place]*abstract.Template // of loops
	spreads   map[place]int                // the counts of spreadSplat
	locals    map[int]types.Claim          // what each shared local has been given
	// areForSharedFrame says which kind of frame the templates describe.
	areForSharedFrame bool
	// lackLocals says that the templates leave out locals which are no longer dead.
	lackLocals bool
	// lastRestart is why the unit was last walked again.
	lastRestart ssa.Site
}

func newDecisions() decisions {
	return decisions{causes: map[decision]ssa.Site{}, templates: map[place]*abstract.Template{}, spreads: map[place]int{}, locals: map[int]types.Claim{}}
}

func (l *lifter) hasDecided(d decision) bool {
	if l.unit == nil {
		return false
	}
	_, isDecided := l.unit.decisions.causes[d]
	return isDecided || l.holdsEverywhere(d.verdict)
}

// decide records a decision that the current instruction has caused, and asks for another walk.
func (l *lifter) decide(d decision, why string) { l.decideFor(d, l.Site(report.Instruction, why)) }

// decideFor is decide with the cause spelled out.
func (l *lifter) decideFor(d decision, cause ssa.Site) {
	if d.verdict == keepAllLocals {
		l.unit.decisions.lackLocals = true
	}
	l.unit.decisions.causes[d] = cause
	l.restartFor(cause)
}

// decideOnce is decide for what a walk may well find again.
func (l *lifter) decideOnce(d decision, why string) {
	if !l.hasDecided(d) {
		l.decide(d, why)
	}
}

// restart asks for another walk, because something that is kept elsewhere has widened.
func (l *lifter) restart(why string) { l.restartFor(l.Site(report.Instruction, why)) }

func (l *lifter) restartFor(cause ssa.Site) {
	l.unit.decisions.lastRestart = cause
	l.mustRestart = true
}
