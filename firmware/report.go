package firmware

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Report says what an image takes, against the same program as bytecode.
type Report struct {
	Board       string `json:"board"`
	Variant     string `json:"variant"`
	FlashBudget *Size  `json:"flash_budget,omitempty"`

	Flash         Figure `json:"flash"`
	StaticRAM     Figure `json:"static_ram"`      // without the C stack
	HeapAfterBoot Figure `json:"heap_after_boot"` // once the gems have loaded, as measured on the emulator
	RAM           Figure `json:"ram"`             // the sum of those two
	// HeapAfterRun is nil if the script was not seen to end or to wait, on the emulator.
	HeapAfterRun *Figure `json:"heap_after_run,omitempty"`

	// Runtime is the part of Flash.Added that belongs to no gem.
	Runtime Size      `json:"runtime_flash"`
	Gems    []GemSize `json:"gems"`
}

// setGems leaves out those that nothing was compiled of, and gives the rest of the flash to the runtime.
func (r *Report) setGems(gems []GemSize) {
	const loaderSize = 16
	r.Gems, r.Runtime = []GemSize{}, r.Flash.Added
	for i, g := range gems {
		isScript := i == len(gems)-1
		if isScript || len(g.Methods) > 0 || g.Flash.Added > loaderSize {
			r.Gems, r.Runtime = append(r.Gems, g), r.Runtime-g.Flash.Added
		}
	}
}

// Figure is one size in both builds.
type Figure struct {
	Bytecode Size `json:"bytecode"`
	AOT      Size `json:"aot"`
	Added    Size `json:"added"`
}

func compare(bytecode, aot Size) Figure { return Figure{bytecode, aot, aot - bytecode} }

// GemSize is the flash of one compiled gem's Ruby. Its bytecode stays in the image.
type GemSize struct {
	Name   string `json:"name"`
	Flash  Figure `json:"flash"`
	Shared Size   `json:"shared_flash"` // tables and helpers: the part of Flash.Added that belongs to no method
	// EntriesSave is about what naming one entry point would save, for a gem that names none.
	EntriesSave Size         `json:"entries_save,omitempty"`
	Native      int          `json:"native_methods"`
	Methods     []MethodSize `json:"methods"` // the largest first
}

// MethodSize is the flash that one method adds. A method that stays bytecode has some if native code calls it.
type MethodSize struct {
	Name   string        `json:"name"`
	Status report.Status `json:"status"`
	Reason report.Reason `json:"reason,omitempty"`
	Flash  Size          `json:"flash"`
}

// JSON is the content of size.json.
func (r Report) JSON() ([]byte, error) { return pipeline.JSON(r) }

const worthSaving Size = 1 << 10

// Text is the report as tables, with or without one of each gem's methods.
func (r Report) Text(withMethods bool) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	row := func(name string, f Figure, note string) {
		fmt.Fprintf(table, "%s\t%9v\t%9v\t%9v\t%s\n", name, f.Bytecode, f.AOT, f.Added, note)
	}
	budget := ""
	if r.FlashBudget != nil {
		budget = fmt.Sprintf("of a budget of %v", *r.FlashBudget)
	}
	fmt.Fprintf(table, "%s, in bytes\t%9s\t%9s\t%9s\t\n", r.Board, "bytecode", r.Variant, "added")
	row("flash", r.Flash, budget)
	for _, g := range r.Gems {
		note := fmt.Sprintf("%d of %d methods are native", g.Native, len(g.Methods))
		if g.EntriesSave >= worthSaving {
			note += fmt.Sprintf("; naming one in spec.aot_entries would save about %v", g.EntriesSave)
		}
		row("  "+g.Name, g.Flash, note)
	}
	row("  runtime", compare(0, r.Runtime), "")
	if r.HeapAfterBoot == (Figure{}) {
		row("static RAM", r.StaticRAM, "")
	} else {
		row("RAM after boot", r.RAM, "")
		row("  static", r.StaticRAM, "")
		row("  heap", r.HeapAfterBoot, "")
	}
	if r.HeapAfterRun != nil {
		row("heap after a run", *r.HeapAfterRun, "")
	}
	for _, g := range r.Gems {
		if withMethods && g.Flash.Added > 0 {
			g.writeMethods(table)
		}
	}
	_ = table.Flush() // a strings.Builder does not fail

	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func (g GemSize) writeMethods(table *tabwriter.Writer) {
	fmt.Fprintf(table, "\n%s\t%9s\t\n", g.Name, "added")
	for _, m := range g.Methods {
		switch {
		case m.Status == report.Native:
			fmt.Fprintf(table, "  %s\t%9v\t\n", m.Name, m.Flash)
		case m.Flash > 0:
			fmt.Fprintf(table, "  %s\t%9v\tonly for native callers (%s)\n", m.Name, m.Flash, m.Reason)
		}
	}
	fmt.Fprintf(table, "  tables and helpers\t%9v\t\n", g.Shared)
}

// Limits bound a whole image. Nil means no limit.
type Limits struct {
	Flash *Size
	RAM   *Size // static data and the heap after boot
}

// Check returns an error for each limit that the image exceeds.
func (r Report) Check(limits Limits) error {
	check := func(id, what string, used Figure, limit *Size, fix string) error {
		if limit == nil || used.AOT <= *limit {
			return nil
		}
		if used.Bytecode > *limit {
			fix = fmt.Sprintf("raise the limit or shrink the program: as bytecode it takes %v", used.Bytecode)
		}
		return &diag.Error{
			ID: id, Fix: fix,
			Cause: fmt.Sprintf("the image takes %v bytes of %s, which is %v more than the limit of %v", used.AOT, what, used.AOT-*limit, *limit),
		}
	}
	var room Size
	if limits.Flash != nil {
		room = *limits.Flash - r.Flash.Bytecode
	}
	return errors.Join(
		check("too_much_flash", "flash", r.Flash, limits.Flash, fmt.Sprintf("raise the limit, or pass --flash-budget %d", room)),
		check("too_much_ram", "RAM after boot", r.RAM, limits.RAM, "raise the limit, or compile fewer gems"),
	)
}
