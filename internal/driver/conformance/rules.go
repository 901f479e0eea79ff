package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// verdict is what a probe has shown.
type verdict struct {
	why    string // how it failed, if it did
	agreed bool   // it ran as native code, and did what its bytecode does
}

func (r *run) checkRules(ctx context.Context) error {
	probes := slices.DeleteFunc(slices.Clone(r.suite.probes), func(p *probe) bool { return r.rules[p] == "" })
	var err error
	if r.wanted, err = r.bytecode.digests(ctx, trialsOf(probes)); err != nil {
		return err
	}
	verdicts := map[*probe]verdict{}
	for pending := probes; len(pending) > 0; pending = r.blame(pending, verdicts) {
		if err := r.judge(ctx, pending, verdicts); err != nil {
			return err
		}
	}

	hasEvidence := map[guards.Rule]bool{}
	for _, p := range probes {
		hasEvidence[r.rules[p]] = hasEvidence[r.rules[p]] || verdicts[p].agreed
	}
	for _, rule := range slices.Sorted(maps.Keys(hasEvidence)) {
		if !hasEvidence[rule] {
			r.turnOff(rule, "it could not be checked, since none of its probes ran as native code")
		}
		if r.report.Follows(rule) {
			r.report.Checked = append(r.report.Checked, rule)
		}
	}
	for _, p := range probes {
		if p.isRow && !verdicts[p].agreed && r.report.Follows(r.rules[p]) {
			r.report.Idle = append(r.report.Idle, fmt.Sprintf("%s: %s", r.rules[p], strings.TrimSpace(p.signature())))
		}
	}
	return nil
}

// blame turns off the rules of the earliest stage that has failed. It gives the probes of later
// stages, which need another try: that changes their native code, whether or not they had failed.
func (r *run) blame(probes []*probe, verdicts map[*probe]verdict) []*probe {
	earliest := combining
	for _, p := range probes {
		if verdicts[p].why != "" {
			earliest = min(earliest, p.stage)
		}
	}
	for _, p := range probes {
		if p.stage == earliest && verdicts[p].why != "" {
			r.turnOff(r.rules[p], verdicts[p].why)
		}
	}
	return slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.stage <= earliest || !r.report.Follows(r.rules[p]) })
}

// mostFailedBuilds bounds the search for the probes whose C does not compile.
const mostFailedBuilds = 64

// judge builds the probes together, or by halves if that fails, and gives each its verdict.
func (r *run) judge(ctx context.Context, probes []*probe, verdicts map[*probe]verdict) error {
	native, err := r.build(ctx, func(m *program.Method) bool {
		return m.File == classesFile || slices.ContainsFunc(probes, func(p *probe) bool { return p.id == m.Name })
	}, false)
	failure, isRefused := errors.AsType[*BuildFailure](err)
	if !isRefused {
		if err != nil {
			return err
		}
		return r.tryProbes(ctx, probes, native, verdicts)
	}
	r.failedBuilds++
	if len(probes) == 1 || r.failedBuilds > mostFailedBuilds {
		for _, p := range probes {
			verdicts[p] = verdict{why: "it could not be checked, since its native code does not build: " + failure.Complaint}
		}
		return nil
	}
	half := len(probes) / 2
	return errors.Join(r.judge(ctx, probes[:half], verdicts), r.judge(ctx, probes[half:], verdicts))
}

func (r *run) tryProbes(ctx context.Context, probes []*probe, native Executable, verdicts map[*probe]verdict) error {
	got, err := native.digests(ctx, trialsOf(probes))
	if err != nil {
		return err
	}
	failures := map[*probe]string{}
	for _, p := range probes {
		for _, t := range p.trials() {
			agrees := got[t.name] != "" && got[t.name] == r.wanted[t.name]
			if agrees || failures[p] != "" {
				continue
			}
			// It may have suffered from an earlier trial in its process, so only a second run counts against it.
			if failures[p], err = r.compare(ctx, t, native); err != nil {
				return err
			}
		}
	}
	progress, err := r.machine.Progress()
	for _, p := range probes {
		// Turning another rule off may keep a probe from running natively, but what it has shown stands.
		hadAgreed := verdicts[p].agreed
		verdicts[p] = verdict{why: failures[p], agreed: failures[p] == "" && (hadAgreed || progress[p.fullName()] == Completed)}
	}
	return err
}

func trialsOf(probes []*probe) (all []trial) {
	for _, p := range probes {
		all = append(all, p.trials()...)
	}
	return all
}
