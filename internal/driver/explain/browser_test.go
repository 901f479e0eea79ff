package explain

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// explainRun compiles a gem, runs a plain script on it with counts and samples, and reports on that.
func explainRun(t *testing.T, gemPath, script string, options pipeline.BuildOptions) *Report {
	t.Helper()
	vm := testvm.Default.Options()
	vm.PlainScript = true
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf(gemPath, script), vm, false)
	check(t, err)
	var output strings.Builder
	evidence := Evidence{StatsFile: filepath.Join(t.TempDir(), "stats.json")}
	in := pipeline.Invocation{Script: script, StatsFile: evidence.StatsFile, Stdout: &output, Stderr: &output}
	options.CFlags = []string{"-O0"}
	var status int
	evidence.Profile, status, err = profile.Run(t.Context(), session, options, in)
	check(t, err)
	if status != 0 {
		t.Fatalf("%s failed:\n%s", script, &output)
	}
	library := Library{Gem: session.Gem}
	library.Options, err = session.OptionsFor(t.Context(), session.Gem, options)
	check(t, err)
	library.Output, err = session.Generate(t.Context(), session.Gem, library.Options)
	check(t, err)
	r, err := Load(t.Context(), session.Compiler, library, session.SourceBase(session.Gem), evidence)
	check(t, err)
	return r
}

// browse serves pages to testdata/reader.js in a browser, and gives what that saw.
func browse(t *testing.T, pages map[string]string) (seen map[string]string) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; go tool mage test installs it", err)
	}
	reader, err := os.ReadFile("testdata/reader.js")
	check(t, err)
	pages["/"] = `<!DOCTYPE html><iframe style="width: 1200px; height: 800px"></iframe><script>` + string(reader) + "</script>"
	posted := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			body, _ := io.ReadAll(request.Body)
			posted <- body
		}
		_, _ = io.WriteString(w, pages[request.URL.Path])
	}))
	defer server.Close()

	// The browser's helpers may write there for a moment after it has ended, which t.TempDir would take for a failure.
	dir, err := os.MkdirTemp("", "mrbaot")
	check(t, err)
	defer os.RemoveAll(dir)
	flags := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	process := exec.CommandContext(ctx, browser, append(flags, "--user-data-dir="+dir, server.URL)...)
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.WaitDelay = 10 * time.Second
	defer func() {
		cancel()
		_ = process.Wait()
	}()
	check(t, process.Start())
	select {
	case body := <-posted:
		check(t, json.Unmarshal(body, &seen))
	case <-ctx.Done():
		t.Fatal("the browser did not report")
	}
	return seen
}

// The page's script runs only if its policy has the right hash.
func TestInBrowser(t *testing.T) {
	t.Parallel()
	var options pipeline.BuildOptions
	options.Variant = aotgen.Widened // which keeps a method native, however often it exits
	page, err := explainRun(t, "testdata/pages", "testdata/pages/main.rb", options).HTML()
	check(t, err)
	seen := browse(t, map[string]string{"/markup.html": render(t, markedUp()), "/gem.html": string(page)})
	checkStaysText(t, seen["markup"])
	for _, c := range [][2]string{
		{"error", `^$`},
		{"markup", `<span id="chosen">Cart#total, line 4</span>`},
		{"markup", `<ul id="remarks"[^>]*><li>.*Integer sum \(spinel: price\)`},
		{"markup", `class="match">  /\* cart.rb:4 \*/[^<]*&lt;/template&gt;&lt;/script&gt;&lt;b&gt;`},
		{"start", `^[\d.]+% at mrblib/\w+/util.rb:\d+, in \w+\.\w+: `},
		{"time", `^[\d.]+% true$`},
		{"markedForExit", `^mrblib/left/util.rb:12$`},
		{"markedForCaller", `^(mrblib/left/util.rb:5)?$`},
		{"harmlessExit", `exit \[instruction\].*Nothing is needed`},
		{"callerColour", `^line exit$`},
		{"callerRemarks", `taken .* in Right.mix, at mrblib/right/util.rb:5`},
		{"traced", `^Right.mix, line [45]$`},
		{"address", `^#f2-4$`},
		{"tabStops", `^1$`},
		{"nextRow", `^Left.check 0$`},
		{"narrow", `^scrolled true, in view true$`},
		{"filtered", `^Right.mix$`},
		{"afterBack", `^right: Right.mix$`},
	} {
		if got := seen[c[0]]; !regexp.MustCompile(c[1]).MatchString(got) {
			t.Errorf("%s is %.300q, want %s", c[0], got, c[1])
		}
	}
}
