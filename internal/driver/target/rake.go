package target

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// request is what plugin/drive.rb is asked to do to the config's build. No list may be nil.
type request struct {
	Gems         []string `json:"gems"`         // directories of gems to add
	Tested       []string `json:"tested"`       // directories of gems whose test dependencies count
	WithoutRuby  []string `json:"without_ruby"` // names of gems whose Ruby stays out of the VM
	MachineFlags []string `json:"machine_flags"`
	VMFlags      []string `json:"vm_flags"`
	Lock         string   `json:"lock"`
	Answer       string   `json:"answer"`
}

func newRequest() request {
	return request{Gems: []string{}, Tested: []string{}, WithoutRuby: []string{}}
}

// answer is what plugin/drive.rb found.
type answer struct {
	Build  *Build   `json:"build"` // nil for FemtoRuby
	Inputs []string `json:"inputs"`
	Globs  []glob   `json:"globs"`
	// HeaderDirs has the directories in which compilers look for headers, each with the build directories that depend on it.
	HeaderDirs map[string][]string `json:"header_dirs"`
	Variables  []string            `json:"variables"` // of the environment, that were read
}

// glob is a pattern that a config or a gem had Ruby match.
type glob struct {
	Dir     string `json:"dir"`
	Pattern string `json:"pattern"`
}

// rakeLock is the path, less its suffix, of the lock that a rake working in dir holds.
func rakeLock(dir string) string { return dir + ".rake" }

// rake runs a task of plugin/drive.rb with everything that it writes going to dir.
func (t *Tree) rake(ctx context.Context, dir, task string, r request) (*answer, error) {
	rake, err := FindTool("rake")
	if err != nil {
		return nil, err
	}
	pluginDir, err := t.store.Extract(ctx, kindPlugin, embeddedDir("plugin"))
	if err != nil {
		return nil, err
	}
	r.MachineFlags, r.VMFlags = t.machineFlags(), t.vmFlags()
	r.Gems = append(append([]string{}, t.replacements...), r.Gems...)
	r.Lock, r.Answer = rakeLock(dir)+".lock", filepath.Join(dir, "answer.json")
	requestPath, logPath := filepath.Join(dir, "request.json"), filepath.Join(dir, "rake.log")
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := os.WriteFile(requestPath, text, 0o666); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(r.Answer); err != nil {
		return nil, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	process := exec.CommandContext(ctx, rake, "--require", filepath.Join(pluginDir, "drive.rb"),
		"--multitask", "--jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), task)
	process.Dir, process.Stdout, process.Stderr = t.Root, log, log
	process.Env = append(os.Environ(),
		"RAKEOPT=", // the user's own options could keep the task from running
		"MRBAOT_REQUEST="+requestPath,
		"MRUBY_CONFIG="+filepath.ToSlash(t.Config),
		"MRUBY_BUILD_DIR="+filepath.ToSlash(dir),
		"INSTALL_DIR="+filepath.ToSlash(filepath.Join(dir, "bin")))
	if runtime.GOOS != "windows" {
		process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
		process.WaitDelay = 5 * time.Second
	}
	if err := process.Run(); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		output, _ := os.ReadFile(logPath)
		return nil, t.RakeFailure(string(output), logPath, err)
	}
	return t.readAnswer(r.Answer)
}

func (t *Tree) readAnswer(path string) (*answer, error) {
	text, err := gem.ReadText(path)
	if err != nil {
		return nil, err
	}
	var a answer
	if err := json.Unmarshal(text, &a); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if a.Build == nil {
		return nil, &diag.Error{
			ID: "femtoruby", At: diag.Position{File: t.Config},
			Cause: "this config builds FemtoRuby, whose VM is mruby/c",
			Fix:   "use a config that says conf.picoruby",
		}
	}
	return &a, nil
}

var (
	compilerError = regexp.MustCompile(`(?m)^(.+?):(\d+):(?:(\d+):)? (?:fatal )?(?:error: )(.*)$`)
	rubyError     = regexp.MustCompile(`(?m)^(?:SyntaxError: )?(.+?):(\d+):(?:(\d+):)? (syntax error.*|the build config .*)$`)
	pluginError   = regexp.MustCompile(`(?m)^(.+?):(\d+): (.*) \[(\w+)\]\n  fix: (.*)$`)
	missingGem    = regexp.MustCompile(`(?m)^Can't find (.+)/mrbgem\.rake$`)
	rubyFrame     = regexp.MustCompile(`(?m)^(.+?):(\d+):in `)
)

// RakeFailure picks from rake's output the first message about a file that the user can mend.
func (t *Tree) RakeFailure(output, logPath string, exit error) error {
	if match := pluginError.FindStringSubmatch(output); match != nil {
		return &diag.Error{ID: match[4], At: position(match[1], match[2], ""), Cause: match[3], Fix: match[5]}
	}
	problem := &diag.Error{ID: "build_failed", At: diag.Position{File: t.Config}, Fix: "see rake's output in " + logPath}
	if t.Target.Install != "" {
		problem.Fix += "; the target " + t.Target.Name + " needs " + t.Target.Install
	}
	for _, pattern := range []*regexp.Regexp{compilerError, rubyError} {
		if match := pattern.FindStringSubmatch(output); match != nil {
			problem.At, problem.Cause = position(match[1], match[2], match[3]), strings.TrimSpace(match[4])
			return problem
		}
	}
	if match := missingGem.FindStringSubmatch(output); match != nil {
		problem.Cause = fmt.Sprintf("the build needs the gem %s, which is not in %s", filepath.Base(match[1]), filepath.Dir(match[1]))
		problem.Fix = "correct the path or the add_dependency, or give --config a build config that lists the gem with conf.gem DIR"
		return problem
	}
	before, after, _ := strings.Cut(output, "rake aborted!")
	message, _, _ := strings.Cut(strings.TrimSpace(after), "\n")
	if message == "" || strings.HasPrefix(message, "Command failed") {
		problem.Cause = fmt.Sprintf("rake failed (%v):\n%s\n", exit, lastLines(before, 6))
		return problem
	}
	// A NoMethodError dumps its receiver, which is the whole build.
	message, _, _ = strings.Cut(message, " for #<")
	problem.Cause = "rake failed: " + strings.TrimSpace(message)
	for _, frame := range rubyFrame.FindAllStringSubmatch(output, -1) {
		if filepath.Clean(frame[1]) == t.Config || filepath.Base(frame[1]) == "mrbgem.rake" {
			problem.At = position(frame[1], frame[2], "")
			break
		}
	}
	return problem
}

func position(file, line, column string) diag.Position {
	at := diag.Position{File: file}
	at.Line, _ = strconv.Atoi(line)
	at.Column, _ = strconv.Atoi(column)
	return at
}
