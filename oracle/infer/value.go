package infer

import (
	"cmp"
	"slices"

	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const (
	maxAtoms      = 32 // classes in a value, and as many holes and individuals
	maxVagueAtoms = 4  // in one that is anything already, where they only lead to more work

	numeric = types.Integer | types.Float
	scalars = types.Falsy | types.True | numeric | types.Symbol | types.String
)

type flags uint8

const (
	anything flags = 1 << iota // it may also be of any other class
	rareNil                    // it may be the nil of an index out of range, or the like
	declared                   // it rests on a gem's signature,
	guessed                    // on how a value is used,
	hinted                     // or on another tool's word
)

// value is a set of classes. The zero value is empty: nothing is known to arrive yet. Values are immutable.
type value struct {
	kinds types.Kind // among scalars
	flags flags
	atoms []*atom // ordered by id
}

// atom is a member of a value that is more than a kind. With only class set, it is any direct instance of that class.
type atom struct {
	id    int
	class *sigs.Class // nil for a hole

	collection *collection
	closure    *scope
	signature  *procedure
	hole       *hole
	individual *individual

	family   *atom       // of a plain instance or a closure: what stands for it in a value that has no room
	isFamily bool        // it is also the instances of the class's descendants
	claim    types.Claim // of a family
}

// collection is the Arrays, Hashes, Ranges or Enumerators that one place makes.
type collection struct {
	params []port           // one for each type parameter of the class
	slots  []*cell          // for an Array of fixed length
	fields map[string]*cell // for a Hash that is written with Symbol keys
}

// port is where the values of a type variable are stored and fetched.
type port struct{ in, out *cell }

// procedure is a Proc of which only a signature is known.
type procedure struct {
	params  []*cell
	result  *cell
	isCrowd bool
}

var (
	unknown = value{flags: anything}
	boolean = value{kinds: types.Bool}
	null    = value{kinds: types.Nil}
	integer = value{kinds: types.Integer}
)

func (a *analysis) newAtom(class *sigs.Class) *atom {
	a.atoms++
	return &atom{id: a.atoms, class: class}
}

func (at *atom) value() value { return value{atoms: []*atom{at}} }

func (v value) with(f flags) value {
	v.flags |= f
	return v
}

func (v value) includes(other value) bool {
	if !other.kinds.Within(v.kinds) || other.flags&^v.flags != 0 {
		return false
	}
	news, overflows := v.lacks(other.atoms)
	return len(news) == 0 && !overflows
}

// lacks lists the atoms that a join would add, and reports whether it would lose a class instead.
func (v value) lacks(atoms []*atom) (news []*atom, overflows bool) {
	isVague := v.flags&anything != 0
	if len(atoms) == 0 || (isVague && len(v.atoms) >= maxVagueAtoms) {
		return nil, false
	}
	var counts *census
	rest := v.atoms
	for _, at := range atoms {
		for len(rest) > 0 && rest[0].id < at.id {
			rest = rest[1:]
		}
		isHeld := len(rest) > 0 && rest[0] == at
		if isHeld || at.isSpent() {
			continue
		}
		if counts == nil {
			counts = new(v.census())
		}
		added, isLost := v.standIn(at, counts)
		if added != nil && !slices.Contains(news, added) {
			news = append(news, added)
		}
		overflows = overflows || (isLost && !isVague)
	}
	return news, overflows
}

// standIn gives what a join adds for an atom that v lacks: that atom if there is room, or else a broader one, or nil.
func (v value) standIn(at *atom, counts *census) (added *atom, isLost bool) {
	count, room := counts.of(at), maxAtoms
	if at.isFamily || at.isCrowd() {
		room += maxAtoms // since it is the last resort
	}
	if *count < room {
		*count++
		return at, false
	}
	broader := at.family
	if at.closure != nil {
		at.closure.isCrowdedOut = true
	}
	if at.individual != nil {
		broader = at.individual.anyInstance
	}
	switch {
	case at.hole != nil:
		return nil, false
	case broader == nil:
		// One collection stands for the others of its class.
		return nil, !slices.ContainsFunc(v.atoms, func(held *atom) bool { return held.class == at.class })
	case slices.Contains(v.atoms, broader):
		return nil, false
	}
	return v.standIn(broader, counts)
}

// census counts the atoms of a value, by the limit that they come under.
type census struct{ holes, individuals, classes int }

func (c *census) of(at *atom) *int {
	switch {
	case at.hole != nil:
		return &c.holes
	case at.individual != nil:
		return &c.individuals
	}
	return &c.classes
}

func (v value) census() (counts census) {
	for _, at := range v.atoms {
		if !at.isSpent() {
			*counts.of(at)++
		}
	}
	return counts
}

// isFamily reports whether a member of a value is a family.
func (v value) isFamily() bool { return len(v.atoms) == 1 && v.atoms[0].isFamily }

// isSpent reports whether an atom is a hole that takes no more evidence.
func (at *atom) isSpent() bool { return at.hole != nil && at.hole.closed }

func (v value) join(other value) value {
	v.kinds |= other.kinds
	if len(v.atoms) == 0 {
		v.atoms = other.atoms
		return v.with(other.flags)
	}
	news, overflows := v.lacks(other.atoms)
	if overflows {
		v.flags |= anything
	}
	if len(news) > 0 {
		v.atoms = slices.DeleteFunc(append(news, v.atoms...), (*atom).isSpent)
		slices.SortFunc(v.atoms, func(x, y *atom) int { return x.id - y.id })
	}
	return v.with(other.flags)
}

func (v value) keepAtoms(keep func(*atom) bool) value {
	drop := func(at *atom) bool { return !keep(at) }
	if slices.ContainsFunc(v.atoms, drop) {
		v.atoms = slices.DeleteFunc(slices.Clone(v.atoms), drop)
	}
	return v
}

// known is v without what only says that it is unknown.
func (v value) known() value {
	v.flags &^= anything
	return v.keepAtoms(func(at *atom) bool { return at.hole == nil })
}

func (v value) truthy() value {
	v.kinds &^= types.Falsy
	v.flags &^= rareNil
	return v
}

// falsy assumes that an unknown value which fails a test is nil or false, as it must be.
func (v value) falsy() value {
	kept := value{kinds: v.kinds & types.Falsy}
	if v.flags&rareNil != 0 {
		kept.kinds |= types.Nil
	}
	if v.flags&anything != 0 {
		kept.kinds = types.Falsy
	}
	return kept
}

// substantial reports whether v has a class other than nil's and false's.
func (v value) substantial() bool {
	return !v.kinds.Within(types.Falsy) || slices.ContainsFunc(v.atoms, func(at *atom) bool { return at.hole == nil })
}

// openHoles calls visit for each hole in v that is not filled yet, and tells the hole that its evidence has changed.
func (v value) openHoles(visit func(*hole)) {
	for _, at := range v.atoms {
		if h := at.hole; h != nil && !h.closed {
			cmp.Or(h.source, h).weighed = false
			visit(h)
		}
	}
}

// undecided reports whether v is, or may yet turn out to be, of any class.
func (v value) undecided() bool {
	return v.flags&anything != 0 || slices.ContainsFunc(v.atoms, func(at *atom) bool { return at.hole != nil && !at.hole.closed })
}

// members calls visit with each class in v, and the part of v that has it.
func (a *analysis) members(v value, visit func(*sigs.Class, value)) {
	provenance := v.flags & (guessed | hinted)
	for rest := v.kinds; rest != 0; rest &= rest - 1 {
		kind := rest & -rest
		visit(a.kindClasses[kind], value{kinds: kind, flags: provenance})
	}
	for i, at := range v.atoms {
		if at.hole == nil {
			visit(at.class, value{atoms: v.atoms[i : i+1 : i+1], flags: provenance})
		}
	}
}

// claim includes a rare nil where the code copes with it, and where it costs nothing. It would keep a number boxed.
func (c *cell) claim() types.Claim {
	claim := c.value.claim()
	if c.value.flags&rareNil != 0 && claim.Kinds != 0 && (c.keepsNil || (!c.rejectsNil && !claim.Kinds.Within(numeric))) {
		claim.Kinds |= types.Nil
	}
	return claim
}

// claim leaves out a rare nil.
func (v value) claim() types.Claim {
	if v.flags&anything != 0 {
		return types.Claim{}
	}
	claim := types.Claim{Kinds: v.kinds}
	var refs []types.ClassRef
	for _, at := range v.atoms {
		isCovered := slices.ContainsFunc(v.atoms, func(other *atom) bool { return other.covers(at) })
		switch {
		case at.hole != nil, isCovered:
		case at.isFamily:
			claim = claim.Union(at.familyClaim())
		case at.class.IsModule():
			return types.Claim{}
		default:
			refs = append(refs, at.class.ClassRef)
		}
	}
	return claim.Union(types.ClaimOf(refs...))
}

func (a *analysis) sourceOf(v value) types.Source {
	switch {
	case v.flags&hinted != 0:
		return a.hints.Source
	case v.flags&guessed != 0:
		return types.FromUse
	case v.flags&declared != 0:
		return types.FromRBS
	}
	return types.FromCode
}
