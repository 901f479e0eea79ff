package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Text lists each method with its remarks, and ends with what the reasons mean. Only with all does it
// list inlined calls, guards that did not fail, and what is unboxed on the lines of inlined methods.
func (r *Report) Text(all bool) string {
	allocates := false
	shown := func(m *method, remark remark) bool {
		return all || remark.Taken > 0 || remark.Kind == report.Exits || remark.Kind == report.Allocates ||
			(remark.Kind == report.Unboxed && r.inlinedFrom(m, remark) == nil)
	}
	var text strings.Builder
	for _, m := range r.methods {
		fmt.Fprintf(&text, "%s: %s: %s%s\n", place(r.in.Dir, m.File, m.Line), m.Name, m.Status, because(m.Reason, m.Detail))
		if m.Status != report.Native && len(m.Regions) > 0 {
			fmt.Fprintf(&text, "    regions: %s\n", m.describeRegions())
		}
		if r.in.Stats != nil && (!m.isWhollyBytecode() || m.counts.Ran() || len(m.exits) > 0) {
			fmt.Fprintf(&text, "    counted: %s\n", m.describeCounts())
		}
		if time := describeTime(m.time()); time != "" {
			fmt.Fprintf(&text, "    sampled: %s\n", time)
		}
		helped := []string{""}
		for _, remark := range m.remarks {
			if !shown(m, remark) {
				continue
			}
			allocates = allocates || remark.Kind == report.Allocates
			fmt.Fprintf(&text, "    %s\n", r.describeRemark(m, remark))
			if !remark.Untaken && !slices.Contains(helped, remark.Help) {
				fmt.Fprintf(&text, "        help: %s\n", remark.Help)
				helped = append(helped, remark.Help)
			}
		}
	}

	fmt.Fprintf(&text, "\n%s, %s\n", r.in.Manifest.Gem, r.summary())
	for _, notice := range r.notices() {
		fmt.Fprintln(&text, notice)
	}
	r.writeCommonestExits(&text)
	var legend strings.Builder
	for _, e := range r.explanations(shown) {
		fmt.Fprintf(&legend, "[%s] %s\n", e.Reason, strings.TrimSpace(e.Meaning+" "+e.Help))
	}
	if allocates {
		fmt.Fprintf(&legend, "allocates: The line may make an object. %s\n", adviceAllocation)
	}
	if legend.Len() > 0 {
		text.WriteString("\n" + legend.String())
	}
	return text.String()
}

func (r *Report) describeRemark(m *method, remark remark) string {
	text := fmt.Sprintf("line %d", remark.at.line)
	if remark.at.file != m.File {
		text = place(r.in.Dir, remark.at.file, remark.at.line).String()
	}
	if callee := r.inlinedFrom(m, remark); callee != nil {
		text += ", in " + callee.Name
	}
	text += ": " + remark.label(m) + because(remark.Reason, remark.Detail)
	if remark.Taken > 0 {
		text += " (taken " + times(remark.Taken) + ")"
	} else if remark.Untaken {
		text += " (not taken)"
	}
	return text
}

// describeRegions says where native code starts in a method that stays bytecode.
func (m *method) describeRegions() string {
	var parts []string
	for _, region := range m.Regions {
		if region.IsBlock {
			parts = append(parts, fmt.Sprintf("the block on line %d", region.Line))
		} else {
			parts = append(parts, fmt.Sprintf("from line %d", region.Line))
		}
	}
	return strings.Join(parts, ", ")
}

func (m *method) describeCounts() string {
	var parts []string
	for _, count := range []struct {
		name string
		n    uint64
	}{
		{"entries", m.counts.Entries}, {"completions", m.counts.Completions}, {"inlined", m.counts.Inlined},
		{"declined", m.counts.Declined}, {"resumes", m.counts.Resumes}, {"exits", m.exitsTaken()},
	} {
		if count.n > 0 {
			parts = append(parts, count.name+" "+grouped(count.n))
		}
	}
	if parts == nil {
		return "did not run"
	}
	return strings.Join(parts, ", ")
}

func (r *Report) writeCommonestExits(text *strings.Builder) {
	var exits []pipeline.ExitStats
	for _, m := range r.methods {
		exits = append(exits, m.exits...)
	}
	exits = commonest(exits)
	if len(exits) > 0 {
		text.WriteString("\nThe commonest exits:\n")
	} else if r.in.Stats != nil && r.strays+len(r.foreign) == 0 {
		text.WriteString("No exit was taken.\n")
	}
	for _, exit := range exits {
		fmt.Fprintf(text, "    %*s  %s: %s%s\n", len(grouped(exits[0].Count)), grouped(exit.Count),
			place(r.in.Dir, exit.File, exit.Line), exit.Method, becauseOf(exit))
	}
}

func place(dir, file string, line int) diag.Position {
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return diag.Position{File: file, Line: line}
}
