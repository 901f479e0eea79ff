package guards

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
)

// Enum gives the value of an enumerator of the runtime's headers, which are the one source of the numbers that Go and C
// share. It panics for a name that they lack, so a variable that is initialised with it fails in every test and run.
func Enum(name string) int {
	value, ok := enumerators()[name]
	if !ok {
		panic(fmt.Sprintf("guards/runtime has no enumerator %s whose value is implicit, a number or 1 << a number", name))
	}
	return value
}

var enumerators = sync.OnceValue(func() map[string]int {
	values := map[string]int{}
	paths, _ := fs.Glob(Runtime(), "*.h") // the pattern is valid
	for _, path := range paths {
		text, _ := fs.ReadFile(Runtime(), path) // it has just been listed
		readEnums(string(text), values)
	}
	return values
})

// readEnums adds the enumerators of each `enum { ... }` that starts a line.
func readEnums(c string, values map[string]int) {
	for _, rest := range strings.Split(withoutComments(c), "\nenum {")[1:] {
		list, _, _ := strings.Cut(rest, "}")
		next := 0
		for item := range strings.SplitSeq(list, ",") {
			name, expression, isExplicit := strings.Cut(item, "=")
			if isExplicit {
				value, ok := evaluate(expression)
				if !ok {
					break // those that follow may count on from it
				}
				next = value
			}
			values[strings.TrimSpace(name)] = next
			next++
		}
	}
}

func evaluate(expression string) (value int, ok bool) {
	number, isShift := strings.CutPrefix(strings.TrimSpace(expression), "1 << ")
	n, err := strconv.ParseInt(number, 0, 32)
	if isShift && n >= 0 {
		n = 1 << n
	}
	return int(n), err == nil
}
