// Package ctext puts users' text into C source, where it has to stay text.
package ctext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Quote gives a C string literal. Question marks are escaped against trigraphs.
// Other bytes get all three octal digits, so that a digit after them stays a digit.
func Quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\' || b == '?':
			out.WriteString(`\` + string(b))
		case b == '\n':
			out.WriteString(`\n`)
		case b < ' ' || b > '~':
			fmt.Fprintf(&out, `\%03o`, b)
		default:
			out.WriteByte(b)
		}
	}
	return out.String() + `"`
}

// Bytes gives the lines of an array's initialiser, without its braces.
func Bytes(content []byte) string {
	var text []byte
	for line := range slices.Chunk(content, 32) {
		for _, b := range line {
			text = append(strconv.AppendUint(text, uint64(b), 10), ',')
		}
		text = append(text, '\n')
	}
	return string(text)
}

// InComment gives text as a comment can hold it: in printable ASCII, without backslashes.
func InComment(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '\\' {
			return '_'
		}
		return r
	}, text)
}
