package observe

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// part says whether a sighting is of a value, or of what it holds.
type part string

const (
	whole     part = "self"
	element   part = "element"
	hashKey   part = "key"
	hashValue part = "value"
)

// sighting is a class that a probe met.
type sighting struct {
	part      part
	class     types.ClassRef // without a name if the class has none
	ancestors []string
	caller    diag.Position
}

// ErrNotLoaded means that the observed programs never ran the library's bytecode.
var ErrNotLoaded = errors.New("the observed program did not load the gem's bytecode")

// impliedResults has the ancestors of what the instructions return that name no register.
var impliedResults = map[rite.Op]string{rite.RetNil: "NilClass", rite.RetTrue: "TrueClass", rite.RetFalse: "FalseClass"}

// Read adds what observed programs wrote. It skips a line that a crash cut short.
func (o *Observer) Read(log []byte) error {
	loaded := false
	for line := range bytes.Lines(log) {
		fields := strings.Split(strings.TrimRight(string(line), "\r\n"), "\t")
		if len(fields) != 6 {
			continue
		}
		switch index, err := strconv.Atoi(fields[0]); {
		case fields[1] == "loaded":
			loaded = true
		case fields[1] == "missing":
			o.missing[fields[2]] = true
		case err == nil && 0 <= index && index < len(o.probes):
			o.note(index, parseSighting(fields))
		}
	}
	if !loaded {
		return ErrNotLoaded
	}
	return nil
}

func parseSighting(fields []string) sighting {
	s := sighting{part: part(fields[1]), ancestors: strings.Split(fields[3], ",")}
	s.class.Name, s.class.Singleton = strings.CutPrefix(fields[2], ".")
	if strings.HasPrefix(s.class.Name, "#") {
		s.class.Name = ""
	}
	s.caller.File = fields[4]
	s.caller.Line, _ = strconv.Atoi(fields[5])
	s.caller.Line = max(s.caller.Line, 0)
	return s
}

func (o *Observer) note(index int, s sighting) {
	if implied := impliedResults[o.probes[index].in.Op]; implied != "" {
		if s.part != whole {
			return
		}
		s.class, s.ancestors = types.ClassRef{Name: implied}, []string{implied, "Object", "Kernel", "BasicObject"}
	}
	if !slices.ContainsFunc(o.seen[index], func(old sighting) bool { return old.part == s.part && old.class == s.class }) {
		o.seen[index] = append(o.seen[index], s)
	}
}

// Claims gives the classes seen at each site that ran.
func (o *Observer) Claims() map[sites.Key]types.Claim {
	claims := map[sites.Key]types.Claim{}
	for i, p := range o.probes {
		if claim := claimOf(o.seen[i], whole); claim.Kinds != 0 && p.site.Irep != nil {
			claims[p.site] = claims[p.site].Union(claim)
		}
	}
	return claims
}

func claimOf(seen []sighting, of part) (claim types.Claim) {
	for _, s := range seen {
		switch one := types.ClaimOf(s.class); {
		case s.part != of:
		case s.class.Name == "":
			claim = claim.Union(types.Claim{Kinds: types.Object})
		case one.Kinds.Within(types.Bool): // a run seldom shows both
			claim.Kinds |= types.Bool
		default:
			claim = claim.Union(one)
		}
	}
	return claim
}
