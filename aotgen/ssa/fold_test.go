package ssa_test

import (
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/aotgen/ssa/ssatest"
	"github.com/mrbaot/mrbaot/guards"
)

func TestSimplifyOrdersCharacters(t *testing.T) {
	f := ssatest.Parse(t, "func f(v1:char, v2:char) (int)\nb0():\nv3:int = char_cmp v1, v2\nreturn v3")[0]
	a, b, sign := f.Params[0], f.Params[1], f.Blocks[0].Instrs[0].Result()
	zero, one := ssa.Int(guards.Int, 0), ssa.Int(guards.Int, 1)
	for _, test := range []struct {
		name       string
		op, wantOp *guards.Op
		args, want [2]*ssa.Value
	}{
		{"a < b", guards.IntLt, guards.CharLt, [2]*ssa.Value{sign, zero}, [2]*ssa.Value{a, b}},
		{"a >= b", guards.IntLe, guards.CharLe, [2]*ssa.Value{zero, sign}, [2]*ssa.Value{b, a}},
		{"against another number", guards.IntLt, guards.IntLt, [2]*ssa.Value{sign, one}, [2]*ssa.Value{sign, one}},
	} {
		if op, args := ssa.Simplify(test.op, test.args[:]); op != test.wantOp || [2]*ssa.Value(args) != test.want {
			t.Errorf("%s became %s %v", test.name, op.Name, args)
		}
	}
}
