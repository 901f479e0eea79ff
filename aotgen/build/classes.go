package build

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// IsA gives v.is_a?(class).
func (b *Builder) IsA(v *abstract.Value, class *program.Class) *abstract.Value {
	v = b.Current(v)
	if kind := types.KindOf(class.Name); kind != types.Object && class.Attached == nil {
		return b.isOfCoreClass(v, kind)
	}
	isDecided := v.IsResolvable() && (v.Exact || v.Class == nil || v.Class.IsA(class))
	if isDecided {
		fact := ssa.Dep{Kind: ssa.IsKindOf, Receiver: b.ClassOf(v.Proof), Owner: class}
		if fact.Receiver.IsA(class) {
			fact.Int = 1
		}
		b.Rely(fact)
		return abstract.Bool(fact.Int != 0)
	}
	result := abstract.Boolean(b.Emit(guards.IsKindOf, b.Peek(v), b.ClassToken(class)))
	result.Test = &abstract.Test{Subject: v, IfTrue: types.Any, IfFalse: types.Any, Claim: b.claimOfInstances(class)}
	return result
}

func (b *Builder) isOfCoreClass(v *abstract.Value, kind types.Kind) *abstract.Value {
	op := guards.DescendsFrom[kind]
	mayBeSubclass := op != nil && v.Kinds&types.Object != 0 && v.Shape == abstract.Real && !v.IsPlainObject()
	if !mayBeSubclass {
		return b.KindTest(v, kind)
	}
	result := abstract.Boolean(b.Emit(op, v.SSA))
	result.Test = &abstract.Test{Subject: v, IfTrue: kind | types.Object, IfFalse: types.Any &^ kind, Claim: types.Claim{Kinds: kind}}
	return result
}

func (t *Target) claimOfInstances(class *program.Class) types.Claim {
	var refs []types.ClassRef
	for _, c := range append(t.Program.Descendants(class), class) {
		if !c.IsModule && c.Attached == nil && c.Name != "Numeric" {
			refs = append(refs, types.ClassRef{Name: c.Name})
		}
	}
	return types.ClaimOf(refs...)
}
