package oracle

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/infer"
	"github.com/mrbaot/mrbaot/oracle/sites"
)

// waitingMethods hand control to the scheduler or to another fiber. A build need not have them.
var waitingMethods = []string{
	"Kernel#sleep", "Kernel#sleep_ms", "Kernel#usleep", "Kernel.sleep", "Kernel.sleep_ms", "Kernel.usleep",
	"Sleep.sleep", "Sleep.usleep", "Fiber.yield", "Fiber#transfer", "Task.pass", "Task#join", "Task#suspend",
	"Task::Queue#pop", "Task::Queue#shift", "Task::Queue#deq", "Queue#pop", "Queue#shift", "Queue#deq",
}

// contextClasses run the block that new is given on another stack.
var contextClasses = []string{"Fiber", "Task", "Thread", "Enumerator"}

// Waits finds the methods of lib that reach a wait. Each has a shortest chain of calls to it, as names such as A#b:
// the method itself is left out, and the last is the wait.
func Waits(p *program.Program, lib *program.Library, table *Table) map[*program.Method][]string {
	if table == nil {
		table, _ = Infer(p, lib, Inputs{}) // only a user's signatures can be at fault
	}
	search := &waitSearch{
		table: table, calls: map[*program.Library]map[sites.Key][]infer.Call{table.lib: table.calls},
		callers: map[*rite.Irep][]caller{}, chains: map[*rite.Irep][]string{},
	}
	for _, m := range p.Defined(lib) {
		search.explore(m)
	}
	search.spread()
	waits := map[*program.Method][]string{}
	for _, m := range p.Defined(lib) {
		if chain := search.chains[m.Body]; chain != nil {
			waits[m] = chain
		}
	}
	return waits
}

// waitSearch knows methods by their bodies, which aliases share.
type waitSearch struct {
	table   *Table
	calls   map[*program.Library]map[sites.Key][]infer.Call
	callers map[*rite.Irep][]caller // has an entry for each method explored
	chains  map[*rite.Irep][]string
	found   []*rite.Irep // the keys of chains, shortest first
}

type caller struct {
	body   *rite.Irep
	callee string
}

// explore follows the resolved calls from a method, into other gems too.
func (s *waitSearch) explore(m *program.Method) {
	if _, explored := s.callers[m.Body]; explored {
		return
	}
	s.callers[m.Body] = nil
	if s.calls[m.Library] == nil {
		s.calls[m.Library] = infer.Run(s.table.env, m.Library, infer.Hints{}).Calls
	}
	for _, call := range callsIn(m.Body, s.calls[m.Library]) {
		callee := call.Method
		if wait := s.waitOf(call); wait != "" {
			s.mark(m.Body, []string{wait})
		} else if callee != nil && callee.Body != nil && (!callee.Library.Bundled || callee.Library == s.table.lib) {
			s.explore(callee)
			s.callers[callee.Body] = append(s.callers[callee.Body], caller{m.Body, callee.FullName()})
		}
	}
}

// callsIn lists the resolved calls of a scope, and of those of its blocks that run in the same context.
func callsIn(irep *rite.Irep, resolved map[sites.Key][]infer.Call) (calls []infer.Call) {
	startsContext := func(call infer.Call) bool {
		return call.Name == "new" && call.Receiver.Singleton && slices.Contains(contextClasses, call.Receiver.Name)
	}
	for i := range irep.Insns {
		in := &irep.Insns[i]
		calls = append(calls, resolved[sites.ResultKey(irep, in.PC)]...)
		isClosure := in.Op == rite.Block || in.Op == rite.Lambda
		if isClosure && !slices.ContainsFunc(resolved[sites.ResultKey(irep, in.Next)], startsContext) {
			calls = append(calls, callsIn(irep.Child(in), resolved)...)
		}
	}
	return calls
}

// waitOf names the wait that a call is, if it is one. A class that defines its own sleep does not inherit Kernel's.
func (s *waitSearch) waitOf(call infer.Call) string {
	for _, ancestor := range call.Receiver.Ancestors() {
		if name := ancestor.MemberName(call.Name); slices.Contains(waitingMethods, name) {
			return name
		}
		if m := call.Method; m != nil && m.Owner == ancestor.Model && ancestor.Name != "Object" {
			break
		}
	}
	return ""
}

func (s *waitSearch) mark(body *rite.Irep, chain []string) {
	if s.chains[body] == nil {
		s.chains[body], s.found = chain, append(s.found, body)
	}
}

// spread marks the callers of the methods that wait, breadth first.
func (s *waitSearch) spread() {
	for i := 0; i < len(s.found); i++ {
		body := s.found[i]
		for _, c := range s.callers[body] {
			s.mark(c.body, slices.Concat([]string{c.callee}, s.chains[body]))
		}
	}
}

// IsWait reports whether the method itself hands control to the scheduler or to another fiber.
func IsWait(m *program.Method) bool {
	isAnyObjects := m.Owner.Name == "Object" && slices.Contains(waitingMethods, "Kernel#"+m.Name)
	return isAnyObjects || slices.Contains(waitingMethods, m.FullName())
}
