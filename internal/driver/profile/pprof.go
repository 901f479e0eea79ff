package profile

import (
	"bytes"
	"errors"
	"os"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// The labels of a sample. The GC and a C method are frames too, so that a flame graph shows them.
const (
	kindLabel    = "kind"
	cMethodLabel = "c_method"
)

const bytecodeComment = "variant bytecode"

// leaves gives the frames that lie above a sample's Ruby.
func (s Sample) leaves() (frames []Frame) {
	if s.Kind == GC {
		frames = append(frames, Frame{Method: "(GC)"})
	}
	if s.CMethod != "" {
		frames = append(frames, Frame{Method: s.CMethod})
	}
	return frames
}

// Pprof gives the profile as `go tool pprof` and speedscope read it.
func (p *Profile) Pprof() ([]byte, error) {
	cost := &pprof.ValueType{Type: "cpu", Unit: string(p.Unit)}
	mapping := &pprof.Mapping{ID: 1, File: "ruby", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, cost},
		PeriodType: cost, Period: p.Period, Mapping: []*pprof.Mapping{mapping},
	}
	if p.IsOfBytecode {
		out.Comments = []string{bytecodeComment}
	}
	functions, locations := map[Frame]*pprof.Function{}, map[Frame]*pprof.Location{}
	locate := func(frame Frame) *pprof.Location {
		method := Frame{Method: frame.Method, File: frame.File}
		if functions[method] == nil {
			// Without a system name, pprof does not take <main> for a C++ template to be cut out.
			functions[method] = &pprof.Function{ID: uint64(len(functions) + 1), Name: frame.Method, Filename: frame.File}
			out.Function = append(out.Function, functions[method])
		}
		if locations[frame] == nil {
			line := pprof.Line{Function: functions[method], Line: int64(frame.Line)}
			locations[frame] = &pprof.Location{ID: uint64(len(locations) + 1), Mapping: mapping, Line: []pprof.Line{line}}
			out.Location = append(out.Location, locations[frame])
		}
		return locations[frame]
	}
	for _, s := range p.Samples {
		sample := &pprof.Sample{Value: []int64{s.Count, s.Cost}, Label: map[string][]string{kindLabel: {string(s.Kind)}}}
		if s.CMethod != "" {
			sample.Label[cMethodLabel] = []string{s.CMethod}
		}
		for _, frame := range slices.Concat(s.leaves(), s.Stack) {
			sample.Location = append(sample.Location, locate(frame))
		}
		out.Sample = append(out.Sample, sample)
	}
	var file bytes.Buffer
	err := out.Write(&file)
	return file.Bytes(), err
}

// Read reads a file that Pprof made.
func Read(path string) (*Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, gem.Unreadable(path, err)
	}
	p, err := parse(data)
	if err != nil {
		return nil, &diag.Error{
			ID: "profile_format", At: diag.Position{File: path},
			Cause: "this is not a whole profile of mrbaot's",
			Fix:   "write one with `mrbaot profile SCRIPT -o FILE`",
		}
	}
	return p, nil
}

var errForeign = errors.New("another profiler's file")

func parse(data []byte) (*Profile, error) {
	in, err := pprof.ParseData(data)
	if err != nil {
		return nil, err
	}
	if len(in.SampleType) != 2 {
		return nil, errForeign
	}
	p := &Profile{Unit: Unit(in.SampleType[1].Unit), Period: in.Period, IsOfBytecode: slices.Contains(in.Comments, bytecodeComment)}
	for _, sample := range in.Sample {
		label := func(name string) string { return append(sample.Label[name], "")[0] }
		s := Sample{Kind: Kind(label(kindLabel)), CMethod: label(cMethodLabel), Count: sample.Value[0], Cost: sample.Value[1]}
		if !slices.Contains(Kinds, s.Kind) || len(s.leaves()) > len(sample.Location) {
			return nil, errForeign
		}
		for _, location := range sample.Location[len(s.leaves()):] {
			for _, line := range location.Line {
				s.Stack = append(s.Stack, Frame{line.Function.Name, line.Function.Filename, int(line.Line)})
			}
		}
		p.Samples = append(p.Samples, s)
	}
	return p, nil
}
