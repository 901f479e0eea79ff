package emit

import (
	"slices"
	"testing"
)

func TestALongRunOfCommandsIsWrittenOnce(t *testing.T) {
	r := repeats{}
	first := r.appendTo([]byte("head"), []string{"body", "aa", "bb", "cc", "x"})
	second := r.appendTo(slices.Clone(first), []string{"other", "aa", "bb", "cc", "y", "x"})

	if want := "headbodyaabbccx"; string(first) != want {
		t.Errorf("the first recipe is %q, want %q", first, want)
	}
	const distance = len("aabbccx") + len("other") + 1 // from the byte after doAgain
	want := slices.Concat([]byte("other"), leb128(doAgain+len("aabbcc"), distance), []byte("yx"))
	if got := second[len(first):]; !slices.Equal(got, want) {
		t.Errorf("the second recipe is %q, want %q", got, want)
	}
}
