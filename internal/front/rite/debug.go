package rite

import (
	"errors"
	"fmt"
)

// The encodings of a line table.
const (
	linePerByte = iota
	linePairs
	linePackedDeltas
)

// lineRun says that the code from pc on comes from a line.
type lineRun struct {
	pc, line int
	file     string
}

// readLines reads the debug section into each instruction's File and Line.
func readLines(c *cursor, root *Irep) error {
	files := c.texts(c.u16())
	return root.walkUntilError(func(r *Irep) error {
		c.bytes(4) // the record's size
		var runs []lineRun
		for range c.u16() {
			more, err := readLineTable(c, files)
			if err != nil {
				return err
			}
			runs = appendFileRuns(runs, more)
		}
		r.assignLines(runs)
		return c.err()
	})
}

// readLineTable reads the lines of the part of a scope that comes from one file. The first run starts that part.
func readLineTable(c *cursor, files []string) ([]lineRun, error) {
	start, fileIndex, count, encoding := c.u32(), c.u16(), c.u32(), c.u8()
	if c.short {
		return nil, errTruncated
	}
	if fileIndex >= len(files) {
		return nil, errors.New("a line table names a file that is not listed")
	}
	file := files[fileIndex]
	runs := []lineRun{{start, 0, file}}
	switch encoding {
	case linePerByte:
		for i := 0; i < count && !c.short; i++ {
			runs = append(runs, lineRun{start + i, c.u16(), file})
		}
	case linePairs:
		for i := 0; i < count && !c.short; i++ {
			runs = append(runs, lineRun{c.u32(), c.u16(), file})
		}
	case linePackedDeltas:
		deltas := cursor{rest: c.bytes(count)}
		var pc, line uint32 // a step back is a delta that wraps around
		for len(deltas.rest) > 0 {
			pc += deltas.packed()
			line += deltas.packed()
			runs = append(runs, lineRun{int(pc), int(uint16(line)), file})
		}
	default:
		return nil, fmt.Errorf("a line table has the unknown encoding %d", encoding)
	}
	return runs, c.err()
}

// appendFileRuns adds the next file's runs, which take over from where that file starts.
func appendFileRuns(runs, next []lineRun) []lineRun {
	for len(runs) > 0 && runs[len(runs)-1].pc >= next[0].pc {
		runs = runs[:len(runs)-1]
	}
	return append(runs, next...)
}

func (r *Irep) assignLines(runs []lineRun) {
	var current lineRun
	for i := range r.Insns {
		in := &r.Insns[i]
		for len(runs) > 0 && runs[0].pc <= in.PC {
			current, runs = runs[0], runs[1:]
		}
		in.File, in.Line = current.file, current.line
	}
}

// readLocals reads the names of local variables.
func readLocals(c *cursor, root *Irep) error {
	names := c.texts(c.u32())
	return root.walkUntilError(func(r *Irep) error {
		for register := 1; register < r.NLocals; register++ {
			switch index := c.u16(); {
			case c.short:
				return errTruncated
			case index == noName:
			case index < len(names):
				r.Locals[register] = names[index]
			default:
				return errors.New("a local variable has a name that is not listed")
			}
		}
		return c.err()
	})
}

func (r *Irep) walkUntilError(visit func(*Irep) error) (err error) {
	r.Walk(func(scope *Irep) {
		if err == nil {
			err = visit(scope)
		}
	})
	return err
}
