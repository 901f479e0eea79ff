package emit

// A large library is also written as several C files, its parts, which compile side by side. Each holds a run of the
// functions, with the helpers and thunks that they use. The last holds the tables.

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// leastStableParts is the number of parts from which an edit leaves most of them as they were. That takes some RAM.
const leastStableParts = 4

// part is the code of one C file.
type part struct {
	funcs       []*ssa.Func
	definitions []string
	thunks      table[string] // their definitions
	numbers     []int         // that its code reads from a table, if it is stable
}

// partsText writes the library again, in so many files.
func (whole *file) partsText(count int) ([][]byte, error) {
	out := newFile(whole.Gem)
	runs := count
	hasRoomForGaps := RoundedUp(len(whole.symbols.items))*3 < none
	if count >= leastStableParts && !out.Compact && hasRoomForGaps {
		out.stabilise(whole)
		runs-- // every edit changes the tables, so they get a part to themselves
	}

	parts := make([]*part, count)
	divided := out.divide(runs)
	for i := range parts {
		parts[i] = &part{}
		if i < runs {
			parts[i].funcs = divided[i]
		}
	}
	out.isExported = usedAcross(parts)
	for _, p := range parts {
		out.write(p)
	}
	data, err := out.descriptor()
	if err != nil {
		return nil, err
	}

	texts := make([][]byte, count)
	for i, p := range parts[:count-1] {
		texts[i] = out.text(p, p.numbersDeclaration(), "")
	}
	texts[count-1] = out.text(parts[count-1], "", numbersDefinitions(parts)+data)
	return texts, nil
}

// usedAcross finds the functions that another part calls, or that the tables name.
func usedAcross(parts []*part) map[*ssa.Func]bool {
	partOf := map[*ssa.Func]*part{}
	for _, p := range parts {
		for _, f := range p.funcs {
			partOf[f] = p
		}
	}
	isUsed := map[*ssa.Func]bool{}
	for f, own := range partOf {
		isUsed[f] = isUsed[f] || f.IsStart
		for _, callee := range f.Callees() {
			isUsed[callee] = isUsed[callee] || partOf[callee] != own
		}
	}
	return isUsed
}

// divide cuts the functions into so many runs, by halving the largest again and again.
func (out *file) divide(count int) [][]*ssa.Func {
	runs, sizes := [][]*ssa.Func{out.Funcs}, []int{sizeOf(out.Funcs)}
	for len(runs) < count {
		largest := slices.Index(sizes, slices.Max(sizes))
		run := runs[largest]
		if sizes[largest] == 0 {
			return append(runs, make([][]*ssa.Func, count-len(runs))...)
		}
		cut := out.middleOf(run)
		runs = slices.Replace(runs, largest, largest+1, run[:cut], run[cut:])
		sizes = slices.Replace(sizes, largest, largest+1, sizeOf(run[:cut]), sizeOf(run[cut:]))
	}
	return runs
}

// sizeOf counts the instructions of a run. One that cannot be cut counts for nothing.
func sizeOf(run []*ssa.Func) (size int) {
	if len(run) < 2 {
		return 0
	}
	for _, f := range run {
		size += 1 + f.Size()
	}
	return size
}

// middleOf gives where to cut a run. For a stable library that is at the name with the least hash in its middle half,
// which stays the same when an edit makes some function longer or shorter.
func (out *file) middleOf(run []*ssa.Func) int {
	total := sizeOf(run)
	firstFrom := func(position int) int {
		i, before := 1, run[0].Size()
		for ; i < len(run)-1 && before < position; i++ {
			before += 1 + run[i].Size()
		}
		return i
	}
	if !out.isStable {
		return firstFrom(total / 2)
	}
	nearby := run[firstFrom(total/4) : firstFrom(total*3/4)+1]
	byHash := func(a, b *ssa.Func) int { return cmp.Compare(hashOf(a.Name), hashOf(b.Name)) }
	return slices.Index(run, slices.MinFunc(nearby, byHash))
}

func hashOf(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// write adds the definitions of a part's functions.
func (out *file) write(p *part) {
	out.part = p
	for _, f := range p.funcs {
		p.definitions = append(p.definitions, out.function(f))
	}
}

// text puts a C file together. Only the one with the tables has data.
func (out *file) text(p *part, declarations, data string) []byte {
	hasData := data != ""
	var declared table[*ssa.Func]
	for _, f := range p.funcs {
		declared.add(f)
		for _, callee := range f.Callees() {
			declared.add(callee)
		}
	}
	code := slices.Concat(p.thunks.items, p.definitions)
	if hasData {
		data += out.entry()
		code = append(code, out.entry(), out.settler())
		for _, f := range out.Starts {
			declared.add(f)
		}
	}

	opening := out.opening() + out.VM.Preamble() + fmt.Sprintf("#define AOT_GLOBAL(name) %s_##name\n", out.Loader)
	head := []string{opening, out.probes(hasData), out.state(hasData), declarations, guards.Helpers(code...)}
	pieces := slices.Concat(head, p.thunks.items, []string{out.prototypes(declared.items)}, p.definitions, []string{data})
	return []byte(strings.Join(pieces, ""))
}

// prototypes declares the functions. The symbols of those that are not static get the library's prefix.
func (out *file) prototypes(funcs []*ssa.Func) string {
	var text strings.Builder
	for _, f := range funcs {
		if out.isExported[f] {
			fmt.Fprintf(&text, "#define %s AOT_GLOBAL(%s)\n", f.Name, f.Name)
		}
		signature := (&function{file: out, f: f}).signature()
		text.WriteString(strings.ReplaceAll(signature, "\n", " ") + ";\n")
	}
	return text.String() + "\n"
}
