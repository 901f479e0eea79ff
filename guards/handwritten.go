package guards

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

var (
	lineComment = regexp.MustCompile(`//.*`)
	symbolName  = regexp.MustCompile(`MRB_SYM\((\w+)\)`)
)

// handwritten reads Class#new and, where it is there, BasicObject#!= out of class.c, so that the
// ordinary inliner serves them. A misreading only fails the fingerprint at run time.
func handwritten(classC string, ops *rite.OpTable) map[string]*rite.Irep {
	bodies := map[string]*rite.Irep{}
	for name, prefix := range map[string]string{"new": "new", "!=": "neq"} {
		code := regexp.MustCompile(`(?s)\b` + prefix + `_iseq\[\] = \{(.*?)\};`).FindStringSubmatch(classC)
		sizes := regexp.MustCompile(`\b` + prefix + `_irep = \{\s*(\d+), (\d+),`).FindStringSubmatch(classC)
		if code == nil || sizes == nil {
			continue
		}
		var syms []string
		for _, m := range symbolName.FindAllStringSubmatch(regexp.MustCompile(`\(`+prefix+`_syms,.*`).FindString(classC), -1) {
			syms = append(syms, m[1])
		}
		locals, _ := strconv.Atoi(sizes[1])
		registers, _ := strconv.Atoi(sizes[2])
		if irep, err := rite.Assemble(assemble(code[1], ops), locals, registers, syms, ops); err == nil {
			bodies[name] = irep
		}
	}
	return bodies
}

func assemble(text string, ops *rite.OpTable) []byte {
	var code []byte
	for _, field := range strings.Fields(strings.ReplaceAll(lineComment.ReplaceAllString(text, ""), ",", " ")) {
		if opcode, ok := ops.Number(strings.TrimPrefix(field, "OP_")); ok {
			code = append(code, opcode)
			continue
		}
		operand, _ := strconv.ParseUint(field, 0, 8)
		code = append(code, byte(operand))
	}
	return code
}
