package spinel

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// The layout of the directory that Spinel runs in.
const (
	entryFile  = "mrbaot_entry.rb"
	outputFile = "mrbaot_types.json"
	sourceDir  = "gem"
	sigDir     = "sig"
	stubDir    = "stubs"
)

// Run has the Spinel at executable type a gem's sources, seeded with signatures, and returns its JSON.
// Spinel sees a copy in which RUBY_ENGINE is mruby, and nothing has moved.
func Run(ctx context.Context, executable string, sources, signatures []sigs.File) ([]byte, error) {
	program, err := exec.LookPath(executable)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, &diag.Error{
			ID: "no_spinel", At: diag.Position{File: executable}, Cause: "there is no Spinel executable here",
			Fix: "name the spinel program of a build of github.com/matz/spinel, or leave the option out",
		}
	}
	dir, err := os.MkdirTemp("", "mrbaot-spinel")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeFiles(dir, workspace(sources, signatures)); err != nil {
		return nil, err
	}
	// Spinel stops at a signature that the code contradicts, which for us is only a hint gone wrong.
	attempts := [][]string{{"--rbs", sigDir}, nil}
	if len(signatures) == 0 {
		attempts = attempts[1:]
	}
	var messages []byte
	for _, seeds := range attempts {
		arguments := slices.Concat([]string{entryFile, "-I", stubDir}, seeds, []string{"--emit-types", "-o", outputFile})
		command := exec.CommandContext(ctx, program, arguments...)
		command.Dir = dir
		// The status says little: it is 1 for a program that Spinel types but will not compile.
		messages, err = command.CombinedOutput()
		if data, readErr := os.ReadFile(filepath.Join(dir, outputFile)); !errors.Is(readErr, fs.ErrNotExist) {
			return data, readErr
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		messages = fmt.Appendf(messages, "(%v)", err)
	}
	return nil, &diag.Error{
		ID: "spinel_failed", At: diag.Position{File: executable},
		Cause: strings.TrimSpace("Spinel wrote no types\n" + string(messages)),
		Fix:   "use a Spinel that has --emit-types, or leave the option out",
	}
}

var required = regexp.MustCompile(`(?m)^\s*require[ (]\s*["']([\w./-]+)["']`)

// workspace lays out the files for Spinel, by their relative paths.
func workspace(sources, signatures []sigs.File) map[string]string {
	files := map[string]string{path.Join(stubDir, ".keep"): ""}
	for _, source := range sources {
		name, text := within(sourceDir, source.Name), strings.Join(source.Lines(), "\n")
		files[name] = foldEngine(text)
		files[entryFile] += "require_relative " + strings.ReplaceAll(strconv.Quote(strings.TrimSuffix(name, ".rb")), "#", `\#`) + "\n"
		// In mruby a required gem is linked in, so there is no file for Spinel to find.
		for _, match := range required.FindAllStringSubmatch(text, -1) {
			files[within(stubDir, strings.TrimSuffix(match[1], ".rb")+".rb")] = ""
		}
	}
	for i, signature := range signatures {
		files[path.Join(sigDir, fmt.Sprintf("%d_%s", i, filepath.Base(signature.Name)))] = string(signature.Text)
	}
	return files
}

// within puts a name under dir, even one that is absolute or starts with "..".
func within(dir, name string) string { return dir + path.Clean("/"+filepath.ToSlash(name)) }

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

const (
	engine         = "mruby"
	engineConstant = `(?:::)?\bRUBY_ENGINE\b`
	engineName     = `(?:"[\w/ ]*"|'[\w/ ]*')`
)

var (
	engineComparison = regexp.MustCompile(engineConstant + ` *[=!]= *` + engineName + `|` + engineName + ` *[=!]= *` + engineConstant)
	engineCase       = regexp.MustCompile(`\bcase +` + engineConstant)
)

// foldEngine decides the tests of RUBY_ENGINE as mruby would. Spinel would drop the very branch that mruby runs.
func foldEngine(source string) string {
	source = engineComparison.ReplaceAllStringFunc(source, func(test string) string {
		isEngine := strings.Contains(test, `"`+engine+`"`) || strings.Contains(test, "'"+engine+"'")
		return fmt.Sprintf("%-*t", len(test), isEngine != strings.Contains(test, "!="))
	})
	return engineCase.ReplaceAllStringFunc(source, func(head string) string {
		return fmt.Sprintf("%-*s", len(head), "case "+strconv.Quote(engine))
	})
}
