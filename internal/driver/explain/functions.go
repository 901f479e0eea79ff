package explain

import "strings"

// splitFunctions gives the text of each function of a generated C file, by name, with the comment before it.
// It relies on the emitter's layout: a comment, the result type, then the name and the braces at the margin.
func splitFunctions(c []byte) map[string]string {
	functions := map[string]string{}
	lines := strings.Split(string(c), "\n")
	opening := -1
	for i, text := range lines {
		switch {
		case text == "{" && i >= 3 && strings.HasPrefix(lines[i-3], "/*"):
			opening = i
		case text == "}" && opening >= 0:
			name, _, _ := strings.Cut(lines[opening-1], "(")
			functions[name], opening = strings.Join(lines[opening-3:i+1], "\n"), -1
		}
	}
	return functions
}
