package firmware

import (
	"slices"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]Size{"0": 0, "25600": 25600, "25K": 25600, "25kb": 25600, "25 KiB": 25600, "1.5MB": 3 << 19, "7B": 7} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "KB", "-1", "25 GB", "1e3", "25,600"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q is %v, want an error", text, got)
		}
	}
}

func method(name string, gain float64, size int, calls ...string) report.Method {
	return report.Method{Name: name, Status: report.Native, Gain: gain, Size: size, C: []string{name}, Calls: calls}
}

// mockBuild takes 10 bytes for each SSA instruction that is reached, and a runtime of 5,000 bytes that lean code halves.
func mockBuild(methods ...report.Method) trial {
	manifests := []report.Manifest{{Gem: "g", Methods: methods}}
	return func(omissions Omissions) (outcome, error) {
		flash := Size(5000)
		if slices.Contains(omissions["g"], string(policy.CallsOut)) {
			flash /= 2
		}
		hasCode := map[*candidate]bool{}
		for _, c := range candidates(manifests, nil) {
			for _, reached := range c.reaches {
				hasCode[reached] = hasCode[reached] || !slices.Contains(omissions["g"], c.name)
			}
		}
		for c, has := range hasCode {
			if has {
				flash += Size(c.size * 10)
			}
		}
		return outcome{flash, manifests}, nil
	}
}

func checkFit(t *testing.T, build trial, budget Size, counts *pipeline.Stats, omitted ...string) {
	t.Helper()
	whole, _ := build(nil)
	got, err := fit(budget, whole, counts, build)
	if err != nil || !slices.Equal(got["g"], omitted) {
		t.Errorf("within %v, it leaves out %v (%v), want %v", budget, got["g"], err, omitted)
	}
}

func TestFitGoesByGainPerByte(t *testing.T) {
	build := mockBuild(method("dense", 900, 500), method("sparse", 300, 500), method("large", 1000, 5000), method("wrapper", 200, 10, "large"))
	hotSparse := &pipeline.Stats{Methods: []pipeline.MethodStats{{Gem: "g", Name: "sparse", Entries: 50, Saved: 15000}, {Gem: "g", Name: "dense", Entries: 1, Saved: 900}}}
	checkFit(t, build, 70000, nil)
	checkFit(t, build, 20000, nil, "large", "wrapper")
	checkFit(t, build, 11000, nil, "sparse", "large", "wrapper")
	checkFit(t, build, 11000, hotSparse, "dense", "large", "wrapper")
	checkFit(t, build, 5500, nil, "dense", "sparse", "large", "wrapper")
}

func TestFitPrefersAWholeJobToPartsOfAnother(t *testing.T) {
	build := mockBuild(method("parse", 9000, 5000, "digits"), method("digits", 9000, 400), method("width", 3000, 500))
	checkFit(t, build, 11000, nil, "parse", "digits")
}

func TestFitDoesNotLetASmallMethodKeepOutABetterOne(t *testing.T) {
	build := mockBuild(method("small", 1000, 400), method("large", 3000, 2000))
	checkFit(t, build, 26000, nil, "small")
}

func TestFitGoesByTheScriptsLoops(t *testing.T) {
	inLoop := method("in_loop", 2000, 500)
	inLoop.Loops = 2
	checkFit(t, mockBuild(method("once", 3000, 500), inLoop), 11000, nil, "once")
}

func TestFitMakesLeanCodeOnlyIfThatBuysMuchMore(t *testing.T) {
	build := mockBuild(method("first", 9000, 300), method("second", 8000, 300), method("slight", 100, 300))
	checkFit(t, build, 9000, nil, "slight", "calls-out", "ways-back", "hoist")
	checkFit(t, build, 12000, nil, "slight")
}
