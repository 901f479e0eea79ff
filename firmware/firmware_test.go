package firmware

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func counter() Options {
	return Options{Gems: []string{"testdata/counter"}, Main: "testdata/main.rb", Build: pipeline.Options{Pedantic: true}}
}

func build(t *testing.T, options Options) *Image {
	t.Helper()
	image, err := Build(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func wantProblem(t *testing.T, err error, id string) {
	t.Helper()
	if problem, ok := errors.AsType[*diag.Error](err); !ok || problem.ID != id || problem.Fix == "" {
		t.Errorf("got %v, want %s with a fix", err, id)
	}
}

func words(data []byte, count int) []uint32 {
	all := make([]uint32, count)
	for i := range all {
		all[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return all
}

// readUF2 checks every block as a boot ROM would, and gives what is written to flash.
// It spells the format out, so that it shares no mistake with the writer.
func readUF2(t *testing.T, file []byte) (flash []byte) {
	t.Helper()
	if len(file)%512 != 0 {
		t.Fatalf("%d bytes are not whole blocks", len(file))
	}
	blocks := slices.Collect(slices.Chunk(file, 512))
	for i, block := range blocks {
		want := []uint32{0x0a324655, 0x9e5d5157, 0x2000, 0x10000000 + uint32(len(flash)), 256, uint32(i - 1), uint32(len(blocks) - 1), 0xe48bff59}
		if i == 0 {
			want = []uint32{0x0a324655, 0x9e5d5157, 0xa000, 0x10ffff00, 256, 0, 2, 0xe48bff57}
		} else {
			flash = append(flash, block[32:32+256]...)
		}
		if got := words(block, 8); !slices.Equal(got, want) || words(block[508:], 1)[0] != 0x0ab16f30 {
			t.Fatalf("block %d starts with %#x, want %#x, and ends with %#x", i, got, want, block[508:])
		}
	}
	if extension := words(blocks[0][32+256:], 1)[0]; extension != 0x9957e304 {
		t.Errorf("the erratum's block has the extension %#x", extension)
	}
	return flash
}

func TestTheUF2HoldsTheELFAndBoots(t *testing.T) {
	for _, board := range Boards {
		t.Run(board.Name, func(t *testing.T) {
			options := counter()
			options.Board = board.Name
			image := build(t, options)
			flash := readUF2(t, image.UF2)
			file, err := elf.NewFile(bytes.NewReader(image.ELF))
			if err != nil {
				t.Fatal(err)
			}
			if file.Machine != elf.EM_ARM || file.Type != elf.ET_EXEC {
				t.Errorf("the ELF is a %v for %v", file.Type, file.Machine)
			}
			symbols, err := file.Symbols()
			if err != nil {
				t.Fatal(err)
			}
			address := map[string]uint32{}
			for _, symbol := range symbols {
				address[symbol.Name] = uint32(symbol.Value)
			}
			if address["mrbaot_enter"] == 0 && address["mrbaot_resume"] == 0 {
				t.Error("the image installs no native code")
			}
			checkContent(t, flash, file, address["board_data_load"], image.Report.Flash.AOT)
			checkVectors(t, flash, uint32(file.Entry), address)

			block := []uint32{0xffffded3, 0x10210142, 0x000001ff, 0, 0xab123579}
			first := words(flash, 4096/4)
			if i := slices.Index(first, block[0]); i < 0 || !slices.Equal(first[i:i+len(block)], block) {
				t.Error("the first 4 KB hold no IMAGE_DEF block")
			}
		})
	}
}

func checkContent(t *testing.T, flash []byte, file *elf.File, dataLoad uint32, reported Size) {
	t.Helper()
	data := file.Section(".data")
	for name, start := range map[string]uint32{".text": 0x10000000, ".data": dataLoad} {
		content, err := file.Section(name).Data()
		if err != nil || len(content) == 0 || !bytes.HasPrefix(flash[start-0x10000000:], content) {
			t.Errorf("flash does not hold %s at %#x (%v)", name, start, err)
		}
	}
	if data.Addr != 0x20000000 {
		t.Errorf("static data is at %#x", data.Addr)
	}
	if end := Size(dataLoad-0x10000000) + Size(data.Size); reported != end || len(flash) != int(end+255)/256*256 {
		t.Errorf("the image ends at %v, but the report says %v and the UF2 holds %d", end, reported, len(flash))
	}
}

func checkVectors(t *testing.T, flash []byte, entry uint32, address map[string]uint32) {
	t.Helper()
	vectors := words(flash, 16)
	if vectors[0] != 0x20082000 || address["board_stack_limit"] != vectors[0]-16<<10 {
		t.Errorf("the stack runs from %#x down to %#x", vectors[0], address["board_stack_limit"])
	}
	if vectors[1] != entry || entry != address["board_reset"] {
		t.Errorf("reset goes to %#x, the ELF starts at %#x, and board_reset is at %#x", vectors[1], entry, address["board_reset"])
	}
	for i, vector := range vectors[1:] {
		if isThumb := vector&1 == 1; !isThumb || vector-0x10000000 >= uint32(len(flash)) {
			t.Errorf("vector %d is %#x, which is not Thumb code in flash", i+1, vector)
		}
	}
}

func TestTheReportAddsUp(t *testing.T) {
	options := counter()
	options.Gems = append(options.Gems, testvm.WriteGem(t, "def triangle(n)\n  sum = 0\n  sum += (n -= 1) + 1 while n > 0\n  sum\nend\n", ""))
	options.Exclude, options.PlainScript = []string{"Counter.vowels"}, true
	image := build(t, options)
	r := image.Report
	added := r.Runtime
	for _, g := range r.Gems {
		parts := g.Shared
		for _, m := range g.Methods {
			parts += m.Flash
			if (m.Flash > 0) != (m.Status == report.Native) || (m.Reason == report.Excluded) != (m.Name == "Counter.vowels") {
				t.Errorf("unexpected row %+v", m)
			}
		}
		if g.Native == 0 || g.Shared <= 0 || g.Flash.Bytecode <= 0 || parts != g.Flash.Added {
			t.Errorf("the parts of %+v come to %v", g, parts)
		}
		added += g.Flash.Added
	}
	if len(r.Gems) != 2 || r.Runtime <= 0 || added != r.Flash.Added {
		t.Errorf("the parts come to %v:\n%s", added, r.Text(true))
	}
	if heap := r.HeapAfterBoot; heap.Added <= 0 || heap.Bytecode < 10<<10 || heap.AOT > 200<<10 || r.RAM.AOT != heap.AOT+r.StaticRAM.AOT {
		t.Errorf("unlikely RAM:\n%s", r.Text(false))
	}

	dir := filepath.Join(t.TempDir(), "new")
	if err := image.Write(dir); err != nil {
		t.Fatal(err)
	}
	var written Report
	text, _ := os.ReadFile(filepath.Join(dir, "size.json"))
	if err := json.Unmarshal(text, &written); err != nil || written.Text(true) != r.Text(true) {
		t.Errorf("size.json differs from the report (%v):\n%s", err, text)
	}

	if err := r.Check(Limits{Flash: &r.Flash.AOT, RAM: &r.RAM.AOT}); err != nil {
		t.Error(err)
	}
	wantProblem(t, r.Check(Limits{Flash: new(r.Flash.AOT - 1)}), "too_much_flash")
	wantProblem(t, r.Check(Limits{RAM: new(r.RAM.AOT - 1)}), "too_much_ram")
}

func nativeNames(r Report) (names []string) {
	for _, m := range r.Gems[0].Methods {
		if m.Status == report.Native {
			names = append(names, m.Name)
		}
	}
	return names
}

func TestABudgetHoldsAndGoesToWhatRan(t *testing.T) {
	options := counter()
	options.PlainScript = true
	whole := build(t, options).Report
	options.FlashBudget = new(whole.Runtime + whole.Gems[0].Flash.Added*2/3)
	for _, hot := range []string{"Counter.collatz", "Counter.vowels"} {
		dir := testvm.WriteFiles(t, map[string]string{"stats.json": `{"methods": [{"gem": "counter", "name": "` + hot + `", "entries": 1000}]}`})
		options.Stats = []string{filepath.Join(dir, "stats.json")}
		r := build(t, options).Report
		if names := nativeNames(r); r.Flash.Added > *options.FlashBudget || !slices.Contains(names, hot) || len(names) == whole.Gems[0].Native {
			t.Errorf("with %s hot:\n%s", hot, r.Text(true))
		}
	}
}

func TestAScriptHasTheOnlyCopyOfWhatItReaches(t *testing.T) {
	options := counter()
	options.Main = testvm.WriteGem(t, "3.times { |i| puts Counter.collatz(27 + i) }\n", "")
	r := build(t, options).Report
	methods := r.Gems[0].Methods
	if len(methods) != 1 || methods[0].Name != "Counter.collatz" || methods[0].Flash == 0 || r.Gems[0].Shared > 16 {
		t.Errorf("the gem should have one method, and no tables:\n%s", r.Text(true))
	}

	options.FlashBudget = new(r.Flash.Added - 1)
	if within := build(t, options).Report; within.Flash.Added > *options.FlashBudget {
		t.Errorf("over budget:\n%s", within.Text(true))
	}
}

func TestNothingCompiledAddsNothing(t *testing.T) {
	noRoom, bytecode := counter(), counter()
	noRoom.FlashBudget, bytecode.Variant = new(Size(100)), aotgen.Bytecode
	image := build(t, noRoom)
	if !bytes.Equal(image.UF2, build(t, bytecode).UF2) || image.Report.Flash.Added != 0 || image.Report.RAM.Added != 0 {
		t.Errorf("the image is not the bytecode build:\n%s", image.Report.Text(true))
	}
	if text, _ := image.Report.JSON(); !strings.Contains(string(text), `"over_budget"`) {
		t.Errorf("no method has the reason over_budget:\n%s", text)
	}
}

func TestBadInput(t *testing.T) {
	for id, spoil := range map[string]func(*Options){
		"unknown_board":    func(o *Options) { o.Board = "host" },
		"nothing_to_build": func(o *Options) { o.Main = "" },
		"bad_stats":        func(o *Options) { o.Stats = []string{o.Main} },
		"unknown_exclude":  func(o *Options) { o.Exclude = []string{"Counter.absent"} },
		"boot_failed":      func(o *Options) { o.Gems = []string{testvm.WriteGem(t, `raise "no sensor"`, "")} },
	} {
		options := counter()
		spoil(&options)
		_, err := Build(t.Context(), options)
		wantProblem(t, err, id)
	}
}
