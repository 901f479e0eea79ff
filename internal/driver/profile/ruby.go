package profile

import (
	"maps"
	"path"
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

// place has only the base name of its file, as a comment in C spells it.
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
	for _, in := range body.Insns {
		if in.Line != last {
			at := place{ctext.InComment(path.Base(in.File)), in.Line}
			r.lines[at], last = append(r.lines[at], Frame{name, paths[in.File], in.Line}), in.Line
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
func (r *rubyIndex) find(file string, line int, preferred string) (found Frame, ok bool) {
	for _, frame := range slices.Backward(r.lines[place{path.Base(file), line}]) {
		isInFile := strings.HasSuffix("/"+ctext.InComment(frame.File), "/"+strings.TrimPrefix(file, "/"))
		if isInFile && (!ok || frame.Method == preferred) {
			found, ok = frame, true
		}
	}
	return found, ok
}

// named corrects a VM frame's class by its line. The VM knows only the lexical class of a frame that stands in for native code.
func (r *rubyIndex) named(frame Frame) Frame {
	bare := func(method string) string { return method[strings.LastIndexAny(method, "#.")+1:] }
	if found, ok := r.find(ctext.InComment(frame.File), frame.Line, frame.Method); ok && bare(found.Method) == bare(frame.Method) {
		frame.Method = found.Method
	}
	return frame
}
