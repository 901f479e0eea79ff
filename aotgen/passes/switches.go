package passes

// The pass "switches" turns a chain of comparisons of one value with constants, as `case` and `elsif` leave them, into a
// switch, for which the C compiler can make a jump table. Each block after the first must hold only its comparison.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func buildSwitches(f *ssa.Func) {
	const leastCases = 4
	preds := f.Predecessors()
	uses := map[*ssa.Value]int{}
	f.Operands(func(v **ssa.Value) { uses[*v]++ })
	onlyCompares := func(b *ssa.Block) bool {
		condition := b.End.Value
		isOnlyInstr := len(b.Instrs) == 1 && b.Instrs[0] == condition.Def
		return isOnlyInstr && uses[condition] == 1 && len(preds[b.ID]) == 1
	}

	for _, b := range f.Blocks {
		subject, constant := comparison(b)
		if subject == nil {
			continue
		}
		end := ssa.End{Kind: ssa.Switch, Value: subject, Cases: []int64{constant}, Edges: []*ssa.Block{b.End.Edges[0]}}
		rest := b.End.Edges[1]
		for rest != b {
			compared, constant := comparison(rest)
			if compared != subject || !onlyCompares(rest) {
				break
			}
			if !slices.Contains(end.Cases, constant) { // the first of two equal cases wins
				end.Cases = append(end.Cases, constant)
				end.Edges = append(end.Edges, rest.End.Edges[0])
			}
			rest = rest.End.Edges[1]
		}
		if len(end.Cases) >= leastCases {
			end.Edges = append(end.Edges, rest)
			b.End = end
		}
	}
	f.Blocks = f.ReversePostorder()
}

// comparison gives the value and the constant that a block's branch compares, or nil.
func comparison(b *ssa.Block) (subject *ssa.Value, constant int64) {
	if b.End.Kind != ssa.Branch || !b.End.Value.IsResultOf(guards.IntEq, guards.CharEq) {
		return nil, 0
	}
	left, right := b.End.Value.Def.Args[0], b.End.Value.Def.Args[1]
	switch {
	case left.Is(ssa.Integer) && right.Const == nil:
		return right, left.Const.Int
	case right.Is(ssa.Integer) && left.Const == nil:
		return left, right.Const.Int
	}
	return nil, 0
}
