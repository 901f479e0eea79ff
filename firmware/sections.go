package firmware

// Which sections of the runtime's objects a linker keeps with --gc-sections: those that native code leads to.

import (
	"debug/elf"
	"fmt"
)

// object is an ELF object file, with what each of its sections refers to.
type object struct {
	sections []elf.SectionHeader
	symbols  []elf.Symbol
	uses     map[int][]elf.Symbol // by section
}

func readObject(path string) (*object, error) {
	file, err := openELF(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	o := &object{uses: map[int][]elf.Symbol{}}
	if o.symbols, err = file.Symbols(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, section := range file.Sections {
		o.sections = append(o.sections, section.SectionHeader)
		isRelocations := section.Type == elf.SHT_REL || section.Type == elf.SHT_RELA
		if !isRelocations || section.Entsize == 0 {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for ; len(data) >= int(section.Entsize); data = data[section.Entsize:] {
			// Symbols leaves out the null symbol, which has the number 0.
			if number := symbolOfRelocation(file, data); number > 0 && number <= len(o.symbols) {
				o.uses[int(section.Info)] = append(o.uses[int(section.Info)], o.symbols[number-1])
			}
		}
	}
	return o, nil
}

// symbolOfRelocation reads the field that follows a relocation's address.
func symbolOfRelocation(file *elf.File, entry []byte) int {
	if file.Class == elf.ELFCLASS32 {
		return int(elf.R_SYM32(file.ByteOrder.Uint32(entry[4:])))
	}
	return int(elf.R_SYM64(file.ByteOrder.Uint64(entry[8:])))
}

type sectionID struct {
	object *object
	index  int
}

// keptSections follows the references from what the first objects export, through all of them.
func keptSections(roots, all []*object) map[sectionID]bool {
	definitions := map[string]sectionID{}
	for _, o := range all {
		for _, symbol := range o.symbols {
			_, isKnown := definitions[symbol.Name]
			if !isKnown && isExternal(symbol) && symbol.Section != elf.SHN_UNDEF {
				definitions[symbol.Name] = sectionID{o, int(symbol.Section)}
			}
		}
	}

	isKept := map[sectionID]bool{}
	var keep func(id sectionID)
	keep = func(id sectionID) {
		if id.object == nil || isKept[id] {
			return
		}
		isKept[id] = true
		for _, symbol := range id.object.uses[id.index] {
			if isExternal(symbol) {
				keep(definitions[symbol.Name])
			} else {
				keep(sectionID{id.object, int(symbol.Section)})
			}
		}
	}
	for _, o := range roots {
		for _, symbol := range o.symbols {
			if elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL && symbol.Section != elf.SHN_UNDEF {
				keep(sectionID{o, int(symbol.Section)})
			}
		}
	}
	return isKept
}

func isExternal(symbol elf.Symbol) bool { return elf.ST_BIND(symbol.Info) != elf.STB_LOCAL }
