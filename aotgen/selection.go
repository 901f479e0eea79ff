package aotgen

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
)

// selected drops the methods that Only leaves out.
func (o Options) selected(methods []*program.Method) []*program.Method {
	if o.Only == nil {
		return methods
	}
	return slices.DeleteFunc(slices.Clone(methods), func(m *program.Method) bool { return !o.Only[m] })
}

// avoidOthers keeps native code out of what other libraries want as bytecode, under whichever name it is called.
func avoidOthers(o Options, avoided map[*program.Method]bool) {
	for _, library := range o.Program.Libraries {
		if library == o.Library || (len(o.Avoid) == 0 && !library.KeptOut) {
			continue
		}
		for _, m := range o.Program.Defined(library) {
			if !library.KeptOut && !slices.Contains(o.Avoid, m.FullName()) {
				continue
			}
			avoided[m] = true
			for _, alias := range m.Owner.Methods {
				avoided[alias] = avoided[alias] || alias.Body == m.Body
			}
		}
	}
}

// calledByLoading predicts which methods run while the library loads.
// mruby's own are left out: the runtime cannot test the VM before those have loaded.
func calledByLoading(o Options) map[*program.Method]bool {
	if o.Library.Bundled || o.Library.IsScript {
		return nil
	}
	return o.Program.Reached(o.Library)
}
