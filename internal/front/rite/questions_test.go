package rite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Each snippet is the body of def f(a, b = 1), so a is register 1 and b is register 2.
var questions = []struct {
	name    string
	ask     func(*rite.Irep) bool
	yes, no []string
}{
	{"UsesSelf", (*rite.Irep).UsesSelf, []string{"self", "g", "@x", "@x = a", "a.each { }"}, []string{"a + b", "a.size", "A"}},
	{"ReturnsSelf", (*rite.Irep).ReturnsSelf, []string{"self", "return self if a; b"}, []string{"a", "self.size"}},
	{"NeedsBlock", (*rite.Irep).NeedsBlock, []string{"yield", "block_given?", "super", "a.each { yield }"}, []string{"a", "a.each { b }"}},
	{"HasBlockThatJumps", (*rite.Irep).HasBlockThatJumps, []string{"a.each { break }", "a.each { b.each { return } }"}, []string{"a.each { next }", "return a"}},
	{"HasEnsure", (*rite.Irep).HasEnsure, []string{"begin; g; ensure; h; end"}, []string{"begin; g; rescue; h; end"}},
	{"HasLoop", (*rite.Irep).HasLoop, []string{"g while a", "begin; g; rescue; retry; end"}, []string{"g if a", "a.each { g while b }"}},
	{
		"MakesOnly, of the first block", func(r *rite.Irep) bool { return r.MakesOnly(r.Children[0]) },
		[]string{"-> { }", "a ? -> { } : b.each { }"},
		[]string{"[-> { }, -> { }]", "g(-> { }) while a", "begin; g { }; rescue; h { }; end", "begin; g { }; rescue; retry; end"},
	},
	{
		"IsDoneWithLocals, at the call of g", func(r *rite.Irep) bool { return r.IsDoneWithLocals(callOfG(r)) },
		[]string{"g(a); h", "a ? g(b) : b"}, []string{"g; h(a)", "b = g", "g while a", "begin; g; ensure; h(a); end"},
	},
	{
		"HasAsValue eval", func(r *rite.Irep) bool { return r.HasAsValue("eval") },
		[]string{"g :eval", "a.each { g 'eval' }"}, []string{"eval a", "g :evals"},
	},
	{
		"Aliases eval", func(r *rite.Irep) bool { return r.Aliases("eval") },
		[]string{"a.each { alias run eval }"}, []string{"alias eval run", "eval a"},
	},
	{
		"MayLoop", func(r *rite.Irep) bool { return r.MayLoop(0, len(r.Insns)) },
		[]string{"g while a", "a.each { }"}, []string{"g if a"},
	},
	{
		"IsInLoop, of the call of g", func(r *rite.Irep) bool { return r.IsInLoop(callOfG(r)) },
		[]string{"g while a", "while a; g while b; end"}, []string{"g; h while a", "h while a; g"},
	},
	{
		"IsDoomed, from the call of g", func(r *rite.Irep) bool { return r.IsDoomed(callOfG(r)) },
		[]string{"g; raise 'x'", "g; if a then raise A else raise B end"}, []string{"g; raise 'x' if a", "g; a.each { }; raise 'x'"},
	},
	{
		"RescueAround the call of g", func(r *rite.Irep) bool { _, is := r.RescueAround(&r.Insns[callOfG(r)]); return is },
		[]string{"begin; g; rescue; h; end"}, []string{"begin; h; rescue; g; end", "g"},
	},
	{
		"EnsureAround the call of g", func(r *rite.Irep) bool { _, is := r.EnsureAround(&r.Insns[callOfG(r)]); return is },
		[]string{"begin; g; ensure; h; end"}, []string{"begin; h; ensure; g; end"},
	},
	{
		"PassesBlockFrom the call of g", func(r *rite.Irep) bool { return r.PassesBlockFrom(callOfG(r)) },
		[]string{"g; a.each { }"}, []string{"a.each { }; g"},
	},
	{
		"IsAssignedByBlocks, of a", func(r *rite.Irep) bool { return r.IsAssignedByBlocks(1) },
		[]string{"g { a = 1 }", "g { g { a = 1 } }"}, []string{"a = 1", "g { a }", "g { b = 1 }", "g { |c| g { c = 1 } }"},
	},
	{
		"IsCaptured, of a", func(r *rite.Irep) bool { return r.IsCaptured(1) },
		[]string{"g { a }", "g { g { a = 1 } }"}, []string{"a", "g { b }"},
	},
	{
		"MayAssignFrom the call of g, of a", func(r *rite.Irep) bool { return r.MayAssignFrom(callOfG(r), 1) },
		[]string{"g; a = 1", "while b; a = 1; g; end", "h { a = 1 }; g"}, []string{"a = 1; g", "a = 1; g while b"},
	},
	{
		"FreeVariables of its block are only a", func(r *rite.Irep) bool {
			return slices.Equal(r.Children[0].FreeVariables(), []rite.Upvar{{Level: 0, Register: 1}})
		},
		[]string{"g { a }", "g { a = a }", "g { |c| g { a + c } }"}, []string{"g { }", "g { a + b }", "g { g { b } }"},
	},
	{
		"MayMakeTwice its block", func(r *rite.Irep) bool { return r.MayMakeTwice(r.Children[0]) },
		[]string{"g { } while a"}, []string{"g { }; h while a"},
	},
	{
		"CapturedLength is not 0", func(r *rite.Irep) bool { return r.CapturedLength() > 0 },
		[]string{"g { a }", "g { a.each { @x } }", "g { h }"}, []string{"g { |c| c }", "g { 1 }; @x = a"},
	},
	{
		"PassesComputedName to g", func(r *rite.Irep) bool { return r.PassesComputedName("g") },
		[]string{"g a", "a.each { |c| g c }", "g(*a)"}, []string{"g :a, :b", "g", "h a"},
	},
	{
		"SendsBeforeLoop is 2, from the call of g", func(r *rite.Irep) bool { return r.SendsBeforeLoop(callOfG(r)) == 2 },
		[]string{"h; g; h", "while a; g; h; end; h"}, []string{"h; g", "g; h; h"},
	},
	{
		"ReassignsArgument, of b", func(r *rite.Irep) bool { return r.ReassignsArgument(2) },
		[]string{"b = nil; g", "g { b = nil }"}, []string{"b", "a = nil; g"},
	},
	{
		"Mentions g", func(r *rite.Irep) bool { return r.Mentions("g") },
		[]string{"g", "a.each { a.g }"}, []string{"h"},
	},
}

func callOfG(r *rite.Irep) int {
	for i, in := range r.Insns {
		if in.Sym == "g" {
			return i
		}
	}
	return -1
}

func TestQuestions(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, question := range questions {
			snippets := append(question.yes, question.no...)
			source := "def f(a, b = 1)\n" + strings.Join(snippets, "\nend\ndef f(a, b = 1)\n") + "\nend"
			for i, body := range compile(t, tree, source).Children {
				if got, want := question.ask(body), i < len(question.yes); got != want {
					t.Errorf("%s is %t for %s:\n%s", question.name, got, snippets[i], rite.Disassemble(body))
				}
			}
		}
	})
}
