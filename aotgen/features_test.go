package aotgen_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/internal/base/golden"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// featureSSA gives the function of F#f in testdata/features/NAME.rb. Ways back are left out of all but their own, for brevity.
func featureSSA(t *testing.T, tree testvm.Tree, feature policy.Optimisation, skipped ...string) string {
	t.Helper()
	if feature != policy.WaysBack {
		skipped = append(skipped, string(policy.WaysBack))
	}
	source := filepath.Join("testdata", "features", string(feature)+".rb")
	output := generate(t, tree, source, pipeline.Options{Variant: aotgen.Widened, KeepSSA: true, SkipPasses: skipped})
	for function := range strings.SplitSeq(output.SSA, "\n\n") {
		if strings.HasPrefix(function, "func rb_F__f(") {
			return function + "\n"
		}
	}
	t.Fatalf("%s gives no function for F#f:\n%s", source, output.SSA)
	return ""
}

func TestEachOptimisationHasAGoldenThatNeedsIt(t *testing.T) {
	for _, feature := range policy.Optimisations {
		t.Run(string(feature), func(t *testing.T) {
			t.Parallel()
			got := featureSSA(t, testvm.Default, feature)
			golden.Check(t, filepath.Join("testdata", "features", string(feature)+".ssa"), got)
			// The default VM has Array#initialize in Ruby.
			if feature != policy.Filling && featureSSA(t, testvm.Default, feature, string(feature)) == got {
				t.Error("the SSA is the same without the optimisation")
			}
		})
	}
}

func TestArrayIsFilledNativelyOnEveryVM(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		got := featureSSA(t, tree, policy.Filling)
		if !strings.Contains(got, "lap") {
			t.Errorf("there is no loop in:\n%s", got)
		}
		isInRuby := strings.Contains(got, "Array#initialize @")
		if !isInRuby && featureSSA(t, tree, policy.Filling, string(policy.Filling)) == got {
			t.Error("the SSA is the same without the optimisation")
		}
	})
}

// An optimisation is turned off to find a miscompile, so the code must still be right without it.
func TestCodeIsRightWithoutOptimisations(t *testing.T) {
	for name, skipped := range map[string][]policy.Optimisation{
		"control": {policy.Unrolling, policy.Guesses, policy.Speculation, policy.Checkpoints, policy.Hoisting, policy.Detours, policy.Filling, policy.Detaching, policy.WaysBack},
		"objects": {policy.Fields, policy.Literals, policy.Chars, policy.Views, policy.Arrays, policy.Hashes, policy.Ranges, policy.Instances, policy.OwnedStrings},
		"calls":   {policy.Inlining},
		"lean":    {policy.CallsOut, policy.WaysBack},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := variant(aotgen.Widened)
			for _, optimisation := range skipped {
				options.SkipPasses = append(options.SkipPasses, string(optimisation))
			}
			stats := twin(t, testvm.Default, testvm.Testdata("regressions", "idioms", "gem.rb"), options)
			if !slices.ContainsFunc(stats.Methods, pipeline.MethodStats.Ran) {
				t.Error("no native code ran")
			}
		})
	}
}

func TestBytecodeHasThePCsThatExitsName(t *testing.T) {
	output := generate(t, testvm.Default, "testdata/checksum.rb", pipeline.Options{KeepSSA: true})
	frames := regexp.MustCompile(`(\S+) @(\d+)\[`).FindAllStringSubmatch(output.SSA, -1)
	if !strings.Contains(output.SSA, "Integer#times @") {
		t.Fatalf("no exit names the inlined method:\n%s", output.SSA)
	}
	for _, frame := range frames {
		_, listing, _ := strings.Cut("\n"+output.Bytecode, "\n"+frame[1]+": ")
		listing, _, _ = strings.Cut(listing, "\n\n")
		if !regexp.MustCompile(`(?m)^ +\d+ 0*` + frame[2] + ` `).MatchString(listing) {
			t.Errorf("%s has no pc %s in:\n%s", frame[1], frame[2], output.Bytecode)
		}
	}
}
