package passes

// The pass "refill" serves a scanner that keeps its current character in a variable: `@char = text[i]`. Where nothing
// else can have the String that the variable held, that is filled with the new character, and none is made.
//
// The gem's state remembers one such String, the *sole* one. The invariant: only one variable refers to it. So it is
// forgotten wherever another reference could arise, or the variable could get another String at the same address:
//
//   - at a start, and after a call through a target, since other code has run;
//   - where native code reads such a variable, unless it only looks at the String, and drops it before the next refill;
//   - where native code stores anything else in such a variable.
//
// An operation that copies an object's variables without naming them would have to forget it too. Only Hash#dup does
// that, and native code stores no variable in the plain Hashes that it serves.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// refilling is the pass at work on a library.
type refilling struct {
	names     map[string]bool // of the variables that are given characters
	mayRefill map[*ssa.Func]bool
}

func refillChars(funcs []*ssa.Func) {
	r := refilling{names: map[string]bool{}, mayRefill: map[*ssa.Func]bool{}}
	for _, f := range funcs {
		for in := range f.Instrs() {
			r.mayRefill[f] = r.mayRefill[f] || storesChar(in) || in.Op == guards.Invoke
			if storesChar(in) && in.Args[1].IsResultOf(guards.FindIvar, guards.FindAmong) {
				r.names[namedBy(in.Args[1].Def)] = true
			}
		}
	}
	if len(r.names) == 0 {
		return
	}
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, f := range funcs {
			if !r.mayRefill[f] && slices.ContainsFunc(f.Callees(), func(callee *ssa.Func) bool { return r.mayRefill[callee] }) {
				r.mayRefill[f], hasGrown = true, true
			}
		}
	}
	for _, f := range funcs {
		r.rewrite(f)
	}
}

func storesChar(in *ssa.Instr) bool {
	return in.Op == guards.Store && in.Args[2].IsResultOf(guards.NewChar) && !in.Args[2].Def.Protected
}

// namedBy gives the variable that an instruction finds.
func namedBy(find *ssa.Instr) string {
	isSymbol := func(v *ssa.Value) bool { return v.Is(ssa.Symbol) }
	return find.Args[slices.IndexFunc(find.Args, isSymbol)].Const.Text
}

func (r refilling) mentionsName(in *ssa.Instr) bool {
	return slices.ContainsFunc(in.Args, func(v *ssa.Value) bool { return v.Is(ssa.Symbol) && r.names[v.Const.Text] })
}

func (r refilling) rewrite(f *ssa.Func) {
	slots := r.slotsOf(f)
	escaping := r.escapingStrings(f, slots)
	for _, b := range f.Blocks {
		var rewritten []*ssa.Instr
		forget := func(at *ssa.Instr) {
			rewritten = append(rewritten, &ssa.Instr{Op: guards.ForgetSole, Site: at.Site})
		}
		for _, in := range b.Instrs {
			made := charMadeFor(in, rewritten)
			if made >= 0 && slots[in.Args[1]] && !escaping[in.Args[2]] {
				// It moves past the store's guards, since it cannot be taken back.
				refill := rewritten[made]
				refill.Op, refill.Args = guards.RefillChar, []*ssa.Value{refill.Args[0], in.Args[1]}
				rewritten = append(slices.Delete(rewritten, made, made+1), refill, in)
				continue
			}
			if in.Callee != nil && f.IsStart {
				forget(in)
			}
			rewritten = append(rewritten, in)
			if r.endsSoleness(in, slots, escaping) {
				forget(in)
			}
		}
		b.Instrs = rewritten
	}
}

// charMadeFor gives the index, among the instructions before a store, of the one that makes its character. It is -1 if
// there is none, or if anything between uses the String.
func charMadeFor(store *ssa.Instr, before []*ssa.Instr) int {
	if !storesChar(store) {
		return -1
	}
	char := store.Args[2]
	made, isUsed := slices.Index(before, char.Def), false
	for _, in := range before[made+1:] {
		in.Operands(func(v **ssa.Value) { isUsed = isUsed || *v == char })
	}
	if isUsed {
		return -1
	}
	return made
}

