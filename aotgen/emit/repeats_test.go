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
	want := slices.Concat([]byte("other"), leb128(doAgain, len("headbody"), len("aabbcc")), []byte("yx"))
	if got := second[len(first):]; !slices.Equal(got, want) {
		t.Errorf("the second recipe is %q, want %q", got, want)
	}
}
