package conformance

import (
	"context"
	"errors"
	"slices"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// forcedExits lists how often guards are made to fail, so that frames are rebuilt at many places.
var forcedExits = []int{1, 2, 3, 7}

func (r *run) checkEntering(ctx context.Context) error {
	i := slices.IndexFunc(r.suite.programs, func(p protocolProgram) bool { return p.name == firstProgram })
	return r.checkPrograms(ctx, r.suite.programs[i:i+1])
}

func (r *run) checkProtocol(ctx context.Context) error {
	if err := r.checkPrograms(ctx, r.suite.programs); err != nil {
		return err
	}
	if r.report.Follows(guards.Protocol) {
		r.report.Checked = append(r.report.Checked, guards.Protocol)
	}
	return nil
}

func (r *run) checkPrograms(ctx context.Context, programs []protocolProgram) error {
	native, err := r.build(ctx, func(m *program.Method) bool {
		return slices.ContainsFunc(programs, func(p protocolProgram) bool { return p.file() == m.File })
	}, true)
	if failure, isRefused := errors.AsType[*BuildFailure](err); isRefused {
		r.turnOff(guards.Protocol, "native code does not build: "+failure.Complaint)
		return nil
	}
	if err != nil {
		return err
	}
	for _, p := range programs {
		why, err := r.checkProgram(ctx, p, native)
		if why != "" {
			r.turnOff(guards.Protocol, why)
		}
		if why != "" || err != nil {
			return err
		}
	}
	return nil
}

func (r *run) checkProgram(ctx context.Context, p protocolProgram, native Executable) (why string, err error) {
	variants := []Executable{native}
	for _, n := range forcedExits {
		variants = append(variants, native.with(r.machine.ForcingExits(n)))
	}
	for _, variant := range variants {
		if why, err = r.compare(ctx, p.trial(), variant); why != "" || err != nil {
			return why, err
		}
	}
	progress, err := r.machine.Progress()
	switch {
	case slices.ContainsFunc(r.methods, func(m *program.Method) bool { return m.File == p.file() && progress[m.FullName()] >= Entered }):
	case p.name == firstProgram:
		return "no native code ran, as happens when the runtime's self-test fails", err
	default:
		r.report.Idle = append(r.report.Idle, p.trial().about)
	}
	return "", err
}
