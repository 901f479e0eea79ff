package figures

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSetKeepsWhatWasNotMeasured(t *testing.T) {
	const before = `# Page
## Empty
## Apps
Text.

| app | old | why |
|---|---|---|
| me/one | 2.0x | the GC |
| geometric mean | 2.0x | |

More.
`
	const after = `# Page
## Empty
## Apps
Text.

| app | old | why | new |
|---|---|---|---|
| me/one | 2.0x | the GC | 1.00x |
| two | | | 9.0x |
| geometric mean | | | 3.0x |

More.
`
	page := filepath.Join(t.TempDir(), "page.md")
	check(t, os.WriteFile(page, []byte(before), 0o666))
	table, err := Read(Place{page, "Apps"})
	check(t, err)
	table.Set("one", "new", Gain(1))
	table.Set("two", "new", Gain(9))
	check(t, table.Save())
	got, err := os.ReadFile(page)
	check(t, err)
	if diff := cmp.Diff(after, string(got)); diff != "" {
		t.Error(diff)
	}
	for _, heading := range []string{"Empty", "Missing"} {
		if _, err := Read(Place{page, heading}); err == nil {
			t.Errorf("found a table under %s", heading)
		}
	}
}

func TestTheChartShowsTheTables(t *testing.T) {
	const root = "../.."
	want, err := Chart(root)
	check(t, err)
	got, err := os.ReadFile(filepath.Join(root, ChartFile))
	check(t, err)
	if string(got) != want {
		t.Errorf("%s is out of date; run TABLES=chart go tool mage figures", ChartFile)
	}
}

func TestNumbersKeepTheDigitsThatMeanSomething(t *testing.T) {
	got := []string{Count(97.4), Count(1634), Count(204_499), Seconds(31 * time.Millisecond), Seconds(4250 * time.Millisecond), Seconds(54 * time.Second)}
	if diff := cmp.Diff([]string{"97", "1,630", "204,000", "0.03 s", "4.2 s", "54 s"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheCensusCountsAnInlinedExitOnce(t *testing.T) {
	sleep := report.Note{Line: 3, Kind: report.Exits, Reason: report.CallsVM, Detail: "Kernel#sleep_ms"}
	final, guard := sleep, report.Note{Line: 4, Kind: report.Guarded, Reason: report.WrongType}
	final.IsFinal = true
	got := Census(report.Manifest{Methods: []report.Method{
		{Status: report.Native, Notes: []report.Note{sleep, guard}},
		{Status: report.Bytecode, Notes: []report.Note{final}},
	}})
	if diff := cmp.Diff(map[CensusRow]int{nativeMethods: 1, bytecodeMethods: 1, sleeps: 1}, got); diff != "" {
		t.Error(diff)
	}
}
