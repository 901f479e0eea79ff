package firmware

import (
	"slices"
	"testing"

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

func TestFitGoesByGainPerByte(t *testing.T) {
	method := func(name string, gain float64, size int, calls ...string) report.Method {
		return report.Method{Name: name, Status: report.Native, Gain: gain, Size: size, C: []string{name}, Calls: calls}
	}
	manifests := []report.Manifest{{Gem: "g", Methods: []report.Method{
		method("dense", 900, 100), method("sparse", 300, 100), method("large", 1000, 1000), method("wrapper", 200, 10, "large"),
	}}}
	// A runtime of 5,000 bytes, and the wrapper brings its callee with it.
	measure := func(omissions Omissions) (Size, error) {
		flash := Size(5000)
		for _, m := range manifests[0].Methods {
			omitted := func(name string) bool { return slices.Contains(omissions["g"], name) }
			if !omitted(m.Name) || m.Name == "large" && !omitted("wrapper") {
				flash += Size(m.Size * 10)
			}
		}
		return flash, nil
	}
	whole, _ := measure(nil)
	hotSparse := &pipeline.Stats{Methods: []pipeline.MethodStats{{Gem: "g", Name: "sparse", Entries: 50, Saved: 15000}, {Gem: "g", Name: "dense", Entries: 1, Saved: 900}}}
	for _, c := range []struct {
		budget  Size
		counts  *pipeline.Stats
		omitted []string
	}{
		{whole, nil, nil},
		{8000, nil, []string{"large", "wrapper"}},
		{6500, nil, []string{"sparse", "large", "wrapper"}},
		{6500, hotSparse, []string{"dense", "large", "wrapper"}},
		{5500, nil, []string{"dense", "sparse", "large", "wrapper"}},
	} {
		got, err := fit(c.budget, whole, manifests, c.counts, measure)
		if err != nil || !slices.Equal(got["g"], c.omitted) {
			t.Errorf("within %v, it leaves out %v (%v), want %v", c.budget, got["g"], err, c.omitted)
		}
	}
}
