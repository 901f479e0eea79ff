package emit

import (
	"testing"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// The code passes a types.Kind to the helpers as it is, and they test its bits by the runtime's numbers.
func TestKindsHaveTheRuntimesBits(t *testing.T) {
	kinds := types.Any.Each()
	if len(kinds) != kindCount {
		t.Errorf("there are %d kinds, and the runtime has %d", len(kinds), kindCount)
	}
	for _, kind := range kinds {
		if bit := codeOf(kindIndexes, kind); kind != 1<<bit {
			t.Errorf("%s is %#x, and the runtime gives it bit %d", kind, int(kind), bit)
		}
	}
}
