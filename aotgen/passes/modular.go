package passes

// The pass "modular" finds the products that are only wanted modulo some number, as in hashes and random numbers:
// (a * b + c) & mask, or % m. The VM would make a Bignum on the way, and one operation that does all three need not exit.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

var modularOps = map[*guards.Op]*guards.Op{guards.IntAnd: guards.MaskedProduct, guards.IntMod: guards.ProductModulo}

func fuseModular(f *ssa.Func) {
	uses := map[*ssa.Value]int{}
	f.Operands(func(v **ssa.Value) { uses[*v]++ })
	for _, b := range f.Blocks {
		// An exit that names a step counts as a use, so none of those can miss it.
		stepOf := func(v *ssa.Value, op *guards.Op) *ssa.Instr {
			if !v.IsResultOf(op) || !v.Def.MayGiveBignum || uses[v] > 1 || !slices.Contains(b.Instrs, v.Def) {
				return nil
			}
			return v.Def
		}
		var fused []*ssa.Instr
		for _, in := range b.Instrs {
			if modularOps[in.Op] != nil {
				fused = append(fused, fuse(in, stepOf)...)
			}
		}
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool { return slices.Contains(fused, in) })
	}
}

// fuse has a mask or a remainder do the steps that lead to it, if it can, and gives those.
func fuse(last *ssa.Instr, stepOf func(*ssa.Value, *guards.Op) *ssa.Instr) (steps []*ssa.Instr) {
	operand, addend := last.Args[0], ssa.Int(guards.Int, 0)
	if sum := stepOf(operand, guards.IntAdd); sum != nil {
		steps = append(steps, sum)
		operand, addend = sum.Args[0], sum.Args[1]
		if stepOf(operand, guards.IntMul) == nil {
			operand, addend = addend, operand
		}
	}
	product := stepOf(operand, guards.IntMul)
	if product == nil {
		return nil
	}
	last.Op, last.Args = modularOps[last.Op], []*ssa.Value{product.Args[0], product.Args[1], addend, last.Args[1]}
	last.Site = product.Site
	return append(steps, product)
}
