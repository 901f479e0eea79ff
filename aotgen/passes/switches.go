package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// buildSwitches turns a chain of comparisons of one value with constants into a switch.
func buildSwitches(f *ssa.Func) {
	const leastCases = 4
	preds, uses := f.Predecessors(), map[*ssa.Value]int{}
	f.Operands(func(v **ssa.Value) { uses[*v]++ })
	for _, b := range f.Blocks {
		subject, _ := comparison(b)
		end := ssa.End{Kind: ssa.Switch, Value: subject}
		at := b
		for subject != nil {
			v, n := comparison(at)
			isBare := at == b || len(preds[at.ID]) == 1 && len(at.Instrs) == 1 && v != nil && at.Instrs[0] == at.End.Value.Def && uses[at.End.Value] == 1
			if v != subject || !isBare {
				break
			}
			if !slices.Contains(end.Cases, n) {
				end.Cases, end.Edges = append(end.Cases, n), append(end.Edges, at.End.Edges[0])
			}
			at = at.End.Edges[1]
		}
		if len(end.Cases) >= leastCases {
			end.Edges = append(end.Edges, at)
			b.End = end
		}
	}
	f.Blocks = f.ReversePostorder()
}

// comparison gives the value and the constant that a block's branch compares.
func comparison(b *ssa.Block) (*ssa.Value, int64) {
	if b.End.Kind != ssa.Branch || b.End.Value.Def == nil {
		return nil, 0
	}
	if in := b.End.Value.Def; in.Op == guards.IntEq || in.Op == guards.CharEq {
		for i, arg := range in.Args {
			if arg.Is(ssa.Integer) && in.Args[1-i].Const == nil {
				return in.Args[1-i], arg.Const.Int
			}
		}
	}
	return nil, 0
}
