package lift

// A light C method never looks below its own frame, so its callers need no registers while it runs. The model says
// which of a gem's functions may look. Of the core, these lists say which methods. The runtime also knows the
// readers of frames by their functions, under any name.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// frameClasses are the core's classes whose methods work on frames, envs or the whole heap.
var frameClasses = []string{"Fiber", "Task", "Proc", "Binding", "Method", "UnboundMethod", "ObjectSpace", "GC", "Continuation"}

// plainFrameNames are the methods of those classes that only read or copy their receiver.
var plainFrameNames = []string{"arity", "lambda?", "parameters", "name", "owner", "receiver", "bind", "unbind", "alive?"}

// frameNames are the core's other methods that read or replace their caller's frame.
var frameNames = slices.Concat(reflectiveNames, sendingNames, []string{
	"instance_exec", "block_given?", "iterator?", "__method__", "__callee__", "lambda", "caller", "catch", "throw",
	"raise", "fail", "method_missing", "fork", "exit", "exit!", "abort", "define_singleton_method",
	"__inspect_recursive?", "__method_recursive?",
})

// plainModuleNames are the methods of Module and Class that do not depend on the scope that they are called from.
var plainModuleNames = []string{
	"new", "allocate", "name", "to_s", "inspect", "===", "<", "<=", ">", ">=", "<=>", "superclass", "ancestors",
	"const_get", "const_defined?", "include?", "instance_methods", "method_defined?",
	"class_variable_get", "class_variable_set", "class_variable_defined?", "instance_method",
}

func (s *session) isLight(m *program.Method) bool {
	switch {
	case oracle.IsWait(m):
		return false
	case s.coreOriginal(m) != nil:
		return s.isLight(s.coreOriginal(m))
	case !m.Library.Bundled:
		return !m.ReadsFrames
	case m.Owner.Attached == nil && (m.Owner.Name == "Module" || m.Owner.Name == "Class"):
		return slices.Contains(plainModuleNames, m.Name)
	case m.Owner.Name == "Module" || m.Owner.Name == "Class":
		return false
	case slices.Contains(frameClasses, m.Owner.Name):
		return m.Owner.Attached == nil && slices.Contains(plainFrameNames, m.Original)
	}
	return !slices.Contains(frameNames, m.Name) && !slices.Contains(frameNames, m.Original)
}

// coreOriginal gives the core's C method of which m is a library's alias, or nil.
func (s *session) coreOriginal(m *program.Method) *program.Method {
	if m.Library.Bundled || m.Name == m.Original {
		return nil
	}
	for _, original := range s.Program.Definers(m.Original) {
		if original.Library.Bundled && original.Kind == program.CFunction && original.Function == m.Function && m.Owner.IsA(original.Owner) {
			return original
		}
	}
	return nil
}
