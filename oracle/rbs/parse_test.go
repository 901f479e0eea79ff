package rbs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

const everyForm = `# A comment
use A::B, ::C::D as E, F::*
$stdout: IO
$-w: bool
$:: Array[String]
type list[out T = untyped] = [T, list[T]] | nil
interface _Each[A]
  def each: () { (A) -> void } -> self
end
class Old = New
%a{pure} module M[unchecked in T < _Each[T] > bot] : Object, _Each[T]
  LIMIT: -1_000
  @a: { id: Integer, ?"b" => String?, :c => ^(?) -> void }
  self.@b: singleton(::A::B)
  @@c: :a? | :[]= | 'it\'s' | true
  include _Each[T]
  extend X
  prepend Y
  private
  attr_reader a (@b): T
  public attr_accessor self.c (): instance & class
  def self?.f: [U] (U, ?Integer b, *T, String end, k: U, ?Upper?: nil, **top,) ?{ () [self: T] -> U } -> U?
             | %a(old) -> void
             | ...
  def self: -> void
  def []=: (?) -> void
  def ` + "`" + `: () -> void
  def ` + "`a b`" + `: () -> void
  alias self.g self.f
  alias == eql?
  class Inner < Base[T] end
end
`

func TestParsesEveryForm(t *testing.T) {
	file, err := Parse("a.rbs", []byte(everyForm))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Use{{"A::B", "B"}, {"::C::D", "E"}, {"F", ""}}, file.Uses); diff != "" {
		t.Error(diff)
	}
	members := file.Decls[len(file.Decls)-1].Members
	var names []string
	for _, member := range members {
		names = append(names, member.Name)
	}
	want := []string{"LIMIT", "@a", "@b", "@@c", "_Each", "X", "Y", "a", "c", "f", "self", "[]=", "`", "a b", "g", "==", "Inner"}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Fatal(diff)
	}
	method := members[9]
	f := method.Overloads[0]
	got := fmt.Sprint(method.Side, method.Extends, len(method.Overloads), f.ParamAt(0, 2).Kind == Variable,
		f.ParamAt(1, 2).Text, f.ParamAt(1, 3).Text, f.ParamAt(2, 4).Text, f.Keyword("Upper?").Text, f.Keyword("other").Text, f.Result.At)
	if want := fmt.Sprint(3, true, 2, true, "String", "Integer", "T", "nil", "top", "a.rbs:22:106"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLineEndsAndByteOrderMarkDoNotMatter(t *testing.T) {
	plain, _ := Parse("a.rbs", []byte(everyForm))
	windows, err := Parse("a.rbs", []byte("\ufeff"+strings.ReplaceAll(everyForm, "\n", "\r\n")))
	if diff := cmp.Diff(plain, windows); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"class A\n  def f: (Integer -> void\nend": `a.rbs:2:19: expected "," or ")", found "-"`,
		"class A\n  def f: () ->\nend":            `a.rbs:3:1: expected a type, found "end"`,
		"class A\n  def f: Integer\nend":          `a.rbs:2:10: expected "->" and a result type`,
		"class A\n  def é () -> void\nend":        `a.rbs:2:9: expected ":" after the method's name`,
		"class A\n":                               "a.rbs:2:1: A, opened on line 1, has no end",
		"class a\nend":                            "a.rbs:1:7: expected a class or constant name",
		"def f: () -> void":                       "a.rbs:1:1: expected a declaration",
		`A: "open`:                                "a.rbs:1:4: this quotation is never closed",
		"A: ^(k: B, C) -> D":                      "a.rbs:1:12: expected a keyword parameter",
		"A: " + strings.Repeat("[", 100_000):      "a.rbs:1:203: the signature nests more than 200 levels deep",
	} {
		if _, err := Parse("a.rbs", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

// TestCorpus parses every signature under the directories that MRBAOT_RBS_CORPUS lists.
func TestCorpus(t *testing.T) {
	count := 0
	for _, root := range filepath.SplitList(os.Getenv("MRBAOT_RBS_CORPUS")) {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".rbs" {
				return err
			}
			text, err := os.ReadFile(path)
			if _, fault := Parse(path, text); fault != nil {
				t.Error(fault)
			}
			count++
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if count == 0 {
		t.Skip("MRBAOT_RBS_CORPUS names no signatures")
	}
	t.Logf("parsed %d files", count)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyForm))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := Parse("a.rbs", text)
		var fault *diag.Error
		if err != nil && (!errors.As(err, &fault) || fault.At.Line < 1 || fault.At.Column < 1 || fault.Fix == "") {
			t.Errorf("a fault without a place or a fix: %v", err)
		}
	})
}
