package ssa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Listing prints the function for a reader. Each exit is written once, after the code, with the names of its frames' bodies.
func (f *Func) Listing(nameOf func(*rite.Irep) string) string {
	var exits []string
	label := func(e *Exit) string {
		if len(e.Frames) == 0 {
			return e.String()
		}
		frames := list(e.Frames, func(frame Frame) string {
			if frame.Fills {
				return "Array#initialize in C " + frame.String()
			}
			return nameOf(frame.Body) + " " + frame.String()
		})
		if !slices.Contains(exits, frames) {
			exits = append(exits, frames)
		}
		return fmt.Sprintf("x%d", slices.Index(exits, frames))
	}
	var text strings.Builder
	text.WriteString(f.format(label))
	for i, frames := range exits {
		fmt.Fprintf(&text, "x%d: %s\n", i, frames)
	}
	return text.String()
}
