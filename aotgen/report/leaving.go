package report

import (
	"fmt"
	"regexp"
	"strconv"
)

// AlwaysLeaves is in the detail of a call that the VM makes because the callee would exit on every path.
const AlwaysLeaves = "which always leaves at "

var leavingDetail = regexp.MustCompile(`^.*?, ` + AlwaysLeaves + `(.*?):(\d+) \((.*)\)$`)

// LeavingAt gives the end of such a detail. It names the instruction at fault, and none of the calls on the way there.
func LeavingAt(exit Note) string {
	cause := exit.RootCause()
	return fmt.Sprintf(", %s%s:%d (%s)", AlwaysLeaves, cause.File, cause.Line, cause.Detail)
}

// RootCause gives the place and the detail of the exit that a note's callee always takes, or else the note itself.
func (n Note) RootCause() Note {
	parts := leavingDetail.FindStringSubmatch(n.Detail)
	if parts == nil {
		return n
	}
	line, _ := strconv.Atoi(parts[2])
	return Note{File: parts[1], Line: line, Detail: parts[3]}
}
