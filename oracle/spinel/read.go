// Package spinel runs Spinel, the Ruby AOT compiler, as a type oracle, and joins its JSON to bytecode.
package spinel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/oracle/internal/jsonfile"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const rerun = "run spinel --emit-types again on the gem as it is now"

// output is what spinel --emit-types writes.
type output struct {
	Types       []record `json:"types"`
	Diagnostics []struct {
		File     string `json:"file"`
		Line     int    `json:"line"`
		Severity string `json:"severity"`
		Message  string `json:"message"`
	} `json:"diagnostics"`
}

// record is the type of a node. The first generation of the format has only File, Line, Col and Tag.
type record struct {
	File      string     `json:"file"`
	Line      int        `json:"line"`
	Col       int        `json:"col"`
	EndLine   int        `json:"end_line"`
	EndCol    int        `json:"end_col"`
	Kind      sites.Kind `json:"kind"`
	Name      string     `json:"name"`
	Tag       string     `json:"type"`
	Nullable  bool       `json:"nullable"`
	Signature string     `json:"signature"`
}

// claim adds nil only on Spinel's word. Where it is silent nil may come too, and inference adds it if the code tests for it.
func (r *record) claim(env *sigs.Env) types.Claim { return ClaimOfTag(env, r.Tag, r.Nullable) }

// read returns the records of each source, in the sources' order.
func read(name string, data []byte, sources []sigs.File) ([][]record, error) {
	out, err := jsonfile.Decode[output](name, data)
	if err != nil {
		return nil, err
	}
	for _, d := range out.Diagnostics {
		// A program that Spinel merely refuses to compile still has types.
		if d.Severity == "error" && len(out.Types) == 0 {
			return nil, &diag.Error{
				ID: "spinel_failed", At: diag.Position{File: name}, Fix: "correct the source, or build without Spinel",
				Cause: fmt.Sprintf("Spinel typed nothing: %s:%d: %s", d.File, d.Line, d.Message),
			}
		}
	}
	byFile := map[string][]record{}
	var files []string
	for _, r := range out.Types {
		if byFile[r.File] == nil {
			files = append(files, r.File)
		}
		byFile[r.File] = append(byFile[r.File], r)
	}
	bySource := make([][]record, len(sources))
	for i, source := range sources {
		if match := sigs.MatchPath(files, source.Name); match >= 0 {
			if bySource[i], err = place(name, byFile[files[match]], source); err != nil {
				return nil, err
			}
		}
	}
	if len(files) > 0 && !slices.ContainsFunc(bySource, func(records []record) bool { return records != nil }) {
		return nil, stale(name, fmt.Sprintf("these types were made for %s, and the gem has no such file", strings.Join(files, ", ")))
	}
	return bySource, nil
}

func stale(name, cause string) error {
	return &diag.Error{ID: "types_stale", At: diag.Position{File: name}, Cause: cause, Fix: rerun}
}

var (
	wordAtStart = regexp.MustCompile(`^(\$|@@?)?[\pL_][\pL\d_]*[?!]?`)
	midWord     = regexp.MustCompile(`^\w\w`)
)

// place checks records against the source, and names those of the first generation from its text.
// The JSON has no fingerprint, so a node that starts where nothing does is the only sign of an edit.
func place(name string, records []record, source sigs.File) ([]record, error) {
	lines := source.Lines()
	placed, misplaced := []record{}, []record{}
	for i, r := range records {
		if r.Line < 1 || r.Line > len(lines) || !r.startsIn(lines[r.Line-1]) {
			misplaced = append(misplaced, r)
			continue
		}
		// Records come parent first, so the last at a position is the name that stands there.
		isInnermost := i+1 == len(records) || records[i+1].Line != r.Line || records[i+1].Col != r.Col
		if r.Kind == "" && isInnermost {
			r.Name = wordAtStart.FindString(lines[r.Line-1][r.Col:])
			r.Kind = kindOfName(r.Name)
		}
		placed = append(placed, r)
	}
	// Spinel makes a few nodes of its own, which stand where the code that they replace did.
	if len(misplaced)*20 > len(records) {
		first := misplaced[0]
		return nil, stale(name, fmt.Sprintf("these types were made for another version of %s: its line %d has no such node at column %d",
			source.Name, first.Line, first.Col+1))
	}
	return placed, nil
}

func (r *record) startsIn(line string) bool {
	if r.Col < 0 || r.Col >= len(line) {
		return false
	}
	if strings.HasSuffix(string(r.Kind), "ReadNode") && r.Name != "" {
		return strings.HasPrefix(line[r.Col:], r.Name)
	}
	return r.Kind == "StringNode" || (line[r.Col] != ' ' && line[r.Col] != '\t' && (r.Col == 0 || !midWord.MatchString(line[r.Col-1:])))
}

// bareWord is a local variable or a call without a receiver, which the text alone cannot tell apart.
const bareWord sites.Kind = "word"

func kindOfName(name string) sites.Kind {
	switch {
	case name == "":
		return ""
	case strings.HasPrefix(name, "@@"):
		return sites.ClassVariable
	case name[0] == '@':
		return sites.InstanceVariable
	case name[0] == '$':
		return sites.GlobalVariable
	case 'A' <= name[0] && name[0] <= 'Z':
		return sites.Constant
	}
	return bareWord
}
