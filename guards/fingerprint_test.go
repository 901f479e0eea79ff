package guards

import (
	"fmt"
	"testing"
)

// The runtime searches from a name's own slot up to the first empty one.
func TestEachNameIsFoundInItsSlots(t *testing.T) {
	names := []string{"a", "[]=", "größe", "with\x00nul"}
	for i := range 300 {
		names = append(names, fmt.Sprint("name_", i))
	}
	slots := NameSlots(names)
	for i, name := range names {
		slot := firstSlot(name, len(slots))
		for slots[slot] != 0 && slots[slot] != i+1 {
			slot = (slot + 1) % len(slots)
		}
		if slots[slot] == 0 {
			t.Errorf("%q is not found", name)
		}
	}
}

func TestNamesThatDifferOnlyInLengthHashApart(t *testing.T) {
	seen := map[uint32]string{}
	for _, name := range []string{"\x00", "\x00\x00", "\x00\x00\x00\x00", "a", "a\x00", "\x00a", "abcd", "abcd\x00"} {
		if other, collides := seen[nameHash(name)]; collides {
			t.Errorf("%q and %q have one hash", name, other)
		}
		seen[nameHash(name)] = name
	}
}
