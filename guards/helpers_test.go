package guards

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func readHelperText(text string) (helperLibrary, error) {
	return readHelpers(fstest.MapFS{"helpers/some.h": {Data: []byte("/* Some helpers. */\n" + text)}})
}

func TestHelpersFollowThoseThatTheyUse(t *testing.T) {
	helpers, err := readHelperText(`
// helper: aot_outer
/* Not aot_unused. */
int aot_outer(void) {

  return aot_inner() + mrbaot_unused();
}

// helper: aot_unused
#define aot_unused() 0

// helper: aot_inner
#define aot_inner() 1
`)
	if err != nil {
		t.Fatal(err)
	}
	want := []*helper{helpers["aot_inner"], helpers["aot_outer"]}
	if got := helpers.usedBy("x = aot_outer"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadMarkersAreRefused(t *testing.T) {
	for problem, text := range map[string]string{
		"also defined":    "// helper: aot_a\n#define aot_a 1\n// helper: aot_a\n#define aot_a 2\n",
		"does not define": "// helper: aot_a\n#define aot_b 1\n",
	} {
		if _, err := readHelperText(text); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want an error that says %q", err, problem)
		}
	}
}

// A definition without a marker would be quoted only by luck, along with the helper above it.
func TestEveryDefinitionIsMarked(t *testing.T) {
	definition := regexp.MustCompile(`(?m)^(?:\} |#define )?(aot_\w+)[(;]`)
	for _, h := range library() {
		for _, match := range definition.FindAllStringSubmatch(h.text, -1) {
			if library()[match[1]] != h {
				t.Errorf("%s: %s has no marker", h.file, match[1])
			}
		}
	}
}

func TestEveryHelperThatIsUsedExists(t *testing.T) {
	var declared []string
	for _, path := range glob(t, "runtime/*.h") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		declared = append(declared, mentioned(withoutComments(string(text)))...)
	}
	check := func(place string, names []string) {
		for _, name := range names {
			if name != prefix && library()[name] == nil && !slices.Contains(declared, name) {
				t.Errorf("%s uses %s, which is no helper and not in the runtime's headers", place, name)
			}
		}
	}
	for _, h := range library() {
		check(h.file, h.uses)
	}
	for _, path := range slices.Concat(glob(t, "ops*.go"), glob(t, "primitives_*.go"), []string{"rows.go"}) {
		if !strings.HasSuffix(path, "_test.go") {
			check(path, mentioned(stringLiterals(t, path)))
		}
	}
}

func TestEffectsThatFollowFromTheC(t *testing.T) {
	const derived = UsesState | MimicsFloats
	for op, want := range map[*Op]Effect{IntAdd: 0, IsExactly: UsesState, FloatAdd: MimicsFloats, BoxFloat: derived} {
		if got := op.Effects & derived; got != want {
			t.Errorf("%s has %b, want %b", op.Name, got, want)
		}
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return paths
}

func stringLiterals(t *testing.T, path string) string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var literals []string
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok {
			literals = append(literals, literal.Value)
		}
	}
	return strings.Join(literals, "\n")
}
