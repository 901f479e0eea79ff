package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// keyword lifts KEY_P, KARG and KEYEND. KARG deletes what it reads, so that KEYEND finds what is left over.
func (l *lifter) keyword(in *rite.Insn) {
	keywords := l.get(l.frame().irep.Params().Positional() + 1)
	if keywords.Shape == abstract.Hash {
		l.unmadeKeyword(in, keywords)
		return
	}
	hash := l.ProveKind(keywords, types.Hash).SSA
	if in.Op == rite.KeyEnd {
		isEmpty := l.Emit(guards.IntEq, l.Emit(guards.HashSize, hash), build.Integer(0))
		l.Require(isEmpty, report.Raises, "an unknown keyword")
		l.next()
		return
	}
	key := abstract.Symbol(in.Sym).SSA
	isGiven := l.Emit(guards.HashHas, hash, key)
	if in.Op == rite.KeyP {
		l.finish(in.A, abstract.Boolean(isGiven))
		return
	}
	l.Require(isGiven, report.Raises, "a missing keyword")
	l.finishClaimed(in.A, abstract.Known(l.Emit(guards.HashTake, hash, key), types.Any))
}

func (l *lifter) unmadeKeyword(in *rite.Insn, keywords *value) {
	i := slices.Index(keywords.Names, in.Sym)
	switch {
	case in.Op == rite.KeyP:
		l.finish(in.A, abstract.Bool(i >= 0))
	case in.Op == rite.KeyEnd && len(keywords.Names) == 0:
		l.next()
	case in.Op == rite.KeyEnd || i < 0:
		l.EndColdPath(report.Raises, "a missing or unknown keyword")
	default:
		names := slices.Delete(slices.Clone(keywords.Names), i, i+1)
		parts := slices.Delete(slices.Clone(keywords.Parts), i, i+1)
		l.SetParts(keywords, names, parts)
		l.finishClaimed(in.A, keywords.Parts[i])
	}
}
