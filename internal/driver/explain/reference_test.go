package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/golden"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const referencePage = "../../../docs/reference.md"

// TestReference keeps the page's tables, each between <!-- name --> and <!-- end -->, as the compiler has them.
func TestReference(t *testing.T) {
	content, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	page, groups := string(content), declaredReasons(t)
	for name, table := range map[string]string{
		"bytecode reasons": reasonTable(t, groups[0]), "exit reasons": reasonTable(t, slices.Concat(groups[1:]...)),
		"primitives": primitiveTable(), "intrinsics": intrinsicTable(),
	} {
		start, end := "<!-- "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("the page has no place for the %s", name)
		}
		page = before + start + "\n" + table + "\n" + end + after
	}
	golden.Check(t, referencePage, page)
}

// declaredReasons reads the groups of constants from the source, so that one without an explanation is found.
func declaredReasons(t *testing.T) (groups [][]report.Reason) {
	source, err := parser.ParseFile(token.NewFileSet(), "../../../aotgen/report/reasons.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range source.Decls {
		if constants, ok := declaration.(*ast.GenDecl); ok && constants.Tok == token.CONST {
			var group []report.Reason
			for _, spec := range constants.Specs {
				group = append(group, report.Reason(strings.Trim(spec.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value, `"`)))
			}
			groups = append(groups, group)
		}
	}
	return groups
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func tableHead(cells ...string) string {
	return tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func code(names ...string) string { return "`" + strings.Join(names, "` `") + "`" }

func reasonTable(t *testing.T, reasons []report.Reason) string {
	table := tableHead("id", "meaning", "what helps")
	for _, reason := range reasons {
		e := explanationOf(reason)
		if e.Meaning == "" {
			t.Errorf("report.Explanations lacks %s", reason)
		}
		table += tableRow(code(string(reason)), e.Meaning, adviceFor(reason))
	}
	return table
}

// Methods that start with two underscores are the core's own business.
func isInternal(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}

// primitiveTable has a row for the methods of one class that agree in every other column.
func primitiveTable() string {
	type shape struct{ class, signature, allocates, guarded string }
	yes := map[bool]string{true: "yes"}
	var shapes []shape
	names := map[shape][]string{}
	for _, p := range guards.Primitives {
		var arguments []string
		for _, kinds := range p.Args {
			arguments = append(arguments, types.Claim{Kinds: kinds}.String())
		}
		key := shape{
			cmp.Or(p.Module, p.Receiver.String()), fmt.Sprintf("(%s) -> %s", strings.Join(arguments, ", "), types.Claim{Kinds: p.Result}),
			yes[p.Op != nil && p.Op.Has(guards.Makes)], yes[p.Op != nil && p.Op.Unless != ""],
		}
		if public := slices.DeleteFunc(slices.Clone(p.Names), isInternal); len(public) > 0 {
			if names[key] == nil {
				shapes = append(shapes, key)
			}
			names[key] = append(names[key], public...)
		}
	}
	table := tableHead("class", "methods", "signature", "allocates", "guarded")
	for _, s := range shapes {
		table += tableRow(s.class, code(names[s]...), code(s.signature), s.allocates, s.guarded)
	}
	return table
}

func intrinsicTable() string {
	names := map[string][]string{}
	for _, method := range intrinsics.Names() {
		if class, name, _ := strings.Cut(method, "#"); !isInternal(name) {
			names[class] = append(names[class], name)
		}
	}
	table := tableHead("class", "methods")
	for _, class := range slices.Sorted(maps.Keys(names)) {
		table += tableRow(class, code(names[class]...))
	}
	return table
}
