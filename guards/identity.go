package guards

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// HeapNumbers says which of the numbers that native code unboxes may be objects, whose boxes equal? tells apart.
type HeapNumbers struct {
	Any    types.Kind
	Rarely types.Kind // only at the ends of their range
}

// HeapNumbers works that out from the VM's boxing.
func (vm VM) HeapNumbers() (numbers HeapNumbers) {
	boxesInWords := slices.ContainsFunc(vm.defines, func(define string) bool {
		name, _, _ := strings.Cut(define, "=")
		return name == "MRB_WORD_BOXING"
	})
	hasWideWords := boxesInWords && !vm.Bits32
	if !vm.Unboxed && !vm.FixnumsOnly {
		numbers.Any |= types.Integer
		if hasWideWords && !vm.Int32 {
			numbers.Rarely |= types.Integer
		}
	}
	switch {
	case vm.NoFloat || !boxesInWords:
	case vm.FloatsAreObjects, !vm.TruncatesFloats && vm.Bits32:
		numbers.Any |= types.Float
	case !vm.TruncatesFloats && !vm.Float32:
		numbers.Any |= types.Float
		numbers.Rarely |= types.Float
	}
	return numbers
}

// RequireInlineFloat exits for a Float that may need an object, where few do.
var RequireInlineFloat = define(Op{
	Name: "require_inline_float", Args: reps{Float}, Cost: 4,
	Unless: "!aot_is_inline_number($0) && $0 != 0 && isfinite($0)",
})