func (r refilling) endsSoleness(in *ssa.Instr, slots, escaping valueSet) bool {
	switch {
	case in.Op == guards.Invoke:
		return true
	case in.Op == guards.Load:
		return escaping[in.Result()]
	case in.Op == guards.RequireSet, in.Op == guards.Mark, in.Result() != nil && slots[in.Result()]:
		return false
	}
	return r.mentionsName(in) || slices.ContainsFunc(in.Args, func(v *ssa.Value) bool { return slots[v] })
}

// slotsOf finds where those variables lie. A block's parameter is the slot of one variable on every way in.
func (r refilling) slotsOf(f *ssa.Func) valueSet {
	slots := valueSet{}
	for in := range f.Instrs() {
		if in.Op != nil && in.Op.Result == guards.Slot && r.mentionsName(in) {
			slots[in.Result()] = true
		}
	}
	spread(slots, flowsOf(f))
	return slots
}

// escapingStrings finds the values that may be the String of such a variable, and that are more than looked at.
func (r refilling) escapingStrings(f *ssa.Func, slots valueSet) valueSet {
	held := valueSet{}
	for in := range f.Instrs() {
		switch {
		case in.Op == guards.Load && slots[in.Args[0]]:
			held[in.Result()] = true
		case storesChar(in) && slots[in.Args[1]]:
			held[in.Args[2]] = true
		}
	}
	if len(held) == 0 {
		return nil
	}
	flows := flowsOf(f)
	spread(held, flows)

	ifHeld := func(v *ssa.Value) *ssa.Value {
		if held[v] {
			return v
		}
		return nil
	}
	escaping := r.outlivingRefills(f, findLiveness(f, ifHeld))
	storesOf := map[*ssa.Value]int{}
	for in := range f.Instrs() {
		for i, v := range in.Args {
			isOwnStore := i == 2 && storesChar(in) && slots[in.Args[1]] && storesOf[v] == 0
			if isOwnStore {
				storesOf[v]++
			} else if held[v] && !onlyLooks(in, v) {
				escaping[v] = true
			}
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.End.Args {
			escaping[v] = escaping[v] || (held[v] && b.End.Kind == ssa.Return)
		}
	}
	for i := range flows {
		flows[i].from, flows[i].to = flows[i].to, flows[i].from
	}
	spread(escaping, flows)
	return escaping
}

// outlivingRefills gives the values that are live after an instruction which may refill, other than the one that it stores.
func (r refilling) outlivingRefills(f *ssa.Func, live *liveness) valueSet {
	outliving := valueSet{}
	for _, b := range f.Blocks {
		live.walk(b, liveVisitor{running: func(in *ssa.Instr, values valueSet) {
			if !storesChar(in) && in.Op != guards.Invoke && !r.mayRefill[in.Callee] {
				return
			}
			for v := range values {
				outliving[v] = outliving[v] || !storesChar(in) || v != in.Args[2]
			}
		}})
	}
	return outliving
}

// passingOps give their operand again, or its bytes.
var passingOps = []*guards.Op{guards.NilIfUnset, guards.UnboxObject, guards.Keep, guards.TextOfString, guards.TextForLoop}

var lookingOps = []*guards.Op{guards.IsKind, guards.IsBuiltFrom[types.String], guards.Identical, guards.HoldsFor}

// onlyLooks reports whether an instruction neither changes the String nor keeps it.
func onlyLooks(in *ssa.Instr, v *ssa.Value) bool {
	if v.Rep == guards.Text || slices.Contains(passingOps, in.Op) || slices.Contains(lookingOps, in.Op) {
		return true
	}
	plainResults := []guards.Rep{guards.Bool, guards.Int, guards.Float, guards.Char}
	return in.Has(guards.Peeks) && !in.Has(guards.Writes|guards.Builds) && slices.Contains(plainResults, in.Op.Result)
}

// flow says that one value may be another.
type flow struct{ from, to *ssa.Value }

func flowsOf(f *ssa.Func) (flows []flow) {
	for in := range f.Instrs() {
		if slices.Contains(passingOps, in.Op) {
			flows = append(flows, flow{in.Args[0], in.Result()})
		}
	}
	for _, b := range f.Blocks {
		if b.End.Kind == ssa.Jump {
			for i, v := range b.End.Args {
				flows = append(flows, flow{v, b.End.Edges[0].Params[i]})
			}
		}
	}
	return flows
}

// spread adds all that the values flow to.
func spread(values valueSet, flows []flow) {
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, each := range flows {
			if values[each.from] && !values[each.to] {
				values[each.to], hasGrown = true, true
			}
		}
	}
}
