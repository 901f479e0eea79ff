package oracle

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// In testdata/spinel, types.json is Spinel's output of the first generation.
// types.derived.json is the same with kinds, names and spans added, as the second has.
func loadSpinelSample(t *testing.T, tree testvm.Tree, name, prefix string) subject {
	return loadText(t, tree, prefix+string(readFile(t, filepath.Join("testdata/spinel", name, name+".rb"))), "")
}

func spinelJSON(t *testing.T, name, file string) []byte {
	return []byte(strings.ReplaceAll(string(readFile(t, filepath.Join("testdata/spinel", name, file))), name+".rb", "test.rb"))
}

func TestSpinelSamples(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for file, leastPercent := range map[string]int{"types.json": 35, "types.derived.json": 70} {
			for _, sample := range []struct {
				name       string
				line       int
				site, want string
			}{
				{"crc16", 5, "seed", "Integer"},
				{"window", 13, "value", "Integer"},
				{"shapes", 14, "radius", "Float"},
			} {
				table, err := loadSpinelSample(t, tree, sample.name, "").read(spinelJSON(t, sample.name, file))
				check(t, err)
				fact, join := factAt(t, table, sample.line, sample.site), table.Join()
				if fact.Claim.String() != sample.want || fact.Source != types.FromSpinel || !join.Spinel || join.Joined*100 < join.Sites*leastPercent {
					t.Errorf("%s/%s: %s is %v, and the join is %v", sample.name, file, sample.site, fact, join)
				}
			}
		}
	})
}

func TestInferenceOverrulesSpinelsWrongSum(t *testing.T) {
	table, err := loadSpinelSample(t, testvm.Default, "shapes", "").read(spinelJSON(t, "shapes", "types.derived.json"))
	check(t, err)
	if got := factAt(t, table, 25, "sum").Claim.String(); got != "Integer | Float" {
		t.Errorf("sum is %s", got)
	}
}

func TestUseOverrulesAnImpossibleClass(t *testing.T) {
	table, err := loadText(t, testvm.Default, "def f(xs, ys)\n  xs.push(ys.size)\nend\n", "").read([]byte(`{"types": [
		{"file":"test.rb","line":2,"col":2,"type":"int"}, {"file":"test.rb","line":2,"col":10,"type":"string"}]}`))
	check(t, err)
	xs, ys := factAt(t, table, 1, "xs"), factAt(t, table, 1, "ys")
	if xs.Claim.String() != "Array" || xs.Source != types.FromUse || ys.Claim.String() != "String" || ys.Source != types.FromSpinel {
		t.Errorf("xs is %v and ys is %v", xs, ys)
	}
}

func TestSpinelsLaterFields(t *testing.T) {
	s := loadText(t, testvm.Default, "module M\n  class P; end\n  def self.f(a, b, c, d)\n    g(g(a))\n  end\nend\n", "")
	table, err := s.read([]byte(`{"types": [
		{"file":"lib/test.rb","line":3,"col":2,"end_line":5,"end_col":5,"kind":"DefNode","name":"f","type":"symbol","rbs":"Symbol",
		 "owner":"M","singleton":true,"signature":"(Integer, Integer, P, untyped) -> untyped","widened":true},
		{"file":"lib/test.rb","line":3,"col":13,"end_line":3,"end_col":14,"kind":"RequiredParameterNode","name":"a","type":"int","nullable":false},
		{"file":"lib/test.rb","line":3,"col":16,"end_line":3,"end_col":17,"kind":"RequiredParameterNode","name":"b","type":"int","nullable":true},
		{"file":"lib/test.rb","line":4,"col":4,"end_line":4,"end_col":11,"kind":"CallNode","name":"g","type":"float","nullable":false},
		{"file":"lib/test.rb","line":4,"col":6,"end_line":4,"end_col":10,"kind":"CallNode","name":"g","type":"obj_M_P"}],
		"diagnostics": [{"file":"lib/test.rb","line":4,"col":4,"severity":"error","message":"unsupported call"}], "codegen": []}`))
	check(t, err)
	var got []string
	for _, site := range table.sites {
		got = append(got, site.Name+": "+table.facts[site.Key].Claim.String())
	}
	if got, want := strings.Join(got, ", "), "a: Integer, b: Integer?, c: M::P, d: untyped, g: M::P, g: Float"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadSpinelJSON(t *testing.T) {
	for _, file := range []string{"types.json", "types.derived.json"} {
		text := spinelJSON(t, "window", file)
		_, err := loadSpinelSample(t, testvm.Default, "window", "").read(text[:len(text)/2])
		wantError(t, err, "the JSON is cut off")
		_, err = loadSpinelSample(t, testvm.Default, "window", "# One more line\n").read(text)
		wantError(t, err, "made for another version of test.rb")
	}
	s := loadText(t, testvm.Default, small, "")
	_, err := s.read(readFile(t, "testdata/spinel/crc16/types.json"))
	wantError(t, err, "the gem has no such file")
	_, err = s.read([]byte(`{"types":[],"diagnostics":[{"file":"test.rb","line":2,"severity":"error","message":"expected end"}],"codegen":[]}`))
	wantError(t, err, "Spinel typed nothing: test.rb:2: expected end")
}
