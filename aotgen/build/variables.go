package build

// A path remembers the variables that it has read or written, and where they live, which other compilers
// call load elimination. A holder is an object, or nil for a global and for a variable of the running block's envs.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Forget drops what stores may have made untrue.
func (b *Builder) Forget(stores *abstract.Stores) {
	b.Path.Forget(stores)
	b.walker.NoteStores(stores)
}

func isClassVariable(name string) bool { return strings.HasPrefix(name, "@@") }

// upvarFormat is no name that Ruby could have.
const upvarFormat = "^%d.%d"

// UpvarName names a register of the env that many blocks further out than the running block's own.
func UpvarName(level, register int) string { return fmt.Sprintf(upvarFormat, level, register) }

// upvarTokens gives the level and the register in such a name, or nils for any other.
func upvarTokens(name string) (level, register *ssa.Value) {
	var l, r int
	if _, err := fmt.Sscanf(name, upvarFormat, &l, &r); err != nil {
		return nil, nil
	}
	return ssa.Token(l), ssa.Token(r)
}

func isUpvar(name string) bool { return strings.HasPrefix(name, "^") }

func (b *Builder) slotOf(holder *abstract.Value, name string) *ssa.Value {
	known := b.Path.Field(holder, name)
	if known != nil && known.Slot != nil {
		return known.Slot
	}
	place := func(class *program.Class) *ssa.Value {
		return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Place, Class: class, Text: name})
	}
	var slot *ssa.Value
	holder = b.Current(holder)
	switch {
	case isUpvar(name):
		level, register := upvarTokens(name)
		slot = b.Emit(guards.FindUpvar, b.walker.OwnProc(), level, register)
	case holder == nil:
		slot = b.Emit(guards.FindGlobal, SymbolToken(name), place(nil))
	case holder.Class != nil && holder.Class.Attached != nil:
		slot = b.Emit(guards.FindClassVar, holder.SSA, SymbolToken(name), place(holder.Class))
	default:
		slot = b.Emit(guards.FindIvar, holder.SSA, ssa.Token(b.layoutsOf(holder.Class)), SymbolToken(name), place(holder.Class))
	}
	if known != nil {
		known.Slot = slot
	}
	return slot
}

// layoutsOf says how the objects of a class and of its descendants are expected to keep their variables.
func (b *Builder) layoutsOf(class *program.Class) (layouts int) {
	if class == nil || class.Name == "Object" {
		return guards.InShape | guards.InTable
	}
	for _, c := range append(b.Program.Descendants(class), class) {
		layouts |= b.VM.ExpectedLayout(c.Variables().Count)
	}
	return layouts
}

// isExpectedToBeSet reports whether an object should have got the variable when it was made.
func (b *Builder) isExpectedToBeSet(holder *abstract.Value, name string) bool {
	if holder == nil || holder.Class == nil || holder.Class.Attached != nil {
		return false
	}
	mayLackIt := func(c *program.Class) bool {
		return !c.Variables().Initial[name] || b.walker.IsRunningAny(c.Variables().Initialisers)
	}
	return !mayLackIt(holder.Class) && !slices.ContainsFunc(b.Program.Descendants(holder.Class), mayLackIt)
}

// Freeze freezes an object.
func (b *Builder) Freeze(object *abstract.Value) {
	b.Emit(guards.Freeze, b.Box(object))
	b.Forget(&abstract.Stores{MovesSlots: true})
}

// Read gives a variable.
func (b *Builder) Read(holder *abstract.Value, name string, claim types.Claim) *abstract.Value {
	holder = b.Current(holder)
	if holder != nil && holder.Shape == abstract.Instance {
		return b.Part(holder, name)
	}
	if known := b.Path.Field(holder, name); known != nil {
		known.Claim = claim
		return b.Claimed(known.Value, claim)
	}
	slot := b.slotOf(holder, name)
	loaded := b.Emit(guards.Load, slot)
	if isClassVariable(name) {
		b.Require(b.Emit(guards.IsDefined, loaded), report.Raises, "the class variable is not set")
	} else if !isUpvar(name) {
		loaded = b.Emit(guards.NilIfUnset, loaded)
	}
	loaded.Name = strings.TrimLeft(name, "@$^.0123456789")
	v := abstract.Unknown(loaded, claim)
	b.Path.Remember(abstract.Field{Holder: holder, Name: name, Value: v, Slot: slot, Claim: claim})
	return v
}

// Claimed gives v a claim, unless it has one that says as much. What comes out of a shared container is
// claimed more narrowly by each of its users.
func (b *Builder) Claimed(v *abstract.Value, claim types.Claim) *abstract.Value {
	v = b.Current(v)
	if v.Claim.Known() {
		claim.Kinds |= v.Claim.Kinds & types.Falsy
		if claim.Kinds.Within(types.Falsy) || !claim.IsNarrowerThan(v.Claim) {
			return v
		}
	}
	return b.Path.Become(v, v.WithClaim(claim))
}

// Write sets a variable.
func (b *Builder) Write(holder *abstract.Value, name string, v *abstract.Value) {
	if holder != nil {
		if b.Current(holder).Shape == abstract.Instance && b.SetPart(holder, name, v) {
			return
		}
		holder = b.Escape(holder)
	}
	boxed := b.Box(v)
	if isClassVariable(name) {
		b.Read(holder, name, types.Claim{}) // the VM adds a new one, since that is a definition
	}
	slot := b.slotOf(holder, name)
	stored := abstract.Field{Holder: holder, Name: name, Value: v, IsSet: true}
	exists := isUpvar(name)
	if known := b.Path.Field(holder, name); known != nil {
		stored.Claim = known.Claim
		exists = exists || known.IsSet || b.Current(known.Value).Kinds&types.Nil == 0 || isClassVariable(name)
	}
	// Adding a variable may move all the others, so a guard that none is added pays.
	if !exists && b.isExpectedToBeSet(holder, name) {
		b.EmitFor(report.OutOfDomain, "the first assignment of "+name, guards.RequireSet, slot)
		exists = true
	}

	switch {
	case isUpvar(name):
		level, _ := upvarTokens(name)
		b.Emit(guards.StoreUpvar, b.walker.OwnProc(), level, slot, boxed)
	case holder == nil:
		b.Emit(guards.StoreGlobal, slot, SymbolToken(name), boxed)
	case exists:
		b.EmitFor(report.OutOfDomain, "a frozen object", guards.RequireUnfrozen, holder.SSA)
		b.Emit(guards.Store, holder.SSA, slot, boxed)
	default:
		b.Emit(guards.StoreOrAdd, holder.SSA, slot, SymbolToken(name), boxed)
	}
	if exists {
		stored.Slot = slot
	}
	b.Forget(&abstract.Stores{Names: map[string]bool{name: true}, MovesSlots: !exists})
	b.Path.Remember(stored)
}
