package guards

import (
	"slices"
	"testing"
)

// The first row that fits is taken, so a later one for the same operands would never run.
func TestNoRowIsHiddenByAnEarlierOne(t *testing.T) {
	for i, later := range Primitives {
		for _, earlier := range Primitives[:i] {
			hasSameOperands := earlier.Receiver == later.Receiver && earlier.Module == later.Module && slices.Equal(earlier.Args, later.Args)
			isUnconditional := earlier.Needs == "" && !earlier.Has(Compares|Claimed)
			for _, name := range later.Names {
				if hasSameOperands && isUnconditional && slices.Contains(earlier.Names, name) {
					t.Errorf("%v%s#%s%v has two rows", later.Receiver, later.Module, name, later.Args)
				}
			}
		}
	}
}
