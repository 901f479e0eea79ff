//go:build mage

package main

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/firmware"
	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// The tables about PicoRuby's own gems.

const (
	picoRubyDrivers = "testdata/drivers/picoruby/"
	fourGemsApp     = picoRubyDrivers + "four_gems.rb"
)

// picoRuby is the directory of such a tree.
type picoRuby string

func (p picoRuby) build(target string) twintest.Build {
	build := verbose()
	build.Tree, build.Target = string(p), target
	return build
}

func (p picoRuby) gem(name string) string {
	return filepath.Join(string(p), "mrbgems", "picoruby-"+name)
}

func (p picoRuby) fourGems() []string {
	return []string{p.gem("json"), p.gem("editor"), p.gem("midibase-mml"), p.gem("keyboard")}
}

var picoRubyWork = []struct{ label, gem, driver string }{
	{"`JSON.parse`", "json", "json_parse"},
	{"`JSON.generate`", "json", "json_generate"},
	{"`Editor.display_width`", "editor", "display_width"},
	{"MML parsing", "midibase-mml", "mml"},
	{"Marshal", "marshal", "marshal"},
	{"`URI.parse`", "uri", "uri"},
	{"`YAML.load`", "yaml", "yaml"},
}

func (p picoRuby) measureOnHost() (all []measurement) {
	tree := p.build("")
	tree.PlainScript = true
	for _, work := range picoRubyWork {
		w := lessSetUp(p.gem(work.gem), picoRubyDrivers+work.driver+".rb", tree)
		all = append(all, w.measure(figures.PicoRubyGems, work.label, gain(figures.InInstructions), peakHeap))
	}
	return all
}

var fourGemsJobs = []struct{ label, job string }{
	{"`JSON.parse`", "parse"},
	{"`JSON.generate`", "generate"},
	{"`Editor.display_width`", "width"},
	{"parsing three tracks of MML", "mml"},
	{"key presses and releases", "keys"},
}

func (p picoRuby) measureFourGems() (all []measurement) {
	usual := firmware.Options{Gems: p.fourGems(), Main: fourGemsApp, Build: p.build("pico2_w")}
	tight, plain := usual, usual
	tight.FlashBudget = new(firmware.Size(50 << 10))
	plain.PlainScript = true
	all = append(all, measureImage(usual, "no other setting")...)
	all = append(all, measureImage(tight, "`--flash-budget 50KB`")...)
	return append(all, measureImage(plain, "`--plain-script`")...)
}

// measureImage fills a column with an image's sizes and the gains of its jobs.
func measureImage(options firmware.Options, column string) (all []measurement) {
	table := inFirmware("PicoRuby's gems on the board")
	var once sync.Once
	var image *firmware.Image
	var omitted firmware.Omissions
	var failure error
	prepare := func(ctx context.Context) error {
		once.Do(func() {
			if image, failure = firmware.Build(ctx, options); failure == nil && options.FlashBudget != nil {
				omitted, failure = firmware.Plan(ctx, options)
			}
		})
		return failure
	}
	size := func(row string, of func(firmware.Report) firmware.Size) measurement {
		return measurement{table, row, func(ctx context.Context) ([]cell, error) {
			if err := prepare(ctx); err != nil {
				return nil, err
			}
			return []cell{{column, of(image.Report).String()}}, nil
		}}
	}
	all = []measurement{
		size("flash added, bytes", func(r firmware.Report) firmware.Size { return r.Flash.Added }),
		size("of that, the runtime", func(r firmware.Report) firmware.Size { return r.Runtime }),
		size("heap added after a run, bytes", func(r firmware.Report) firmware.Size { return r.HeapAfterRun.Added }),
	}
	for _, job := range fourGemsJobs {
		all = append(all, measurement{table, job.label, func(ctx context.Context) ([]cell, error) {
			if err := prepare(ctx); err != nil {
				return nil, err
			}
			w := lessSetUp("", options.Main, options.Build, job.job, "10")
			w.options.Gems, w.options.Baseline, w.options.OverBudget = options.Gems, []string{job.job, "0"}, omitted
			return w.measure(table, job.label, gain(column)).take(ctx)
		}})
	}
	return all
}

func (p picoRuby) measurePolling() measurement {
	const example = "irq_gpio_femtoruby.rb"
	options := twintest.BenchOptions{Build: p.build("pico2_w"), Paddings: 1, For: 40 * time.Second}
	w := workload{p.gem("irq"), filepath.Join(p.gem("irq"), "example", example), options}
	return w.measure(inFirmware("A loop that only polls"), "picoruby-irq's `"+example+"`", gain("gain"), peakHeap)
}

func (p picoRuby) measureR2P2(w workshop) measurement {
	return measurement{inFirmware("The size of R2P2"), "with the four gems and their script", func(ctx context.Context) ([]cell, error) {
		options := firmware.Options{Gems: p.fourGems(), Main: fourGemsApp, Build: p.build("pico2_w")}
		image, err := firmware.BuildR2P2(ctx, options, w.command())
		if err != nil {
			return nil, err
		}
		flash := image.Report.Flash
		return []cell{{"flash, bytes", flash.AOT.String()}, {"of that, added by compiling", flash.Added.String()}}, nil
	}}
}

// portableGems build for the emulated board without other libraries.
var portableGems = strings.Fields(`
	adafruit_pcf8523 adafruit_sk6812 adc aht25 akizukidenshi_aqm0802a base64 bdffont dip_switch editor gpio hcsr04 i2c
	iir_filter irq json keyboard keyboard_matrix logger markdown marshal mcp3424 mcp3x0x median_filter midibase
	midibase-looper midibase-mml picoline picomodem picooptparse pio pitchdetector pwm quectel_cellular rmt rng
	rotary_encoder rtd spi ssd1306 uart uart-midi uc8151 uri usb-cdc-midi usb-hid vim vram watchdog yaml`)

func (p picoRuby) measureExits(w workshop) (all []measurement) {
	var manifest *report.Manifest
	explain := func(ctx context.Context) error {
		if manifest != nil {
			return nil
		}
		arguments := []string{"explain", "--json", "--variant=widened", "--compact=false", "--target=pico2_w", "--mruby", string(p)}
		for _, name := range portableGems {
			arguments = append(arguments, "--gem", p.gem(name))
		}
		output, _, err := w.run(ctx, append(arguments, picoRubyDrivers+"nothing.rb")...)
		if err != nil {
			return err
		}
		return json.Unmarshal(output, &manifest)
	}
	for _, row := range figures.CensusRows {
		all = append(all, measurement{inPerformance("What still exits"), string(row), func(ctx context.Context) ([]cell, error) {
			if err := explain(ctx); err != nil {
				return nil, err
			}
			return []cell{{"count", strconv.Itoa(figures.Census(*manifest)[row])}}, nil
		}})
	}
	return all
}
