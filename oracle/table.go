// Package oracle says what class each value in a gem's bytecode is expected to have, and on whose word.
// Nothing here is proof: the code generator guards every claim that it relies on.
package oracle

import (
	"io"

	"github.com/mrbaot/mrbaot/internal/diag"
	"github.com/mrbaot/mrbaot/internal/program"
	"github.com/mrbaot/mrbaot/internal/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// File is a named text.
type File struct {
	Name string
	Text []byte
}

// Inputs is what the oracle reads besides bytecode.
type Inputs struct {
	Signatures           []File // the gem's RBS
	DependencySignatures []File // the RBS of the gems that it depends on
	Sources              []File // the gem's Ruby, named as in the bytecode's line tables
}

// Table holds the claims for one library. A nil Table claims nothing.
type Table struct{}

// Result is the value that the instruction at pc leaves in its destination register.
func (t *Table) Result(irep *rite.Irep, pc int) types.Claim { return types.Claim{} }

// Param is a parameter of a method or block as callers pass it; for an optional one, when it is passed.
func (t *Table) Param(irep *rite.Irep, register int) types.Claim { return types.Claim{} }

// DeclaredParam is what the RBS says of one parameter.
type DeclaredParam struct {
	Register int
	Name     string
	RBS      string
	At       diag.Position
	Classes  []string // an argument must be is_a? one of these full paths
}

// Declared lists the parameters of m whose RBS rules something out.
func (t *Table) Declared(m *program.Method) []DeclaredParam { return nil }

// Infer types lib from its signatures and its code.
func Infer(p *program.Program, lib *program.Library, in Inputs) (*Table, error) { return &Table{}, nil }

// WriteJSON writes the table in the format of docs/types.md.
func (t *Table) WriteJSON(w io.Writer) error { return nil }

// ReadJSON reads what WriteJSON or Spinel wrote. The name is for messages.
func ReadJSON(name string, data []byte, p *program.Program, lib *program.Library, in Inputs) (*Table, error) {
	return &Table{}, nil
}

// Waits finds the methods of lib that reach a wait, each with the chain of calls from it to the wait.
func Waits(p *program.Program, lib *program.Library, table *Table) map[*program.Method][]string {
	return nil
}
