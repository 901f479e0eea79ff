package conformance_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/conformance"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// This is the twin test of every primitive, intrinsic and opcode, with the C optimised as it ships.
//
// MRBAOT_TEST_METHODS may hold a regular expression that chooses among rules such as "String#tr" and "OP_ADD".
// MRBAOT_TEST_DEFINES may list C macros for the VM, such as MRB_UTF8_STRING.
func TestNativeCodeDoesWhatTheVMDoes(t *testing.T) {
	wanted := regexp.MustCompile(os.Getenv("MRBAOT_TEST_METHODS"))
	// The chosen rule may be one that only some of the trees have, such as a new opcode's.
	hasCheckedRule := false
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		options := tree.Options()
		options.Defines = strings.Fields(os.Getenv("MRBAOT_TEST_DEFINES"))
		examined, err := pipeline.Examine(t.Context(), options, func(rule guards.Rule) bool { return wanted.MatchString(string(rule)) })
		if err != nil {
			t.Fatal(err)
		}
		known, isKnown := conformance.Known(examined.Fingerprint)
		if !isKnown && tree == testvm.Default {
			t.Error("the default tree is not a known one; mage learn records it")
		}
		for _, breach := range examined.Off {
			if known.Follows(breach.Rule) {
				t.Errorf("%s is off: %s", breach.Rule, breach.Why)
			}
		}
		for _, breach := range known.Off {
			if slices.Contains(examined.Checked, breach.Rule) {
				t.Errorf("%s holds, but is recorded as off; run mage learn", breach.Rule)
			}
		}
		for _, probe := range examined.Idle {
			t.Errorf("this never ran as native code: %s", probe)
		}
		// Other settings can hide a trait, which then does not matter.
		hasOwnSettings := len(options.Defines) > 0 || tree.Config != ""
		if diff := cmp.Diff(known.Behaviour, examined.Behaviour); isKnown && !hasOwnSettings && diff != "" {
			t.Errorf("the traits are not as recorded; run mage learn:\n%s", diff)
		}
		// The rule about frames is checked whatever is chosen.
		hasRule := len(examined.Checked) > 1
		if !hasRule && wanted.String() == "" {
			t.Errorf("only these rules were checked: %v", examined.Checked)
		}
		hasCheckedRule = hasCheckedRule || hasRule
	})
	if !hasCheckedRule && !t.Failed() {
		t.Errorf("no tree has a rule that matches MRBAOT_TEST_METHODS=%s", wanted)
	}
}

func TestAKnownTreeNeedsNoRun(t *testing.T) {
	var messages strings.Builder
	options := testvm.Default.Options()
	options.Messages = &messages
	session, err := pipeline.Open(t.Context(), "", options, false)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(messages.String(), "rules") {
		t.Errorf("the build said: %s", &messages)
	}
	want := guards.Layout{KnownFrames: true, HasGCThreshold: true, HasMajorThreshold: true, HasFreeLists: true}
	if vm := session.Compiler.VM; vm.Layout != want || !vm.CopiesKeywords {
		t.Errorf("got %+v and %+v", vm.Layout, vm.Behaviour)
	}
}
