package guards

import (
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Layout holds the traits that only the target's C compiler can tell.
type Layout struct {
	KnownFrames                        bool // mrb_callinfo has the fields that the runtime writes
	FramesHoldBlocks                   bool // it has blk too
	BinaryStrings                      bool // a String may be marked as bytes
	LimitsArrays, LimitsStrings        bool // one that grows too long raises ArgumentError
	CountsGCDebt, HasGCThreshold       bool // how the GC decides when to run
	HasOldThreshold, HasMajorThreshold bool // the two names of the count at which it collects old objects too
	HasFreeLists                       bool // mrb_gc has the fields with which native code could allocate
	HasLargeShapes                     bool // an object with many variables still has a shape
}

// Question is C that the target's compiler accepts only if something is so.
type Question struct {
	Text string
	// Preprocess is set if it must only be preprocessed. It may then include a file of the VM's src folder.
	Preprocess bool
}

// ReadLayout puts questions to the target's compiler, all at once.
func ReadLayout(accepts func(Question) (bool, error)) (Layout, error) {
	var layout Layout
	var arraysAreFree, stringsAreFree bool
	questions := map[*bool]Question{
		&layout.KnownFrames:       hasFields("mrb_callinfo", "n", "nk", "cci", "stack", "pc"),
		&layout.FramesHoldBlocks:  hasFields("mrb_callinfo", "blk"),
		&layout.CountsGCDebt:      hasFields("mrb_gc", "gc_debt"),
		&layout.HasGCThreshold:    hasFields("mrb_gc", "threshold"),
		&layout.HasOldThreshold:   hasFields("mrb_gc", "oldgen_threshold"),
		&layout.HasMajorThreshold: hasFields("mrb_gc", "majorgc_old_threshold"),
		&layout.HasFreeLists:      hasFields("mrb_gc", "free_heaps", "live", "current_white_part", "arena_idx"),
		&layout.BinaryStrings:     holdsAfter("string.c", "defined(RSTR_BINARY_P)"),
		&layout.HasLargeShapes:    holdsAfter("variable.c", fmt.Sprintf("MRB_SHAPE_MAX_IVS > %d", smallShape)),
		// These are asked the other way round, so that a file which cannot be read counts as a limit.
		&arraysAreFree:  holdsAfter("array.c", "MRB_ARY_LENGTH_MAX == 0"),
		&stringsAreFree: holdsAfter("string.c", "MRB_STR_LENGTH_MAX == 0"),
	}
	var group errgroup.Group
	for answer, question := range questions {
		group.Go(func() (err error) {
			*answer, err = accepts(question)
			return err
		})
	}
	err := group.Wait()
	layout.LimitsArrays, layout.LimitsStrings = !arraysAreFree, !stringsAreFree
	return layout, err
}

// hasFields asks whether a struct has all of these fields. mrbaot_vm.h says why kw is renamed.
func hasFields(structure string, fields ...string) Question {
	const text = "#define kw nk\n#include <mruby.h>\nint has(%s *s) { return s->%s; }\n"
	return Question{Text: fmt.Sprintf(text, structure, strings.Join(fields, " && s->")+" && 1")}
}

// holdsAfter asks about a file's macros. mruby's own build scans files in this way before it has made their table of symbols.
func holdsAfter(file, condition string) Question {
	return Question{
		Text:       fmt.Sprintf("#define MRB_PRESYM_SCANNING\n#include <%s>\n#if !(%s)\n#error no\n#endif\n", file, condition),
		Preprocess: true,
	}
}
