// Package firmware builds images for microcontroller boards, measures what compiled gems add
// to them, and keeps that within a budget.
//
// [Build] links gems and a script into an ELF and a UF2 file. The image prints on the board's UART,
// and has no other driver. [BuildR2P2] builds them into PicoRuby's own firmware. No image has run on a real board.
package firmware

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/options"
)

// Options configures Build. Only Main must be set.
type Options struct {
	Gems  []string // directories, .rb files or globs; each is compiled
	Main  string   // the script that runs after reset; it is compiled too, unless PlainScript is set
	Board string   // the name of one of Boards; if it is empty, Target names the board

	// Build chooses the VM and what is compiled. A Config has to be a cross build for the board.
	// Types and Spinel are for the last gem.
	options.Build

	// FlashBudget is the most that compiling may add to the image, runtime included. Nil means no limit.
	FlashBudget *Size
	// Stats names files that --stats wrote. The budget then goes to the methods that ran most.
	Stats []string
}

// Image is a built firmware.
type Image struct {
	ELF, UF2 []byte
	Report   Report
}

// Build makes an image, and compares it with the same program as bytecode.
func Build(ctx context.Context, options Options) (*Image, error) {
	b, err := newBuilder(ctx, options)
	if err != nil {
		return nil, err
	}
	defer b.session.Close()
	bytecode, native, err := b.variants(ctx)
	if err != nil {
		return nil, err
	}
	image := &Image{UF2: encodeUF2(native.flash, b.board.chip)}
	if image.ELF, err = os.ReadFile(native.path); err != nil {
		return nil, err
	}
	image.Report, err = b.report(ctx, bytecode, native)
	return image, err
}

// Plan gives the methods that Build would leave out to keep within the budget.
func Plan(ctx context.Context, options Options) (Omissions, error) {
	b, err := newBuilder(ctx, options)
	if err != nil {
		return nil, err
	}
	defer b.session.Close()
	_, native, err := b.variants(ctx)
	if err != nil {
		return nil, err
	}
	return native.omissions, nil
}

// Write puts firmware.elf, firmware.uf2, size.txt and size.json into dir. Each file is replaced in one step.
func (i *Image) Write(dir string) error {
	sizes, err := i.Report.JSON()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return pipeline.Unwritable(dir, err)
	}
	for _, file := range []struct {
		name    string
		content []byte
	}{{"firmware.elf", i.ELF}, {"firmware.uf2", i.UF2}, {"size.txt", []byte(i.Report.Text(true))}, {"size.json", sizes}} {
		if err := pipeline.Write(filepath.Join(dir, file.name), file.content); err != nil {
			return err
		}
	}
	return nil
}

type builder struct {
	Options
	board   Board
	session *pipeline.Session
	script  target.Script
	options pipeline.BuildOptions
	counts  *pipeline.Stats
}

// variant is one build of the program, linked for the board.
type variant struct {
	*pipeline.Built
	program
	path      string
	omissions Omissions
}

func newBuilder(ctx context.Context, options Options) (*builder, error) {
	board, err := LookupBoard(cmp.Or(options.Board, options.Target))
	if err != nil {
		return nil, err
	}
	b := &builder{Options: options, board: board}
	if b.counts, err = readCounts(options.Stats); err != nil {
		return nil, err
	}
	return b, b.open(ctx)
}

func (b *builder) variants(ctx context.Context) (bytecode, native *variant, err error) {
	counts, err := b.adoptConfiguredBudget(b.counts)
	if err != nil {
		return nil, nil, err
	}
	if bytecode, err = b.link(ctx, &pipeline.Built{}); err != nil {
		return nil, nil, err
	}
	native, err = b.compile(ctx, nil)
	if err == nil && b.FlashBudget != nil {
		native, err = b.withinBudget(ctx, bytecode, native, counts)
	}
	return bytecode, native, err
}

func (b *builder) open(ctx context.Context) error {
	paths, err := gem.Expand(b.Gems)
	if err != nil {
		return err
	}
	if b.Main == "" {
		return &diag.Error{ID: "nothing_to_build", Cause: "an image needs a script", Fix: "name one with --main"}
	}
	b.Target = b.board.chip.target
	b.session, err = pipeline.OpenAll(ctx, pipeline.Sources{Gems: paths, Scripts: []string{b.Main}}, b.Build, false)
	if err != nil {
		return err
	}
	b.options = pipeline.BuildOptions{Options: b.Build}
	b.script, err = b.session.Script(ctx, b.Main)
	return err
}

// adoptConfiguredBudget fills in what the options leave open from the config's conf.aot, and gives the counts to go by.
func (b *builder) adoptConfiguredBudget(counts *pipeline.Stats) (*pipeline.Stats, error) {
	configured := b.session.Options
	if b.FlashBudget == nil && configured.FlashBudget != "" {
		budget, err := configuredBudget(configured)
		if err != nil {
			return nil, err
		}
		b.FlashBudget = &budget
	}
	switch {
	case b.FlashBudget == nil && counts != nil:
		b.session.Tree.Sayf("--stats has no effect on an image without --flash-budget")
	case b.FlashBudget != nil && counts == nil:
		return readCounts(configured.Stats)
	}
	return counts, nil
}

func (b *builder) compile(ctx context.Context, omissions Omissions) (*variant, error) {
	options := b.options
	options.OverBudgetIn = omissions
	built, err := b.session.Make(ctx, options)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(built.Manifests, func(m report.Manifest) bool { return slices.ContainsFunc(m.Methods, hasCode) }) {
		built.Program = target.Program{} // not even the hooks are needed
	}
	linked, err := b.link(ctx, built)
	if err == nil {
		linked.omissions = omissions
	}
	return linked, err
}

func hasCode(m report.Method) bool { return len(m.C) > 0 }

func (b *builder) link(ctx context.Context, built *pipeline.Built) (*variant, error) {
	onBoard := built.Program
	onBoard.Script, onBoard.Board = &b.script, b.board.machine()
	path, err := b.session.Link(ctx, onBoard)
	if err != nil {
		return nil, err
	}
	linked, err := readProgram(path, b.board)
	return &variant{Built: built, program: linked, path: path}, err
}

func (b *builder) withinBudget(ctx context.Context, bytecode, whole *variant, counts *pipeline.Stats) (*variant, error) {
	added := func(v *variant) Size { return Size(len(v.flash) - len(bytecode.flash)) }
	if added(whole) > *b.FlashBudget {
		b.session.Tree.Sayf("all methods would add %v bytes of flash; choosing those that fit in %v", added(whole), *b.FlashBudget)
	}
	reportUncounted(b.Messages, counts, whole.Manifests)
	omissions, err := fit(*b.FlashBudget, outcome{added(whole), whole.Manifests}, counts, func(omissions Omissions) (outcome, error) {
		tried, err := b.compile(ctx, omissions)
		if err != nil {
			return outcome{}, err
		}
		return outcome{added(tried), tried.Manifests}, nil
	})
	if err != nil {
		return nil, err
	}
	chosen, err := b.compile(ctx, omissions)
	if err != nil || added(chosen) <= *b.FlashBudget {
		return chosen, err
	}
	// With their callers gone, blocks that were inlined have got code of their own.
	return b.compile(ctx, everything(whole.Manifests))
}
