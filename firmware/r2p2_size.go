package firmware

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// linkedObjects is the content of objects.json, in which the plugin lists what it has added to a build.
type linkedObjects struct {
	Libraries []struct {
		Manifest string   `json:"manifest"`
		Objects  []string `json:"objects"`
	} `json:"libraries"`
	Runtime []string `json:"runtime"`
}

func readJSON[T any](path string) (value T, err error) {
	text, err := gem.ReadText(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

func (b *r2p2Build) report(linked program) (Report, error) {
	whole := Size(len(linked.flash))
	r := Report{
		Board: b.board.Name, Variant: string(aotgen.AOT), FlashBudget: b.FlashBudget, Gems: []GemSize{},
		Flash: compare(whole, whole), StaticRAM: compare(linked.staticRAM, linked.staticRAM),
	}
	r.RAM = r.StaticRAM
	list := b.inCopy("build", b.name(), "mrbaot", "objects.json")
	if _, err := os.Stat(list); err != nil {
		return r, nil // nothing is compiled
	}
	added, err := readJSON[linkedObjects](list)
	if err != nil {
		return r, err
	}
	var manifests []report.Manifest
	var native []string
	objects := map[string][]string{}
	for _, library := range added.Libraries {
		manifest, err := readJSON[report.Manifest](library.Manifest)
		if err != nil {
			return r, err
		}
		manifests, objects[manifest.Gem], native = append(manifests, manifest), library.Objects, append(native, library.Objects...)
	}
	flash, err := ObjectFlash(native, added.Runtime)
	if err != nil {
		return r, err
	}
	r.Flash = compare(whole-flash.Total(), whole)
	r.StaticRAM = compare(linked.staticRAM-flash.StaticRAM, linked.staticRAM)
	r.RAM = r.StaticRAM
	gems, err := measureGems(manifests, objects)
	for i := range gems {
		gems[i].Flash = compare(0, gems[i].Flash.Added)
	}
	r.setGems(gems)
	return r, err
}

// fileSystemOffsets says where a tree states the start of its file system on an RP2350. The first that matches holds.
var fileSystemOffsets = []struct {
	file    string
	pattern *regexp.Regexp
}{
	{r2p2Gem + "/cmake/CMakeLists.txt", regexp.MustCompile(`(?s)PICO_RP2350.*?\bLFS_FLASH_TARGET_OFFSET=(0x[[:xdigit:]]+)`)},
	{"mrbgems/picoruby-littlefs/ports/rp2040/flash_hal.c", regexp.MustCompile(`(?s)PICO_RP2350.*?define\s+LFS_FLASH_TARGET_OFFSET\s+\(?(0x[[:xdigit:]]+)`)},
	{r2p2Gem + "/cmake/CMakeLists.txt", regexp.MustCompile(`(?s)PICO_RP2350.*?\bFLASH_TARGET_OFFSET=(0x[[:xdigit:]]+)`)},
}

// checkFileSystem refuses an image that would overwrite the user's files. The linker's region is the whole flash.
func (b *r2p2Build) checkFileSystem(flash Figure) error {
	for _, place := range fileSystemOffsets {
		path := filepath.Join(b.tree.Root, place.file)
		text, _ := os.ReadFile(path) // another tree has it elsewhere
		if match := place.pattern.FindSubmatch(text); match != nil {
			start, err := strconv.ParseInt(string(match[1]), 0, 64)
			if err != nil || flash.AOT <= Size(start) {
				return err
			}
			return overlap(path, flash, Size(start))
		}
	}
	return &diag.Error{
		ID: "no_r2p2", At: diag.Position{File: b.tree.Root},
		Cause: "this tree does not say where its file system starts, so the image might overwrite it",
		Fix:   "define LFS_FLASH_TARGET_OFFSET for PICO_RP2350 in " + fileSystemOffsets[1].file,
	}
}

func overlap(path string, flash Figure, start Size) error {
	fix := "take gems out of the build config"
	if room := start - flash.Bytecode; room > 0 {
		fix = fmt.Sprintf("pass --flash-budget %d, or %s", room, fix)
	}
	return &diag.Error{
		ID: "reaches_file_system", At: diag.Position{File: path}, Fix: fix,
		Cause: fmt.Sprintf("the image takes %v bytes, and would overwrite %v of the file system, which starts at %#x", flash.AOT, flash.AOT-start, int(start)),
	}
}
