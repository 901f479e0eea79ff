// Package diag holds the messages that users see: each has an id, a position, a cause and a fix.
package diag

import (
	"fmt"
	"strings"
)

// Position is a place in a user's file. Line and Column count from 1; zero means unknown.
type Position struct {
	File   string
	Line   int
	Column int
}

func (p Position) String() string {
	switch {
	case p.Column > 0:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return p.File
}

// Error is a fault in the user's input or machine.
type Error struct {
	ID    string
	At    Position
	Cause string
	Fix   string
}

func (e *Error) Error() string {
	var text strings.Builder
	if e.At.File != "" {
		fmt.Fprintf(&text, "%s: ", e.At)
	}
	fmt.Fprintf(&text, "%s [%s]", e.Cause, e.ID)
	if e.Fix != "" {
		fmt.Fprintf(&text, "\n  fix: %s", e.Fix)
	}
	return text.String()
}
