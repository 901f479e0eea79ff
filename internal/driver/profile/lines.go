package profile

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// nativeLines leads from an address to Ruby: by DWARF to a line of generated C, and by that C's comments to a line of Ruby.
type nativeLines struct {
	ruby    *rubyIndex
	rows    []codeRange // by address
	inlined []codeRange // the calls that the C compiler has inlined, each before those inside it
	files   map[string][][]Frame
}

// codeRange is the machine code of one line of C. Its frames are the innermost first.
type codeRange struct {
	start, end uint64
	frames     []Frame
}

func readNativeLines(data *dwarf.Data, ruby *rubyIndex) (*nativeLines, error) {
	lines := &nativeLines{ruby: ruby, files: map[string][][]Frame{}}
	var files []*dwarf.LineFile
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			slices.SortStableFunc(lines.rows, func(a, b codeRange) int { return cmp.Compare(a.start, b.start) })
			return lines, err
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		switch {
		case entry.Tag == dwarf.TagCompileUnit && !isGenerated(name):
			entries.SkipChildren()
		case entry.Tag == dwarf.TagCompileUnit:
			files, err = lines.addUnit(data, entry)
		case entry.Tag == dwarf.TagInlinedSubroutine:
			err = lines.addInlined(data, entry, files)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (n *nativeLines) addUnit(data *dwarf.Data, unit *dwarf.Entry) ([]*dwarf.LineFile, error) {
	table, err := data.LineReader(unit)
	if table == nil || err != nil {
		return nil, err
	}
	previous := dwarf.LineEntry{EndSequence: true}
	for {
		var row dwarf.LineEntry
		if err := table.Next(&row); errors.Is(err, io.EOF) {
			return table.Files(), nil
		} else if err != nil {
			return nil, err
		}
		if !previous.EndSequence && row.Address > previous.Address {
			n.rows = append(n.rows, codeRange{previous.Address, row.Address, n.framesOf(previous.File, previous.Line)})
		}
		previous = row
	}
}

func (n *nativeLines) addInlined(data *dwarf.Data, call *dwarf.Entry, files []*dwarf.LineFile) error {
	file, _ := call.Val(dwarf.AttrCallFile).(int64)
	line, _ := call.Val(dwarf.AttrCallLine).(int64)
	if int(file) >= len(files) {
		return nil
	}
	frames := n.framesOf(files[file], int(line))
	if frames == nil {
		return nil
	}
	ranges, err := data.Ranges(call)
	for _, r := range ranges {
		n.inlined = append(n.inlined, codeRange{r[0], r[1], frames})
	}
	return err
}

// framesOf gives nil for a line that is in no method's function.
func (n *nativeLines) framesOf(file *dwarf.LineFile, line int) []Frame {
	if file == nil || !isGenerated(file.Name) {
		return nil
	}
	byLine, isRead := n.files[file.Name]
	if !isRead {
		text, _ := os.ReadFile(file.Name) // a build that remaps its paths gets methods without lines
		byLine = n.ruby.framesByLine(string(text))
		n.files[file.Name] = byLine
	}
	if line < 1 || line > len(byLine) {
		return nil
	}
	return byLine[line-1]
}

// at gives the frames that the code at an address stands for, the innermost first.
func (n *nativeLines) at(address uint64) (frames []Frame) {
	after := sort.Search(len(n.rows), func(i int) bool { return n.rows[i].start > address })
	if after > 0 && address < n.rows[after-1].end {
		frames = slices.Clone(n.rows[after-1].frames)
	}
	for _, call := range slices.Backward(n.inlined) {
		if call.start <= address && address < call.end {
			frames = append(frames, call.frames...)
		}
	}
	return frames
}

var lineComment = regexp.MustCompile(`^  /\* (.+):(\d+) \*/$`)

// framesByLine gives each line of generated C its frames: the function's method and, above that, one that it inlines.
func (r *rubyIndex) framesByLine(c string) (all [][]Frame) {
	var definition Frame
	var frames []Frame
	for text := range strings.SplitSeq(c, "\n") {
		name, _, _ := strings.Cut(text, "(")
		if method, ok := r.functions[name]; ok {
			definition, frames = method, []Frame{method}
		} else if match := lineComment.FindStringSubmatch(text); match != nil && frames != nil {
			line, _ := strconv.Atoi(match[2])
			own := frames[len(frames)-1]
			if found, ok := r.find(place{match[1], line}, definition.Method); ok && found.Method == definition.Method {
				frames = []Frame{found}
			} else if ok {
				frames = []Frame{found, own}
			}
		}
		all = append(all, frames)
		if text == "}" {
			frames = nil
		}
	}
	return all
}
