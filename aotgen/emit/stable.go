package emit

// In a stable library, the text of a part depends only on its own functions, so that an edit elsewhere does not have it
// compiled again. Code refers to everything by number, and numbers that are given in order would all move. So:
//
//   - what hot code names lies in the slot that its name hashes to, in an array whose size seldom changes;
//   - any other number is read from a table, which lies in the last part.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// stabilise gives a slot to each thing that the code of the whole file has named.
func (t *tables) stabilise(whole *file) {
	t.isStable = true
	named := whole.namedByCode
	t.symbols = hashed(whole.symbols.items[:named.symbols], func(name string) string { return name })
	t.constants = hashed(whole.constants.items[:named.constants], (*ssa.Dep).String)
	t.functions = hashed(whole.functions.items[:named.functions], (*ssa.Dep).String)
	t.places = hashed(slices.DeleteFunc(slices.Clone(whole.places.items), variablePlace.isInRun), variablePlace.key)

	// The runtime goes through every class, so this table has no gaps, and moves when an edit adds one.
	byName := func(a, b *program.Class) int { return cmp.Compare(a.String(), b.String()) }
	for _, c := range slices.SortedStableFunc(slices.Values(whole.classes.items[:named.classes]), byName) {
		t.classes.add(c)
	}
}

// tableSizes says how many rows some tables have.
type tableSizes struct {
	symbols, classes, constants, functions int
}

func (t *tables) sizes() tableSizes {
	return tableSizes{len(t.symbols.items), len(t.classes.items), len(t.constants.items), len(t.functions.items)}
}

// hashed puts each item into the first free slot from its key's hash on. The slots between hold zero values.
func hashed[T comparable](items []T, key func(T) string) table[T] {
	size := RoundedUp(len(items) * 3 / 2)
	t := table[T]{items: make([]T, size), index: map[T]int{}}
	keys := map[T]string{}
	for _, item := range items {
		keys[item] = key(item)
	}
	isTaken := make([]bool, size)
	for _, item := range slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(keys[a], keys[b]) }) {
		slot := int(hashOf(keys[item]) % uint32(size))
		for isTaken[slot] {
			slot = (slot + 1) % size
		}
		t.items[slot], t.index[item], isTaken[slot] = item, slot, true
	}
	return t
}

// RoundedUp gives the first of 1, 2, 3, 4, 6, 8, 12 and so on that is not less than n.
func RoundedUp(n int) int {
	power := 1 << int(math.Ceil(math.Log2(float64(max(n, 1)))))
	if threeQuarters := power * 3 / 4; threeQuarters >= max(n, 1) {
		return threeQuarters
	}
	return power
}

// number gives the C for a number that an edit elsewhere may change.
func (t *tables) number(n int) string {
	if !t.isStable {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("aot_numbers[%d]", t.addNumber(n))
}

// addNumber gives the index of a new entry in the part's table.
func (t *tables) addNumber(n int) int {
	t.part.numbers = append(t.part.numbers, n)
	return len(t.part.numbers) - 1
}

// numbersName goes by the part's first function, since its place among the parts may change.
func (p *part) numbersName() string { return fmt.Sprintf("AOT_GLOBAL(numbers_of_%s)", p.funcs[0].Name) }

func (p *part) numbersDeclaration() string {
	if len(p.numbers) == 0 {
		return ""
	}
	return fmt.Sprintf("#define aot_numbers %s\nextern const int32_t aot_numbers[];\n\n", p.numbersName())
}

func numbersDefinitions(parts []*part) string {
	var text strings.Builder
	for _, p := range parts {
		if len(p.numbers) > 0 {
			rows := strings.Join(numbers(p.numbers), "\n  ")
			fmt.Fprintf(&text, "extern const int32_t %s[];\nconst int32_t %[1]s[] = {\n  %s\n};\n\n", p.numbersName(), rows)
		}
	}
	return text.String()
}
