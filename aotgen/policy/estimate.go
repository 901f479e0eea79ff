package policy

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// Outlook is what running on from some point is expected to bring.
type Outlook struct {
	Saved  float64 // machine instructions, against bytecode
	IsCold bool    // it is an error's path
	// Catching is the machine instructions that go into catching what a rescue or ensure could see.
	Catching float64
}

// Estimate gives the outlook from the start of each block of a function, by ID.
// It also marks the branches to cold blocks as unlikely, since making an error's message is as cold as raising it.
func Estimate(fn *ssa.Func, ofCallee func(*ssa.Func) Outlook) []Outlook {
	const roundsOfLoop = 12
	order := fn.ReversePostorder()
	slices.Reverse(order)
	sweeps := 1
	if slices.ContainsFunc(order, func(b *ssa.Block) bool { return b.End.Then != nil || b.IsLoopHeader() }) {
		sweeps = roundsOfLoop
	}

	outlooks := make([]Outlook, fn.BlockLimit())
	for range sweeps {
		for _, b := range order {
			outlook := Outlook{Saved: b.Saved, IsCold: outlooks[b.ID].IsCold}
			for _, in := range b.Instrs {
				outlook.Catching += costOfCatching(in)
				if in.Callee != nil {
					outlook.add(ofCallee(in.Callee))
				}
			}
			outlook.add(onward(&b.End, outlooks))
			outlooks[b.ID] = outlook
		}
	}
	for _, b := range order {
		if b.End.Kind == ssa.Branch {
			b.End.Chance = chanceOfBranch(&b.End, outlooks)
		}
	}
	return outlooks
}

func costOfCatching(in *ssa.Instr) float64 {
	switch {
	case in.Protected && in.Op.Spare == "":
		return triedCost
	case in.Op == guards.Invoke && in.Args[1].Const.Int&int64(guards.ShapeProtected) != 0:
		return caughtCallCost / 2 // a C method is caught for less
	}
	return 0
}

func (o *Outlook) add(next Outlook) {
	o.Saved += next.Saved
	o.Catching += next.Catching
	o.IsCold = o.IsCold || next.IsCold
}

func chanceOfBranch(end *ssa.End, outlooks []Outlook) float64 {
	yes, no := outlooks[end.Edges[0].ID], outlooks[end.Edges[1].ID]
	switch {
	case yes.IsCold == no.IsCold:
		return end.Chance
	case yes.IsCold:
		return 0
	}
	return 1
}

// coldReasons are those of the exits that are not expected to be taken.
var coldReasons = []report.Reason{report.Raises, report.WrongType, report.FirstUse}

// onward gives the outlook of what follows a block.
func onward(end *ssa.End, outlooks []Outlook) Outlook {
	switch end.Kind {
	case ssa.Jump:
		return outlooks[end.Edges[0].ID]
	case ssa.Switch:
		// Only the point is switched on yet: its case 0, or else its default, is the ordinary way.
		if len(end.Cases) > 0 && end.Cases[0] == 0 {
			return outlooks[end.Edges[0].ID]
		}
		return outlooks[end.Edges[len(end.Edges)-1].ID]
	case ssa.Branch:
		yes, no := outlooks[end.Edges[0].ID], outlooks[end.Edges[1].ID]
		chance := chanceOfBranch(end, outlooks)
		return Outlook{
			Saved:    chance*yes.Saved + (1-chance)*no.Saved,
			Catching: chance*yes.Catching + (1-chance)*no.Catching,
			IsCold:   yes.IsCold && no.IsCold,
		}
	case ssa.Leave:
		outlook := Outlook{Saved: -ExitCost(len(end.Exit.Frames)), IsCold: slices.Contains(coldReasons, end.Site.Reason)}
		if end.Then != nil {
			outlook.Saved = outlook.Saved + outlooks[end.Then.ID].Saved - wayBackCost
		}
		return outlook
	}
	return Outlook{}
}
