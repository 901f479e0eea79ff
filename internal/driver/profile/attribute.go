package profile

import (
	"context"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// attributor turns what the sampler saw into Samples.
type attributor struct {
	image  *image
	ruby   *rubyIndex
	lines  *nativeLines
	frames map[uint64][]Frame // what nativeFrames has found
}

func newAttributor(ctx context.Context, session *pipeline.Session, executable string, manifests []report.Manifest) (*attributor, error) {
	file, err := elf.Open(executable)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a := &attributor{ruby: &rubyIndex{}, lines: &nativeLines{}, frames: map[uint64][]Frame{}}
	if len(manifests) > 0 {
		model, err := session.Compiler.Model(ctx)
		if err != nil {
			return nil, err
		}
		a.ruby = newRubyIndex(&session.Build, model, manifests)
	}
	// Without DWARF, native code is still known by its function.
	if data, err := file.DWARF(); err == nil && len(manifests) > 0 {
		if a.lines, err = readNativeLines(data, a.ruby); err != nil {
			return nil, fmt.Errorf("%s: %w", executable, err)
		}
	}
	if a.image, err = readImage(file, executable); err != nil {
		return nil, err
	}
	if session.Tree.Target.Board != nil {
		a.image.calls, err = readThumbCalls(file, a.image)
	}
	return a, err
}

// attribute gives one Sample for all that are alike.
func (a *attributor) attribute(recorded recording, period int64) (samples []Sample) {
	slide := recorded.anchor - a.image.anchor
	index := map[string]int{}
	for _, raw := range recorded.samples {
		for i := range raw.addresses {
			raw.addresses[i] -= slide
		}
		for i := range raw.frames {
			raw.frames[i].function -= slide
		}
		if a.image.calls != nil {
			raw.addresses = a.image.calls.sift(raw.addresses)
		}
		sample := a.sampleOf(raw)
		key := fmt.Sprint(sample)
		if _, seen := index[key]; !seen {
			index[key], samples = len(samples), append(samples, sample)
		}
		samples[index[key]].Count++
		samples[index[key]].Cost += raw.periods * period
	}
	return samples
}

func (a *attributor) sampleOf(raw rawSample) Sample {
	runner, callees := a.splitAtRunner(raw.addresses)
	frames := slices.DeleteFunc(raw.frames, a.isRuntimes)
	isInNativeFrame := len(frames) > 0 && frames[0].isC && !a.isCMethod(frames[0])

	sample := Sample{Kind: Interpreter}
	switch {
	case len(frames) > 0 && a.isCMethod(frames[0]) && runner != nativeCode && hasEnteredMethod(callees):
		sample.Kind, sample.CMethod = CMethods, frames[0].Method
	case (runner == nativeCode || runner == nativeHelper) && len(callees) > 0 && a.ruby.cMethods[callees[0].name] != "":
		sample.Kind, sample.CMethod = CMethods, a.ruby.cMethods[callees[0].name] // a core method needs no frame of its own
	case runner == nativeCode, runner == nativeHelper, runner != vmLoop && isInNativeFrame:
		sample.Kind = Native
	}
	for _, frame := range frames {
		// A C method stays in the stack where Ruby runs above it.
		if len(sample.Stack) > 0 || !a.isCMethod(frame) {
			sample.Stack = append(sample.Stack, frame.Frame)
		}
	}
	a.ruby.correctClasses(sample.Stack)
	if sample.Kind != Interpreter {
		sample.Stack = overlay(sample.Stack, a.nativeStack(raw.addresses))
	}
	if slices.ContainsFunc(callees, func(f *function) bool { return f.role == collector }) {
		sample.Kind = GC
	}
	return sample
}

// splitAtRunner finds the innermost function that runs Ruby, and those that it has called, the outermost first.
// The runner is library if the stack does not reach one.
func (a *attributor) splitAtRunner(addresses []uint64) (runner role, callees []*function) {
	for _, address := range addresses {
		f := a.image.functionAt(address)
		if f.role == vmLoop || f.role == nativeCode || f.role == nativeHelper {
			runner = f.role
			break
		}
		callees = append(callees, f)
	}
	slices.Reverse(callees)
	return runner, callees
}

// hasEnteredMethod tells a C method's own work from the interpreter's, which pushes and pops the method's frame.
func hasEnteredMethod(callees []*function) bool {
	first := slices.IndexFunc(callees, func(f *function) bool { return f.role != vmPart })
	return first >= 0 && callees[first].role != vmHelper
}

// isRuntimes reports whether a frame is one that no backtrace would show, such as that of a hook.
func (a *attributor) isRuntimes(frame vmFrame) bool {
	isHook := a.image.functionAt(frame.function).role == nativeHelper && !a.ruby.compiled[frame.Method]
	return frame.isC && (frame.Method == "" || isHook)
}

// isCMethod tells a method that is written in C from a compiled one, which looks the same to the VM.
func (a *attributor) isCMethod(frame vmFrame) bool {
	return frame.isC && !a.ruby.compiled[frame.Method] && a.image.functionAt(frame.function).role != nativeCode
}

// nativeStack gives the frames of the native code that has run since the interpreter last did.
func (a *attributor) nativeStack(addresses []uint64) (stack []Frame) {
	for _, address := range addresses {
		f := a.image.functionAt(address)
		if f.role == vmLoop {
			break
		}
		if f.role == nativeCode {
			stack = append(stack, a.nativeFrames(f, address)...)
		}
	}
	// A method's entry calls its body.
	return slices.CompactFunc(stack, func(a, b Frame) bool { return a.Method == b.Method })
}

func (a *attributor) nativeFrames(f *function, address uint64) []Frame {
	frames, isKnown := a.frames[address]
	if !isKnown {
		frames = a.lines.at(address)
		if definition, ok := a.ruby.functions[f.name]; ok && len(frames) == 0 {
			frames = []Frame{definition}
		}
		a.frames[address] = frames
	}
	return frames
}

// overlay puts native frames in place of the VM's frames that they stand for: from that of the method which was entered.
func overlay(inVM, native []Frame) []Frame {
	if len(native) == 0 {
		return inVM
	}
	entered := native[len(native)-1].Method
	at := slices.IndexFunc(inVM, func(frame Frame) bool { return frame.Method == entered })
	return slices.Concat(native, inVM[at+1:])
}
