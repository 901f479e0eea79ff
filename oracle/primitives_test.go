package oracle

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// A primitive only fires on claims about its operands, so inference must be able to follow each one's result.
func TestCoreSignaturesCoverThePrimitives(t *testing.T) {
	p, err := program.Load(nil, program.Facts{})
	check(t, err)
	env, err := sigs.Load(p, nil, nil, nil, nil)
	check(t, err)
	for _, row := range guards.Primitives {
		receivers := []*sigs.Class{env.Class(row.Module).Meta()}
		if row.Module == "" {
			receivers = nil
			for _, kind := range row.Receiver.Each() {
				receivers = append(receivers, env.Class(kind.String()))
			}
		}
		for _, receiver := range receivers {
			for _, name := range row.Names {
				takesRow := func(ancestor *sigs.Class) bool {
					m := ancestor.Signature(name)
					return m != nil && slices.ContainsFunc(m.Overloads, func(f *rbs.Function) bool { return f.Accepts(len(row.Args)) })
				}
				isInternal := strings.HasPrefix(name, "__") || name == "initialize"
				if !isInternal && !slices.ContainsFunc(receiver.Ancestors(), takesRow) {
					t.Errorf("add %s with %d arguments to sigs/core.rbs", receiver.MemberName(name), len(row.Args))
				}
			}
		}
	}
}
