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
	// Guarded are those for which native code exits rather than lose a box.
	Guarded types.Kind
}

// HeapNumbers works that out from the VM's boxing. Where many numbers are objects, native code would keep leaving, so
// those are only guarded in a program that asks for identity.
func (vm VM) HeapNumbers(asksIdentity bool) (numbers HeapNumbers) {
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
	numbers.Guarded = numbers.Rarely
	if asksIdentity {
		numbers.Guarded = numbers.Any
	}
	return numbers
}

// RequireInlineFloat exits for a Float that may need an object, where few do.
var RequireInlineFloat = define(Op{
	Name: "require_inline_float", Args: reps{Float}, Cost: 4,
	Unless: "!aot_is_inline_number($0) && $0 != 0 && isfinite($0)",
})

// RequireNoFloatObject does so on a VM that has no shared objects for zero and the infinities.
var RequireNoFloatObject = define(Op{
	Name: "require_no_float_object", Args: reps{Float}, Cost: 4,
	Unless: "!aot_is_inline_number($0)",
})
