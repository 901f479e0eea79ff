package intrinsics

// These methods give a view: a substring that is only made if it escapes.

import (
	"cmp"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func sliceOfChars(c *Call) *abstract.Value { return slice(c, true) }

func sliceOfBytes(c *Call) *abstract.Value { return slice(c, false) }

// slice lifts String#[] and byteslice, with a start and a length or with a Range that has not been made.
func slice(c *Call, byChars bool) *abstract.Value {
	op, bounds := guards.SpanOfSlice, c.Args
	flags := []*ssa.Value{build.FlagToken(byChars)}
	if len(c.Args) == 1 && c.Args[0].Shape == abstract.Range {
		first, last, excludesEnd := c.Args[0].Parts[0], c.Args[0].Parts[1], c.Args[0].ExcludesEnd
		if c.Current(last).Kinds == types.Nil {
			last, excludesEnd = abstract.Int(-1), false
		}
		op, bounds = guards.SpanOfRange, []*abstract.Value{first, last}
		flags = append(flags, build.FlagToken(excludesEnd))
	}
	if len(bounds) != 2 || !c.mayAllBe(bounds, types.Integer) {
		return nil
	}
	from, to := c.SmallInteger(bounds[0]), c.SmallInteger(bounds[1])
	source := c.SourceOf(c.Receiver)
	span := c.Emit(op, append([]*ssa.Value{source.Base.SSA, source.Text, from, to}, flags...)...)
	return c.viewOfSpan(source.Base, source.First, span, types.Integer|types.Nil, c.Current(c.Receiver).FoldOfSubstring())
}

func (c *Call) viewOfSpan(base *abstract.Value, offset, span *ssa.Value, kinds types.Kind, fold abstract.Fold) *abstract.Value {
	c.Save(policy.BytecodeCost(rite.String))
	first := abstract.Known(c.Emit(guards.SmallAdd, offset, c.Emit(guards.SpanFirst, span)), types.Integer)
	count := abstract.Known(c.Emit(guards.SpanCount, span), kinds)
	return abstract.NewView(base, first, count, fold)
}

var (
	// trimmedEnds holds the last argument of guards.SpanOfTrim.
	trimmedEnds = map[string]int{"lstrip": 1, "rstrip": 2, "strip": 3, "chomp": 4}
	foldsOfTrim = map[string]abstract.Fold{"downcase": abstract.Downcased, "upcase": abstract.Upcased, "chomp": abstract.Copied}
)

// leadingNUL is added to those where a NUL at the start counts as a space.
const leadingNUL = 8

// trim lifts the methods that drop a String's ends or change its case.
// For all but chomp, VMs differ beyond ASCII, so there the view is of the VM's own result.
func trim(c *Call) *abstract.Value {
	fact := c.ownFact()
	if fact == nil {
		return nil
	}
	source := c.SourceOf(c.Receiver)
	holder := source.Base
	if c.VM.UTF8 && c.Name != "chomp" {
		changesCase := build.FlagToken(trimmedEnds[c.Name] == 0)
		result := c.Emit(guards.UnlessASCII, source.Base.SSA, source.Text, c.FunctionToken(fact), changesCase)
		c.Require(c.Emit(guards.IsDefined, result), report.Raises, "the String is not UTF-8")
		holder = abstract.Known(result, types.String)
	}
	fold := cmp.Or(foldsOfTrim[c.Name], c.Current(c.Receiver).FoldOfSubstring())
	ends := trimmedEnds[c.Name]
	if c.VM.StripsLeadingNUL {
		ends |= leadingNUL
	}
	span := c.Emit(guards.SpanOfTrim, holder.SSA, source.Base.SSA, source.Text, source.First, ssa.Token(ends))
	return c.viewOfSpan(holder, build.Integer(0), span, types.Integer, fold)
}
