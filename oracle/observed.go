package oracle

import (
	"github.com/mrbaot/mrbaot/oracle/observe"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Observer returns probes for the table's library. Once it has read their log, give it to Merge.
func (t *Table) Observer() *observe.Observer { return observe.New(t.env, t.lib, t.sites) }

// Merge replaces the claim for each site that ran with the classes seen there, and returns how many sites that is.
// An expected nil stays where it keeps no number boxed, since tests seldom reach every end of input.
func (t *Table) Merge(o *observe.Observer) Join {
	claims := o.Claims()
	for key, seen := range claims {
		if old := t.facts[key]; seen.Kinds.Within(old.Claim.Kinds) && seen.Kinds&(types.Integer|types.Float) == 0 {
			seen.Kinds |= old.Claim.Kinds & types.Nil
		}
		t.set(key, types.Fact{Claim: seen, Source: types.FromObservation})
	}
	t.findings = o.Findings(t.findings)
	return Join{Joined: len(claims), Sites: len(t.sites)}
}

// RBS gives what inference found, or what was observed, as signatures for the gem.
func (t *Table) RBS() string { return sigs.Write(t.env.Program, t.lib, t.findings) }
