package policy

import (
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/aotgen/ssa/ssatest"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// straight is a body of so many instructions, which names these methods.
func straight(size int, names ...string) *rite.Irep {
	body := &rite.Irep{Syms: names}
	for pc := range size {
		body.Insns = append(body.Insns, rite.Insn{Op: rite.Nop, PC: pc, Next: pc + 1})
	}
	return body
}

func TestAllowance(t *testing.T) {
	tiny, small, middling, large := straight(tinyBody), straight(SmallBody), straight(ObjectBody), straight(ObjectBody+1)
	for _, test := range []struct {
		name             string
		call             Call
		roomy, inCompact int
	}{
		{"tiny", Call{Body: tiny}, plainGrowth, compactGrowth},
		{"tiny, in a large function", Call{Body: tiny, FunctionSize: RoomySize}, plainGrowth, compactGrowth},
		{"tiny, in a crowded function", Call{Body: tiny, FunctionSize: crowdedSize}, 0, 0},
		{"small", Call{Body: small}, plainGrowth, 0},
		{"small, in a large function", Call{Body: small, FunctionSize: RoomySize}, 0, 0},
		{"small and deep", Call{Body: small, Depth: 4}, 0, 0},
		{"small and deep, in a loop", Call{Body: small, Depth: 4, IsInLoop: true}, plainGrowth, 0},
		{"middling", Call{Body: middling}, 0, 0},
		{"middling, with an unmade object", Call{Body: middling, HasUnmadeObject: true}, objectGrowth, 0},
		{"small, with an unmade object in a short loop", Call{Body: small, HasUnmadeObject: true, IsInShortLoop: true}, objectGrowth, objectGrowth},
		{"large, with an unmade object", Call{Body: large, HasUnmadeObject: true}, 0, 0},
		{"large, with a block", Call{Body: large, MustInline: true}, MostSize, MostSize},
		{"first round of a recursion", Call{Body: small, Running: 1, Depth: 1}, plainGrowth, 0},
		{"second round", Call{Body: small, Running: 2, Depth: 2}, 0, 0},
		{"recursion with a block", Call{Name: "walk", Body: straight(5, "walk"), MustInline: true, Running: 1}, 0, 0},
		{"nested iterator of the core", Call{Name: "each", Body: straight(5, "each"), IsCore: true, MustInline: true, Running: 1}, MostSize, MostSize},
		{"iterator without a block", Call{Body: straight(200, "to_enum"), IsCore: true}, MostSize, MostSize},
	} {
		roomy, inCompact := Policy{}.Allowance(test.call), Policy{Compact: true}.Allowance(test.call)
		if roomy != test.roomy || inCompact != test.inCompact {
			t.Errorf("%s: got %d and, in compact code, %d; want %d and %d", test.name, roomy, inCompact, test.roomy, test.inCompact)
		}
	}
}

func TestWhatPays(t *testing.T) {
	plain, compact, widened := Policy{}, Policy{Compact: true}, Policy{Widened: true}
	for name, test := range map[string]struct{ got, want bool }{
		"an entry that saves nothing":              {plain.PaysForEntry(0, false, true), false},
		"an entry that saves a little":             {plain.PaysForEntry(500, false, true), true},
		"the same in compact code":                 {compact.PaysForEntry(500, false, true), false},
		"a large gain, and no native return":       {compact.PaysForEntry(9000, false, false), false},
		"a small gain and a loop":                  {compact.PaysForEntry(500, true, true), true},
		"a way back that saves less than it costs": {plain.PaysForWayBack(wayBackCost - 1), false},
		"the same when widened":                    {widened.PaysForWayBack(wayBackCost - 1), true},
		"a way back after the VM's call":           {plain.WantsWayBack(false, false), true},
		"the same in compact code, at the end":     {compact.WantsWayBack(false, false), false},
		"the same with a block to come":            {compact.WantsWayBack(false, true), true},
		"a way back after a native call":           {plain.WantsWayBack(true, false), false},
		"a send without a cache costs more":        {plain.InstructionCost(rite.Send) > Policy{CachesMethods: true}.InstructionCost(rite.Send), true},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %t", name, test.got)
		}
	}
}

func TestEstimate(t *testing.T) {
	for _, test := range []struct {
		reason        report.Reason
		saved, chance float64
	}{
		{report.Raises, 100, 1},                       // the exit is cold, and does not count
		{report.CallsVM, (100 - exitCost) / 2.0, 0.5}, // it is taken half of the time
	} {
		f := ssatest.Parse(t, "func f(v1:bool) ()\nb0():\nbranch v1, b1, b2\nb1():\nreturn\nb2():\nexit decline")[0]
		f.Blocks[1].Saved, f.Blocks[2].End.Site.Reason = 100, test.reason
		outlook := Estimate(f, func(*ssa.Func) Outlook { return Outlook{} })[0]
		if outlook.Saved != test.saved || f.Blocks[0].End.Chance != test.chance {
			t.Errorf("%s: saves %v with the chance %v, want %v and %v", test.reason, outlook.Saved, f.Blocks[0].End.Chance, test.saved, test.chance)
		}
	}
}
