package aotgen_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestDroppedObjectsAreNotKept(t *testing.T) {
	heap, err := os.ReadFile(testvm.Testdata("dropped_objects", "one_large_block.c"))
	check(t, err)
	script := testvm.Testdata("dropped_objects", "main.rb")
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		session := open(t, tree, testvm.Testdata("dropped_objects", "gem.rb"))
		want, _ := run(t, session, variant(aotgen.Bytecode), script)
		options := variant(aotgen.Widened)
		options.Rewrite = func(c []byte) []byte { return append(c, heap...) }
		got, stats := run(t, session, options, script)

		// The first line shows that the heap is small. PicoRuby's is not, since it has an allocator of its own.
		control, got, _ := strings.Cut(got, "\n")
		_, want, _ = strings.Cut(want, "\n")
		if tree == testvm.Default && control != "two_at_once: NoMemoryError" {
			t.Fatalf("the heap has room for two large blocks: %s", control)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		for _, m := range stats.Methods {
			if !m.Ran() {
				t.Errorf("%s never ran as native code", m.Name)
			}
		}
	})
}
