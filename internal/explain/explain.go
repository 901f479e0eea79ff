// Package explain puts a manifest into words.
package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/diag"
)

// Text lists each method with its notes, and ends with what the reasons mean.
// The manifest's file names are relative to dir. Only with all are guards and inlining listed too.
func Text(manifest report.Manifest, dir string, all bool) string {
	var text strings.Builder
	var reasons []report.Reason
	native := 0
	for _, method := range manifest.Methods {
		fmt.Fprintf(&text, "%s: %s: %s", place(dir, method.File, method.Line), method.Name, method.Status)
		if method.Status == report.Native {
			native++
		}
		text.WriteString(because(method.Reason, method.Detail) + "\n")
		reasons = append(reasons, method.Reason)
		for _, note := range method.Notes {
			if !all && note.Kind != report.Exits && note.Kind != report.Allocates {
				continue
			}
			where := fmt.Sprintf("line %d", note.Line)
			if note.File != method.File {
				where = diag.Position{File: note.File, Line: note.Line}.String()
			}
			fmt.Fprintf(&text, "    %s: %s%s\n", where, note.Kind, because(note.Reason, note.Detail))
			reasons = append(reasons, note.Reason)
		}
	}
	fmt.Fprintf(&text, "\n%s, variant %s: %d of %d methods are native.\n", manifest.Gem, manifest.Variant, native, len(manifest.Methods))
	separator := "\n"
	for _, explanation := range report.Explanations {
		if slices.Contains(reasons, explanation.Reason) {
			fmt.Fprintf(&text, "%s[%s] %s\n", separator, explanation.Reason, strings.TrimSpace(explanation.Meaning+" "+explanation.Help))
			separator = ""
		}
	}
	return text.String()
}

func because(reason report.Reason, detail string) (text string) {
	if reason != "" {
		text = fmt.Sprintf(" [%s]", reason)
	}
	if detail != "" {
		text += ": " + detail
	}
	return text
}

func place(dir, file string, line int) diag.Position {
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return diag.Position{File: file, Line: line}
}

// Require fails unless the named method is native.
func Require(manifest report.Manifest, dir, name string) error {
	// Of several definitions, the last is the one that stays.
	for _, method := range slices.Backward(manifest.Methods) {
		if method.Name != name {
			continue
		}
		if method.Status == report.Native {
			return nil
		}
		problem := &diag.Error{
			ID: "not_native", At: place(dir, method.File, method.Line),
			Cause: name + " is required to be native, but stays bytecode" + because(method.Reason, method.Detail),
		}
		for _, explanation := range report.Explanations {
			if explanation.Reason == method.Reason {
				problem.Fix = explanation.Help
			}
		}
		return problem
	}
	return &diag.Error{
		ID: "unknown_method", At: diag.Position{File: dir},
		Cause: fmt.Sprintf("%s defines no method %s", manifest.Gem, name),
		Fix:   "write the name as explain prints it: A#b for an instance method, A.b for a singleton method",
	}
}
