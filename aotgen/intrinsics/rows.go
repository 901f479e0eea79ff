package intrinsics

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// liftRow follows the call through the primitive table, and says whether it had a row for it.
func (c *Call) liftRow() bool {
	rows := c.fittingRows()
	if len(rows) == 0 {
		return false
	}
	fact := c.Fact
	if fact == nil && slices.ContainsFunc(rows, func(row *guards.Primitive) bool { return row.Has(guards.Shared) }) {
		// The row calls the VM's function, which only a lookup can find.
		fact = c.BuiltinFact(c.Receiver.Proof, c.Name, false)
		if fact == nil {
			return false
		}
	}
	c.chooseRow(rows, 0, func(row *guards.Primitive) {
		result := c.emitRow(row, fact)
		if row.Has(guards.Partial) {
			c.finishUnlessUndefined(result)
		} else {
			c.Finish(result)
		}
	})
	return true
}

// Convert gives the result of a builtin without arguments that has one row, such as Float#to_s.
func Convert(b *build.Builder, receiver *abstract.Value, name string) *abstract.Value {
	c := &Call{Builder: b, Name: name, Receiver: receiver}
	return c.emitOnlyRow()
}

func (c *Call) emitOnlyRow() *abstract.Value { return c.emitRow(c.fittingRows()[0], c.ownFact()) }

