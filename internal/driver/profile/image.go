package profile

import (
	"cmp"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// image is the functions of a linked program.
type image struct {
	wordSize  int
	functions []*function // by address
	anchor    uint64      // the address of startFunction, as a pointer to it has it
	calls     *thumbCalls // only for a board, whose stacks have to be sifted
}

type function struct {
	name       string
	start, end uint64
	role       role
}

// role is what a C function has to do with running Ruby.
type role uint8

const (
	library      role = iota // works for whoever calls it
	vmLoop                   // the interpreter
	vmPart                   // a piece of the interpreter, which may call a C method
	vmHelper                 // the interpreter calls it while the callee's frame is half made
	collector                // the GC
	nativeCode               // generated
	nativeHelper             // mrbaot's runtime
)

var (
	collectorFunction = regexp.MustCompile(`^mrb_(incremental_gc|full_gc|garbage_collect|gc_step|gc_mark|gc_free)`)
	// These are static in gc.c. The C compiler may have inlined the functions that call them.
	collectorPart    = regexp.MustCompile(`incremental|mark|sweep|scan|^obj_free|^gc_drive|^clear_all_old`)
	vmHelperFunction = regexp.MustCompile(`^mrb_(vm_|method_search|stack_extend|gc_arena|env_unshare)`)
)

// roleOf goes by a function's name and, if it is static, by its file.
func roleOf(name, file string) role {
	switch {
	case strings.HasPrefix(name, "mrb_vm_exec"):
		return vmLoop
	case collectorFunction.MatchString(name), file == "gc.c" && collectorPart.MatchString(name):
		return collector
	case isGenerated(file):
		return nativeCode
	case strings.HasPrefix(name, "mrbaot_"), strings.HasPrefix(name, "aot_"), strings.HasPrefix(file, "mrbaot_"):
		return nativeHelper
	case vmHelperFunction.MatchString(name):
		return vmHelper
	case file == "vm.c":
		return vmPart
	}
	return library
}

func isGenerated(file string) bool { return strings.HasSuffix(file, ".aot.c") }

func readImage(file *elf.File, path string) (*image, error) {
	symbols, _ := file.Symbols()
	im := &image{wordSize: 4}
	if file.Class == elf.ELFCLASS64 {
		im.wordSize = 8
	}
	source := ""
	for _, symbol := range symbols {
		kind := elf.ST_TYPE(symbol.Info)
		if kind == elf.STT_FILE {
			source = symbol.Name
		}
		if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			source = ""
		}
		if kind != elf.STT_FUNC || symbol.Size == 0 {
			continue
		}
		if symbol.Name == startFunction {
			im.anchor = symbol.Value
		}
		name, _, _ := strings.Cut(symbol.Name, ".") // without the C compiler's .cold or .isra.0
		f := &function{name: name, start: symbol.Value, role: roleOf(name, source)}
		if file.Machine == elf.EM_ARM {
			f.start &^= thumbBit
		}
		if own, isInPart := target.FunctionOfPart(name); isInPart {
			f.name, f.role = own, nativeCode
		}
		f.end = f.start + symbol.Size
		im.functions = append(im.functions, f)
	}
	if im.anchor == 0 {
		return nil, &diag.Error{
			ID: "no_profiler", At: diag.Position{File: path},
			Cause: fmt.Sprintf("the program has no symbol %s, so its samples cannot be named", startFunction),
			Fix:   "remove the linker flag that strips symbols from the build config",
		}
	}
	slices.SortStableFunc(im.functions, func(a, b *function) int { return cmp.Compare(a.start, b.start) })
	return im, nil
}

// outside stands for a function of a shared library.
var outside = &function{}

func (im *image) functionAt(address uint64) *function {
	after := sort.Search(len(im.functions), func(i int) bool { return im.functions[i].start > address })
	if after == 0 || address >= im.functions[after-1].end {
		return outside
	}
	return im.functions[after-1]
}
