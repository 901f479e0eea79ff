package rite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// OpTable is one VM's numbering of the opcodes.
type OpTable struct {
	rows []opRow // by number
}

// opRow is a line of ops.h.
type opRow struct {
	name   string
	format string // a letter for each operand: B has one byte, S two and W three
	op     Op
	widens int // for an EXT prefix: bit 0 widens the first operand, and bit 1 the second
}

var (
	opcodeLine  = regexp.MustCompile(`(?m)^\s*OPCODE\(\s*(\w+)\s*,\s*(\w+)\s*\)`)
	knownFormat = regexp.MustCompile(`^(Z|W|[BS]{1,3})$`)
	prefixes    = map[string]int{"EXT1": 1, "EXT2": 2, "EXT3": 3}
	opsByName   = indexOpNames()
)

// impliedInts holds the value of each LoadInt that has it in its name.
var impliedInts = map[string]int64{
	"LOADI__1": -1, "LOADI_0": 0, "LOADI_1": 1, "LOADI_2": 2, "LOADI_3": 3,
	"LOADI_4": 4, "LOADI_5": 5, "LOADI_6": 6, "LOADI_7": 7,
}

func indexOpNames() map[string]Op {
	ops := map[string]Op{
		"LOADI8": LoadInt, "LOADINEG": LoadInt, "LOADI16": LoadInt, "LOADI32": LoadInt,
		"LOADT": LoadTrue, "LOADF": LoadFalse, "SEND0": Send, "SSEND0": SSend,
	}
	for name := range impliedInts {
		ops[name] = LoadInt
	}
	for op, name := range opNames {
		ops[name] = Op(op)
	}
	return ops
}

// ParseOps reads the text of a VM's mruby/ops.h.
func ParseOps(opsH []byte) (*OpTable, error) {
	table := &OpTable{}
	for _, match := range opcodeLine.FindAllSubmatch(opsH, -1) {
		name, format := string(match[1]), string(match[2])
		if !knownFormat.MatchString(format) {
			return nil, fmt.Errorf("ops.h gives %s the unknown operand format %s", name, format)
		}
		if format == "Z" {
			format = ""
		}
		table.rows = append(table.rows, opRow{name, format, opsByName[name], prefixes[name]})
	}
	switch {
	case len(table.rows) == 0:
		return nil, errors.New("ops.h declares no opcodes")
	case len(table.rows) > 256:
		return nil, fmt.Errorf("ops.h declares %d opcodes, more than fit a byte", len(table.rows))
	}
	return table, nil
}

// Unknown lists the VM's opcodes whose meaning this package does not know.
func (t *OpTable) Unknown() []string {
	var names []string
	for _, row := range t.rows {
		if row.op == Unknown && row.widens == 0 {
			names = append(names, row.name)
		}
	}
	return names
}

// Number returns the byte that encodes an opcode, named as ops.h names it: "CALL".
func (t *OpTable) Number(name string) (byte, bool) {
	number := slices.IndexFunc(t.rows, func(row opRow) bool { return row.name == name })
	if number < 0 {
		return 0, false
	}
	return byte(number), true
}

// terminatesBigints reports whether a NUL follows a Bignum literal. The format's version does not say:
// the NUL went away in the release that also dropped ARYDUP.
func (t *OpTable) terminatesBigints() bool {
	_, found := t.Number("ARYDUP")
	return found
}
