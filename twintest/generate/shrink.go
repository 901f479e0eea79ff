package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shrinkBatch is how many candidates share one build.
const shrinkBatch = 32

// edit replaces one node with a smaller one.
type edit struct {
	old, replacement *node
	saving           int
}

type shrinker struct {
	*tree
	compare func([]Program) (Result, error)
	failure Failure // of the smallest program so far
	edits   edits
	tried   map[*node]bool
}

// modesLike lists the modes in which to look for a failure again.
func modesLike(mode Mode) []Mode {
	modes := []Mode{mode}
	if mode.Forced != "" {
		// Any edit moves the exits that are forced, so more periods keep more edits.
		for _, period := range []int{1, 2, 3, 4, 5, 7, 11, 13} {
			modes = append(modes, Mode{mode.Variant, fmt.Sprint("every:", period)})
		}
	}
	return modes
}

// shrink edits a tree for as long as its program fails in the same way.
func shrink(t *tree, failure Failure, compare func([]Program) (Result, error)) (Failure, error) {
	s := &shrinker{tree: t, compare: compare, failure: failure, edits: edits{}}
	for before := -1; before != len(s.edits); {
		before, s.tried = len(s.edits), map[*node]bool{}
		for next := s.candidates(); next != nil; next = s.candidates() {
			if err := s.try(next); err != nil {
				return s.failure, err
			}
		}
	}
	return s.failure, nil
}

func (s *shrinker) size(n *node) int {
	var b strings.Builder
	n.write(&b, s.edits)
	return b.Len()
}

// candidates gives the untried edits that save the most.
func (s *shrinker) candidates() (all []edit) {
	for _, root := range []*node{s.gem, s.script, s.rbs} {
		root.walk(s.edits, func(n *node) {
			if n.rule != nil && !s.tried[n] {
				all = append(all, s.editsOf(n)...)
			}
		})
	}
	slices.SortStableFunc(all, func(a, b edit) int { return b.saving - a.saving })
	count := min(len(all), shrinkBatch)
	for _, e := range all[:count] {
		s.tried[e.old] = true
	}
	// A node is tried once, so with all of its edits.
	all = slices.DeleteFunc(all, func(e edit) bool { return !s.tried[e.old] })
	if len(all) == 0 {
		return nil
	}
	return all
}

// editsOf lists the rule's simplest text, and the nearest nodes of the same rule inside n.
func (s *shrinker) editsOf(n *node) (found []edit) {
	add := func(replacement *node) {
		if saving := s.size(n) - s.size(replacement); saving > 0 {
			found = append(found, edit{n, replacement, saving})
		}
	}
	if n.rule.canSimplify {
		add(&node{text: n.rule.simplest})
	}
	var search func(*node)
	search = func(parent *node) {
		for _, child := range parent.children {
			child = s.edits.resolve(child)
			if child.rule == n.rule {
				add(child)
			} else {
				search(child)
			}
		}
	}
	if n.rule != optional {
		search(n)
	}
	return found
}

// try tests each edit alone, then those that keep the failure together, and keeps as many as it can.
func (s *shrinker) try(candidates []edit) error {
	var alone, together []edits
	for _, e := range candidates {
		alone = append(alone, e.addedTo(s.edits))
	}
	failing, err := s.stillFailing(alone)
	if err != nil || len(failing) == 0 {
		return err
	}
	var kept []edit
	sum := s.edits
	for _, i := range slices.Sorted(maps.Keys(failing)) {
		if e := candidates[i]; sum[e.old] == nil {
			sum = e.addedTo(sum)
			if kept == nil {
				s.edits, s.failure = sum, failing[i]
			}
			kept, together = append(kept, e), append(together, sum)
		}
	}
	longest := 0
	if len(together) > 1 {
		if failing, err = s.stillFailing(together); err != nil {
			return err
		}
		if len(failing) > 0 {
			longest = slices.Max(slices.Collect(maps.Keys(failing)))
			s.edits, s.failure = together[longest], failing[longest]
		}
	}
	for _, e := range kept[longest+1:] {
		s.tried[e.old] = false
	}
	return nil
}

func (e edit) addedTo(others edits) edits {
	sum := maps.Clone(others)
	sum[e.old] = e.replacement
	return sum
}

// stillFailing gives the failures that are like the first, by the index of their edits.
func (s *shrinker) stillFailing(versions []edits) (map[int]Failure, error) {
	var programs []Program
	for i, e := range versions {
		p := s.program(fmt.Sprint("S", i), e)
		p.Alone = true // many will fail, and finding them by halves would take longer
		programs = append(programs, p)
	}
	result, err := s.compare(programs)
	failing := map[int]Failure{}
	for _, f := range result.Failures {
		if f.Kind == s.failure.Kind && len(f.Programs) == 1 {
			hasName := func(p Program) bool { return p.Name == f.Programs[0].Name } // comparing sets its layout
			failing[slices.IndexFunc(programs, hasName)] = f
		}
	}
	return failing, err
}
