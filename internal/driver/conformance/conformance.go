// Package conformance finds out which of the rules that native code repeats hold on a VM.
//
// A run builds one gem of probes as bytecode and as native code, and compares the two on the VM itself.
// The trees that have been through a run here are [Known] by the fingerprint of their sources.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// Machine is a VM that this computer can run, with the suite's gem in it.
type Machine interface {
	// Model gives the program, and the gem's library in it.
	Model(ctx context.Context) (*program.Program, *program.Library, error)
	// Bytecode builds the suite as the tree itself would.
	Bytecode(ctx context.Context) (Executable, error)
	// Native builds the suite with native code. If that code does not compile, the error is a BuildFailure.
	Native(ctx context.Context, request Request) (Executable, error)
	// Progress says, by name, how far each method has got as native code since the last call.
	Progress() (map[string]Progress, error)
	// ForcingExits gives the environment variable with which every n-th guard fails.
	ForcingExits(n int) string
}

// Progress is how far a method has got as native code.
type Progress int

// The degrees of Progress.
const (
	NeverEntered Progress = iota
	Entered
	Completed // in some run, it needed no call by the VM
)

// Request says how to build the suite with native code.
type Request struct {
	Findings   guards.Findings // so far
	Exclude    []string        // the methods that stay bytecode
	ForceExits bool
}

// BuildFailure is the complaint of a compiler or a linker. It is evidence about the tree, which a missing tool is not.
type BuildFailure struct{ Complaint string }

func (b *BuildFailure) Error() string { return b.Complaint }

// Options says what a run is to try.
type Options struct {
	Settings guards.Settings
	// Literals are more Integers to try, from Sources.
	Literals []string
	// Only limits the run to some rules, if it is set.
	Only func(guards.Rule) bool
}

// Report is the result of a run.
type Report struct {
	guards.Findings
	// Checked lists the rules that hold.
	Checked []guards.Rule
	// Idle lists the rows of the primitive table and the protocol's programs that never ran as native code,
	// though their rule has other evidence.
	Idle []string
}

// run is the state of a conformance run.
type run struct {
	machine  Machine
	suite    suite
	rules    map[*probe]guards.Rule
	methods  []*program.Method // of the gem
	bytecode Executable
	// wanted holds the bytecode's digest of each trial that it finished.
	wanted       map[string]string
	failedBuilds int
	report       Report
}

// Run writes the suite as a gem into dir, has open build a VM with it, and examines that VM.
// The error is for a run that could not be made. What the VM does wrong is in the report.
func Run(ctx context.Context, dir string, options Options, open func() (Machine, error)) (Report, error) {
	r := &run{suite: suite{
		probes: allProbes(options.Settings), programs: protocolPrograms(), settings: options.Settings, literals: options.Literals,
	}}
	if err := r.suite.write(dir); err != nil {
		return Report{}, err
	}
	var err error
	if r.machine, err = open(); err != nil {
		return Report{}, err
	}
	if err := r.nameRules(ctx, options.Only); err != nil {
		return Report{}, err
	}
	if r.bytecode, err = r.machine.Bytecode(ctx); err != nil {
		return Report{}, err
	}
	// Without the protocol every probe would fail, so the simplest of its programs goes first.
	for _, step := range []func(context.Context) error{r.readTraits, r.checkEntering, r.checkRules, r.checkProtocol} {
		err := step(ctx)
		if errors.Is(err, errHangs) {
			r.turnOff(guards.Protocol, errHangs.Error())
			err = nil
		}
		if err != nil || !r.report.Follows(guards.Protocol) {
			return r.report, err
		}
	}
	return r.report, nil
}

// nameRules finds the rule of each probe. Those about something that this VM lacks, or writes in Ruby, get none.
func (r *run) nameRules(ctx context.Context, only func(guards.Rule) bool) error {
	model, library, err := r.machine.Model(ctx)
	if err != nil {
		return err
	}
	r.methods, r.rules = model.Defined(library), map[*probe]guards.Rule{}
	probes := model.Class("Probes").Singleton()
	for _, p := range r.suite.probes {
		rule, exists := p.subject.rule(model, probes.Lookup(p.id).Body)
		if exists && (only == nil || only(rule)) {
			r.rules[p] = rule
		}
	}
	return nil
}

func (r *run) turnOff(rule guards.Rule, why string) {
	if r.report.Follows(rule) {
		r.report.Off = append(r.report.Off, guards.Breach{Rule: rule, Why: why})
	}
}

func (r *run) readTraits(ctx context.Context) error {
	traits := reflect.ValueOf(&r.report.Behaviour).Elem()
	for i, t := range traitTrials() {
		result, err := r.bytecode.runVerbosely(ctx, t)
		if err != nil {
			return err
		}
		if !finishedLine.MatchString(result.output) {
			r.turnOff(guards.Protocol, fmt.Sprintf("the VM fails in the probe for %s (%s)", t.name, result.fault))
			return nil
		}
		traits.Field(i).SetBool(strings.HasPrefix(result.output, "true"))
	}
	return nil
}

// build makes native code of the chosen methods, on the findings so far.
func (r *run) build(ctx context.Context, isChosen func(*program.Method) bool, forceExits bool) (Executable, error) {
	request := Request{Findings: r.report.Findings, ForceExits: forceExits}
	for _, m := range r.methods {
		if !isChosen(m) {
			request.Exclude = append(request.Exclude, m.FullName())
		}
	}
	return r.machine.Native(ctx, request)
}

// compare runs one trial in both variants, each in a process of its own, and says how they differ.
func (r *run) compare(ctx context.Context, t trial, native Executable) (string, error) {
	want, err := r.bytecode.runVerbosely(ctx, t)
	if err != nil {
		return "", err
	}
	got, err := native.runVerbosely(ctx, t)
	return difference(t, want, got), err
}
