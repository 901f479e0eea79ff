package generate

import (
	"context"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// Dialect lists the grammar's flags for what only some VMs have.
type Dialect []string

// optionalGems are flags that hold if the build has the gem mruby-FLAG.
var optionalGems = []string{"catch", "enum_ext", "enumerator", "fiber", "struct", "task"}

func dialectOf(ctx context.Context, vm target.Options) (dialect Dialect, err error) {
	session, err := pipeline.Open(ctx, "", vm, false)
	if err != nil {
		return nil, err
	}
	if vm.Target != "host32" {
		dialect = append(dialect, "wide")
	}
	for _, name := range optionalGems {
		if session.Library("mruby-"+strings.ReplaceAll(name, "_", "-")) != nil {
			dialect = append(dialect, name)
		}
	}
	if session.Library("awkward") != nil {
		dialect = append(dialect, "awkward")
	}
	probe, err := session.SourceFile(ctx, "patterns.rb", []byte("case [1]\nin [a] then a\nend\n"))
	if err != nil {
		return nil, err
	}
	if _, err = session.Bytecode(ctx, session.Scratch, probe); isSyntaxError(err) {
		return dialect, nil
	}
	return append(dialect, "patterns"), err
}
