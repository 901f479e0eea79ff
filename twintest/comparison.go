package twintest

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Comparison is the result of Bench.
type Comparison struct {
	Gem      string      `json:"gem"`
	Script   string      `json:"script"`
	Variant  string      `json:"variant"` // of Native
	Paddings int         `json:"paddings"`
	Seconds  float64     `json:"for,omitempty"` // the time limit, if any
	Bytecode Measurement `json:"bytecode"`
	Native   Measurement `json:"aot"`
	Speedup  Speedup     `json:"speedup"`
}

// Speedup is the cost on bytecode over the cost compiled. It is zero where that is unknown.
// Under a time limit the variants get unequally far, so it goes by the instructions for each wait.
type Speedup struct {
	Time         float64 `json:"time"`
	Instructions float64 `json:"instructions,omitempty"`
}

func ratio(bytecode, native float64) float64 {
	if native == 0 {
		return 0
	}
	return bytecode / native
}

func (m Measurement) busyPercent() float64 {
	return 100 * ratio(m.Instructions, m.Instructions+m.Asleep)
}

// WriteJSON writes the comparison as one JSON document.
func (c *Comparison) WriteJSON(w io.Writer) error { return writeJSON(w, c) }

// String is the comparison as a table.
func (c *Comparison) String() string {
	var text strings.Builder
	verdict := "the outputs are equal"
	if c.Seconds > 0 {
		verdict = fmt.Sprintf("the outputs of %gs are equal as far as both got", c.Seconds)
	}
	fmt.Fprintf(&text, "%s: %s; mean of %s\n", c.Gem, verdict, counted(c.Paddings, "heap padding"))
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\tbytecode\t%s\tratio\t\n", c.Variant)
	grouped := message.NewPrinter(language.English)
	wasAlwaysBusy := c.Seconds > 0 && c.Bytecode.Waits == 0
	row := func(name, format string, bytecode, native float64) {
		gain := "-"
		if r := ratio(bytecode, native); r != 0 && !wasAlwaysBusy {
			gain = fmt.Sprintf("%.2fx", r)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t\n", name, grouped.Sprintf(format, bytecode), grouped.Sprintf(format, native), gain)
	}
	if c.Bytecode.Seconds > 0 {
		row("time (ms)", "%.2f", c.Bytecode.Seconds*1000, c.Native.Seconds*1000)
	}
	if c.Bytecode.Instructions > 0 {
		row("instructions", "%.0f", c.Bytecode.Instructions, c.Native.Instructions)
	}
	if c.Bytecode.Instructions > 0 && c.Paddings > 1 {
		fmt.Fprintf(table, "spread\t%.1f%%\t%.1f%%\t\t\n", 100*c.Bytecode.Spread, 100*c.Native.Spread)
	}
	if c.Bytecode.Asleep > 0 || c.Native.Asleep > 0 {
		fmt.Fprintf(table, "busy\t%.1f%%\t%.1f%%\t\t\n", c.Bytecode.busyPercent(), c.Native.busyPercent())
		row("instructions a wait", "%.0f", c.Bytecode.perWait(), c.Native.perWait())
	}
	row("objects", "%.0f", c.Bytecode.Objects, c.Native.Objects)
	row("peak heap (bytes)", "%.0f", c.Bytecode.PeakHeap, c.Native.PeakHeap)
	_ = table.Flush() // a strings.Builder does not fail
	if wasAlwaysBusy {
		text.WriteString("The script never waited, so both did as much as fit in the time. To see the gain, give it a fixed amount of work.\n")
	}
	return text.String()
}
