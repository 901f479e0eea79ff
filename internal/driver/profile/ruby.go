package profile

import (
	"maps"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// rubyIndex knows a program's Ruby by the names that generated C has for it.
type rubyIndex struct {
	functions map[string]Frame  // the definition that each generated function is of
	compiled  map[string]bool   // the methods that have functions
	cMethods  map[string]string // by the name of their C function
	lines     map[place][]Frame
}

// place names its file as a comment in generated C does, or as the VM does.
type place struct {
	file string
	line int
}

func newRubyIndex(build *target.Build, model *target.Model, manifests []report.Manifest) *rubyIndex {
	r := &rubyIndex{functions: map[string]Frame{}, compiled: map[string]bool{}, cMethods: map[string]string{}, lines: map[place][]Frame{}}
	for _, g := range build.Libraries {
		paths := map[string]string{}
		for _, file := range g.RubyFiles {
			paths[build.SourceName(g, file)] = file
		}
		if code := model.Libraries[g.Name].Code; code != nil {
			code.Walk(func(body *rite.Irep) { r.addLines(model, body, paths) })
		}
		for _, manifest := range manifests {
			if manifest.Gem == g.Name {
				r.addFunctions(manifest, paths)
			}
		}
	}
	for _, class := range model.Program.Classes() {
		r.addCMethods(class)
		r.addCMethods(class.Singleton())
	}
	return r
}

func (r *rubyIndex) addCMethods(class *program.Class) {
	for _, name := range slices.Sorted(maps.Keys(class.Methods)) {
		if method := class.Methods[name]; method.Kind == program.CFunction && r.cMethods[method.Function] == "" {
			r.cMethods[method.Function] = method.FullName()
		}
	}
	delete(r.cMethods, "")
}

func (r *rubyIndex) addLines(model *target.Model, body *rite.Irep, paths map[string]string) {
	method := model.Program.MethodOf(body)
	if method == nil {
		return
	}
	name, last := method.FullName(), 0
	add := func(file string, line int) {
		frame := Frame{name, paths[file], line}
		for _, at := range []place{{ctext.InComment(file), line}, {frame.File, line}} {
			r.lines[at] = append(r.lines[at], frame)
		}
	}
	add(method.File, method.Line)
	for _, in := range body.Insns {
		if in.Line != last {
			add(in.File, in.Line)
			last = in.Line
		}
	}
}

func (r *rubyIndex) addFunctions(manifest report.Manifest, paths map[string]string) {
	for _, method := range manifest.Methods {
		for _, name := range method.C {
			r.functions[name], r.compiled[method.Name] = Frame{method.Name, paths[method.File], method.Line}, true
		}
	}
}

// find gives the method that a line is in. Of several, it takes the preferred one, or else the innermost.
func (r *rubyIndex) find(at place, preferred string) (Frame, bool) {
	frames := r.lines[at]
	if len(frames) == 0 {
		return Frame{}, false
	}
	if i := slices.IndexFunc(frames, func(frame Frame) bool { return frame.Method == preferred }); i >= 0 {
		return frames[i], true
	}
	return frames[len(frames)-1], true
}

// correctClasses mends the names of frames that stand in for native code, of which the VM knows no class or only the lexical one.
func (r *rubyIndex) correctClasses(stack []Frame) {
	bare := func(frame Frame) string { return frame.Method[strings.LastIndexAny(frame.Method, "#.")+1:] }
	for i, frame := range slices.Backward(stack) {
		found, ok := r.find(place{frame.File, frame.Line}, frame.Method)
		if frame.File == "" && strings.HasPrefix(frame.Method, "Object#") {
			// Without a line, a block goes by its method's frame.
			outer := slices.IndexFunc(stack[i+1:], func(other Frame) bool { return bare(other) == bare(frame) })
			found, ok = stack[i+1+outer], outer >= 0
		}
		if ok && bare(found) == bare(frame) {
			stack[i].Method = found.Method
		}
	}
}
