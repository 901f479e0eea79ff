package firmware

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// program is a linked image.
type program struct {
	flash     []byte // from its first address
	staticRAM Size
}

func openELF(path string) (*elf.File, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, &diag.Error{
			ID: "not_elf", At: diag.Position{File: path},
			Cause: fmt.Sprintf("flash is measured in ELF files, and this is none (%v)", err),
			Fix:   "use a toolchain that writes ELF, such as arm-none-eabi-gcc",
		}
	}
	return file, nil
}

func readProgram(path string, board Board) (program, error) {
	file, err := openELF(path)
	if err != nil {
		return program{}, err
	}
	defer file.Close()
	var p program
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Filesz == 0 {
			continue
		}
		start := int64(segment.Paddr) - int64(board.chip.flashStart)
		end := start + int64(segment.Filesz)
		if start < 0 || end > int64(board.Flash) {
			return p, fmt.Errorf("%s: the segment at %#x is not in flash", path, segment.Paddr)
		}
		p.flash = append(p.flash, make([]byte, max(0, int(end)-len(p.flash)))...)
		if _, err := segment.ReadAt(p.flash[start:end], 0); err != nil {
			return p, err
		}
	}
	for _, section := range file.Sections {
		if isStaticRAM(section.SectionHeader) {
			p.staticRAM += Size(section.Size)
		}
	}
	return p, nil
}

func isStaticRAM(section elf.SectionHeader) bool {
	return section.Flags&elf.SHF_ALLOC != 0 && section.Flags&elf.SHF_WRITE != 0
}

// Flash is the most that ELF object files take once they are linked.
type Flash struct {
	Own    []Size // of each object
	Shared Size   // the weak functions, of which the linker keeps one copy
	// StaticRAM is their data and bss.
	StaticRAM Size
}

// Total adds it all up.
func (f Flash) Total() Size {
	total := f.Shared
	for _, size := range f.Own {
		total += size
	}
	return total
}

// ObjectFlash measures ELF object files of native code, and then those of the runtime, of which only what the first use counts.
func ObjectFlash(native, runtime []string) (Flash, error) {
	var objects []*object
	for _, path := range slices.Concat(native, runtime) {
		o, err := readObject(path)
		if err != nil {
			return Flash{}, err
		}
		objects = append(objects, o)
	}
	isKept := keptSections(objects[:len(native)], objects)

	flash, seen := Flash{Own: make([]Size, len(objects))}, map[string]bool{}
	for i, o := range objects {
		isShared := map[string]bool{}
		for _, symbol := range o.symbols {
			if elf.ST_BIND(symbol.Info) == elf.STB_WEAK {
				isShared[".text."+symbol.Name] = true
			}
		}
		for index, section := range o.sections {
			if !isKept[sectionID{o, index}] {
				continue
			}
			if isStaticRAM(section) {
				flash.StaticRAM += Size(section.Size)
			}
			align := max(section.Addralign, 1)
			switch size := Size((section.Size + align - 1) / align * align); {
			case section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOBITS:
			case !isShared[section.Name]:
				flash.Own[i] += size
			case !seen[section.Name]:
				flash.Shared, seen[section.Name] = flash.Shared+size, true
			}
		}
	}
	return flash, nil
}

// functionSizes gives the bytes of each C function of a library's objects, with the parts and copies
// (f.cold, f.constprop.0) that the compiler made of it.
func functionSizes(paths ...string) (map[string]Size, error) {
	sizes := map[string]Size{}
	for _, path := range paths {
		file, err := openELF(path)
		if err != nil {
			return nil, err
		}
		symbols, err := file.Symbols()
		file.Close()
		if err != nil {
			return nil, err
		}
		for _, symbol := range symbols {
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
				name, _, _ := strings.Cut(symbol.Name, ".")
				name, _ = target.FunctionOfPart(name)
				sizes[name] += Size(symbol.Size)
			}
		}
	}
	return sizes, nil
}
