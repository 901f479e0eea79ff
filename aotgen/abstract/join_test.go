package abstract

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func TestMain(m *testing.M) {
	// The same paths on every run. Flags on the command line are parsed later, and so win.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var classes = []*program.Class{{Name: "A"}, {Name: "B"}}

// pathMaker draws the values of one path. Some are drawn twice, so that slots and parts refer to one object.
type pathMaker struct {
	t     *rapid.T
	drawn []*Value
}

func (m *pathMaker) choose(count int) int { return rapid.IntRange(0, count-1).Draw(m.t, "choice") }

func (m *pathMaker) value(depth int) *Value {
	if len(m.drawn) > 0 && m.choose(5) == 0 {
		return m.drawn[m.choose(len(m.drawn))]
	}
	var v *Value
	if depth > 0 && m.choose(3) == 0 {
		v = m.unmade(depth)
	} else {
		v = m.plain()
	}
	m.drawn = append(m.drawn, v)
	return v
}

func (m *pathMaker) plain() *Value {
	unboxed := Known(ssa.Unnumbered(guards.Int), types.Integer)
	unboxed.Boxed = ssa.Unnumbered(guards.Boxed)
	choices := []*Value{
		Nil(), Int(1), Int(2), Bool(true), Symbol("a"), unboxed,
		Known(ssa.Unnumbered(guards.Int), types.Integer),
		Known(ssa.Unnumbered(guards.Float), types.Float),
		Known(ssa.Unnumbered(guards.Object), types.String),
		Unknown(ssa.Unnumbered(guards.Boxed), types.Claim{}),
		Unknown(ssa.Unnumbered(guards.Boxed), types.Claim{Kinds: types.Integer}),
		{Proof: Like(classes[m.choose(2)]), SSA: ssa.Unnumbered(guards.Object)},
		NewLiteral("a"), NewLiteral("ab"),
		NewChar(ssa.Unnumbered(guards.Char), types.String),
		NewOwned(ssa.Unnumbered(guards.Object)),
	}
	return choices[m.choose(len(choices))]
}

func (m *pathMaker) unmade(depth int) *Value {
	switch m.choose(3) {
	case 0:
		return NewArray([]*Value{m.value(depth - 1)})
	case 1:
		return NewArray([]*Value{m.value(depth - 1), m.value(depth - 1)})
	}
	return NewHash([]string{"key"}, []*Value{m.value(depth - 1)})
}

func drawPath(t *rapid.T) []*Value {
	m := &pathMaker{t: t}
	return []*Value{m.value(2), m.value(2), m.value(2)}
}

func drawJoining(t *rapid.T) Joining {
	how := Joining{IsLoop: rapid.Bool().Draw(t, "loop"), MustExist: rapid.Bool().Draw(t, "must exist")}
	if rapid.Bool().Draw(t, "heap numbers") {
		how.Numbers = guards.HeapNumbers{Any: Numeric, Rarely: Numeric}
	}
	return how
}

// checkFits fails unless the path can be brought to the template by making objects and by guards that its claims allow.
func checkFits(t *rapid.T, template *Template, path []*Value) {
	sourceOf, unmadeAs, isMade := map[*Value]*Value{}, map[*Value]*Value{}, map[*Value]bool{}
	var fit func(pattern, v *Value)
	fit = func(pattern, v *Value) {
		if source := sourceOf[pattern]; source != nil && source != v && !pattern.IsConstant() {
			t.Fatalf("one pattern stands for %v and for another %v", source.Proof, v.Proof)
		}
		sourceOf[pattern] = v
		isGuardable := v.IsBoxed() && v.LikelyKinds().Within(pattern.Kinds)
		if !v.Implies(pattern.Proof) && !isGuardable {
			t.Fatalf("%v does not fit %v", v.Proof, pattern.Proof)
		}
		if pattern.IsConstant() && !ssa.Same(pattern.SSA, v.SSA) {
			t.Fatalf("%v is not the constant %v", v.SSA, pattern.SSA)
		}
		if pattern.Exists() {
			new(Heap).Reach(v, map[*Value]bool{}, func(part *Value) { isMade[part] = true })
			return
		}
		if earlier := unmadeAs[v]; earlier != nil && earlier != pattern && !v.Exists() {
			t.Fatalf("one %v goes on as two objects", v.Proof)
		}
		unmadeAs[v] = pattern
		if pattern.Shape != Char && !pattern.hasSameForm(v) {
			t.Fatalf("an object of shape %d stays unmade as one of shape %d", v.Shape, pattern.Shape)
		}
		for i, part := range pattern.Parts {
			fit(part, v.Parts[i])
		}
	}
	for i, pattern := range template.Slots {
		fit(pattern, path[i])
	}
	for v := range unmadeAs {
		if isMade[v] && !v.Exists() {
			t.Fatalf("a %v is made in one place, and left unmade in another", v.Proof)
		}
	}
}

func TestJoinFitsEveryPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		how, paths := drawJoining(t), [][]*Value{drawPath(t), drawPath(t), drawPath(t)}
		var template *Template
		for i, path := range paths {
			template, _ = Join(how, template, &Heap{}, path)
			for _, earlier := range paths[:i+1] {
				checkFits(t, template, earlier)
			}
		}
	})
}

// A loop is walked until its way in and its back edge both leave the template as it is.
func TestJoinSettles(t *testing.T) {
	const mostRounds = 4
	rapid.Check(t, func(t *rapid.T) {
		how, paths := drawJoining(t), [][]*Value{drawPath(t), drawPath(t)}
		template, _ := Join(how, nil, &Heap{}, paths[0])
		for range mostRounds {
			hasChanged := false
			for _, path := range paths {
				var j *Joiner
				template, j = Join(how, template, &Heap{}, path)
				hasChanged = hasChanged || j.Changed
			}
			if !hasChanged {
				return
			}
		}
		t.Fatal("the template keeps changing")
	})
}
