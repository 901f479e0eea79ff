package emit

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRoundedUp(t *testing.T) {
	var got []int
	for _, n := range []int{0, 1, 2, 3, 4, 5, 7, 9, 13, 100} {
		got = append(got, RoundedUp(n))
	}
	if diff := cmp.Diff([]int{1, 1, 2, 3, 4, 6, 8, 12, 16, 128}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOneMoreNameMovesFewOthers(t *testing.T) {
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprint("name", i))
	}
	itself := func(name string) string { return name }
	before, after := hashed(names[1:], itself), hashed(names, itself)
	moved := 0
	for _, name := range names[1:] {
		if after.items[after.index[name]] != name {
			t.Fatalf("%s has lost its slot", name)
		}
		if before.index[name] != after.index[name] {
			moved++
		}
	}
	if moved > 5 {
		t.Errorf("%d names have moved", moved)
	}
}