// fittingRows lists the primitives that fit what the receiver is and what the arguments are expected to be.
func (c *Call) fittingRows() (rows []*guards.Primitive) {
	for _, row := range guards.Named(c.Name) {
		isInRuby := c.Fact != nil && c.Fact.Kind == ssa.FindsBytecode
		if row.IsInRuby() == isInRuby && c.fitsReceiver(row) && c.fitsArguments(row) && c.hasWhatItNeeds(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *Call) fitsReceiver(row *guards.Primitive) bool {
	if row.Module != "" {
		return c.isFrom(row.Module)
	}
	return row.Receiver == c.Current(c.Receiver).Kinds
}

func (c *Call) fitsArguments(row *guards.Primitive) bool {
	if !slices.EqualFunc(c.Args, row.Args, c.MayBe) {
		return false
	}
	if row.Has(guards.Hashes) && !c.MayBe(c.Args[0], guards.PlainKeys) {
		return false // its guard would always fail
	}
	return len(c.Args) == 0 || !row.Has(guards.Claimed) || c.Current(c.Args[0]).Expected().Known()
}

func (c *Call) hasWhatItNeeds(row *guards.Primitive) bool {
	usesFloats := row.Result == types.Float || slices.Contains(row.Args, types.Float)
	switch {
	case usesFloats && c.VM.NoFloat:
		return false
	case row.Has(guards.Shared) && c.Fact != nil && c.Fact.After != nil:
		return false // the fact for a `super` has no room for a function
	case row.Needs != "" && c.neededFact(row) == nil:
		return false
	case row.IsInRuby() && c.factsOfRuby(row) == nil:
		return false
	}
	return !row.Has(guards.Compares) || c.comparisonFacts() != nil
}

func (c *Call) neededFact(row *guards.Primitive) *ssa.Dep {
	return c.BuiltinFact(c.Current(c.Receiver).Proof, row.Needs, false)
}

// factsOfRuby gives what a row for a method in Ruby relies on, or nil.
func (c *Call) factsOfRuby(row *guards.Primitive) []ssa.Dep {
	use := build.CoreUse{Classes: []*program.Class{c.Fact.Receiver}, Names: []string{c.Name}, Unsent: []string{"raise"}}
	for _, name := range row.Reaches {
		class := c.Program.Class(name)
		if class != nil {
			use.Classes = append(use.Classes, class)
		}
		if class != nil && types.KindOf(name) == types.Object {
			use.Classes = append(use.Classes, class.Singleton())
		}
	}
	return c.FactsOfCore(use)
}

// comparisonFacts gives what a row that Compares relies on, with Object's == first, or nil.
func (c *Call) comparisonFacts() []*ssa.Dep {
	identity := c.IdentityFact(c.AnyObject())
	if identity == nil {
		return nil
	}
	facts := []*ssa.Dep{identity}
	for _, kind := range guards.Plain.Each() {
		if kind == types.Float && c.VM.NoFloat {
			continue
		}
		own := c.EqualityFacts(kind)
		if own == nil {
			return nil
		}
		facts = append(facts, own...)
	}
	return facts
}

// chooseRow proves the arguments from the i-th on, with a branch where that decides between rows.
func (c *Call) chooseRow(rows []*guards.Primitive, i int, follow func(*guards.Primitive)) {
	if i == len(c.Args) {
		follow(rows[0])
		return
	}
	arg := c.Current(c.Args[i])
	var alternatives []abstract.Proof
	for _, row := range rows {
		kinds := []types.Kind{row.Args[i]}
		if row.Args[i] == abstract.Numeric {
			kinds = (abstract.Numeric & arg.Expected().Kinds).Each()
		}
		for _, kind := range kinds {
			if !slices.Contains(alternatives, abstract.OfKinds(kind)) {
				alternatives = append(alternatives, abstract.OfKinds(kind))
			}
		}
	}
	c.Split(arg, alternatives, func(arg *abstract.Value) {
		rejects := func(row *guards.Primitive) bool { return !arg.Kinds.Within(row.Args[i]) }
		c.chooseRow(slices.DeleteFunc(slices.Clone(rows), rejects), i+1, follow)
	}, nil)
}

// emitRow emits a row whose arguments have been proved.
func (c *Call) emitRow(row *guards.Primitive, fact *ssa.Dep) *abstract.Value {
	if row.Needs != "" {
		c.Rely(*c.neededFact(row))
	}
	if row.IsInRuby() {
		c.RelyOnAll(c.factsOfRuby(row))
		c.SkipFramesOfRuby()
		c.Save(float64(row.Op.Cost)) // its Ruby takes far longer
	}
	var function *ssa.Value
	if row.Has(guards.Shared) {
		function = c.FunctionToken(fact)
	} else if fact != nil {
		c.Rely(*fact)
	}
	if row.Op == nil {
		return c.Receiver
	}
	if row.Receiver == types.String && row.Op.Has(guards.Writes) {
		c.BeforeChangingText(nil)
	}

	args := c.operandsOf(row)
	if row.Has(guards.Seeks) {
		args = append(args, c.soughtObject())
	}
	if function != nil {
		args = append(args, function)
	}
	if row.Has(guards.Compares) {
		facts := c.comparisonFacts()
		for _, fact := range facts {
			c.Rely(*fact)
		}
		args = append(args, c.FactToken(facts[0]))
	}
	// The VM's method does the same work, so only the send is saved.
	c.Save(float64(row.Op.Cost))
	result := c.Emit(row.Op, args...)
	if row.Has(guards.GivesUp) {
		c.Require(c.Emit(guards.IsDefined, result), report.OutOfDomain, row.Op.Name)
	}
	return c.resultOf(row, result)
}

// soughtObject gives the last operand of a row that Seeks.
func (c *Call) soughtObject() *ssa.Value {
	if pattern := c.Current(c.Args[0]); c.VM.UTF8 && pattern.Shape == abstract.Real {
		return c.Peek(pattern)
	}
	return ssa.Nil(guards.Boxed)
}

// operandsOf gives the receiver and the arguments as a row's operation takes them.
func (c *Call) operandsOf(row *guards.Primitive) []*ssa.Value {
	values := c.Args
	if row.Module == "" {
		values = append([]*abstract.Value{c.Receiver}, c.Args...)
	}
	// Objects are made first, so that no text is held while something allocates.
	operands := make([]*ssa.Value, len(values))
	for i, v := range values {
		operands[i] = c.operand(row, i, c.Current(v))
	}
	for i, v := range values {
		if row.Op.Args[i] == guards.Text {
			operands[i] = c.Text(v)
		}
	}
	return operands
}

// operand gives the i-th operand of a row, unless that is a text.
func (c *Call) operand(row *guards.Primitive, i int, v *abstract.Value) *ssa.Value {
	switch row.Op.Args[i] {
	case guards.Boxed:
		isKept := (row.Has(guards.Keeps) && i > 0) || row.Has(guards.Aliases)
		if isKept || v.Kinds != types.String {
			return c.Box(v)
		}
		return c.Peek(v)
	case guards.Float:
		if v.Kinds == types.Integer {
			return c.Emit(guards.RoundFloat, c.Number(v)) // the VM boxes it as a Float on the way
		}
		return v.SSA
	case guards.Int:
		if row.Has(guards.Wide) {
			return v.SSA
		}
		return c.SmallInteger(v)
	}
	if v.IsFolded() {
		c.Make(v)
	}
	return nil
}

func (c *Call) resultOf(row *guards.Primitive, result *ssa.Value) *abstract.Value {
	switch {
	case row.Has(guards.GivesReceiver):
		return c.Receiver
	case row.Has(guards.GivesLast):
		return c.Args[len(c.Args)-1]
	case row.Has(guards.Fresh) && row.Result == types.String && !row.Has(guards.Shared):
		return abstract.NewOwned(result)
	case row.Has(guards.Shared | guards.Partial):
		return abstract.Unknown(result, types.Claim{Kinds: row.Result})
	}
	result.IsObject = result.Const == nil && abstract.OfKinds(row.Result).IsOnHeap()
	return abstract.OfRep(result, row.Result)
}
