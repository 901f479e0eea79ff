package firmware

// Choosing methods for a room of SSA instructions is a knapsack problem, in which a method brings its callees with it.

import (
	"cmp"
	"slices"
)

const (
	// entryCost is what it takes for the VM to enter a method, in SSA instructions.
	entryCost = 12
	unlimited = 1 << 30
)

// choice is a set of methods that the VM may enter.
type choice struct {
	isChosen map[*candidate]bool
	weights  map[*candidate]float64 // of each method that has code, the highest among the chosen ones that reach it
	size     int
	worth    float64
}

func newChoice() *choice {
	return &choice{isChosen: map[*candidate]bool{}, weights: map[*candidate]float64{}}
}

// choose fills a room by gain for each byte. Small things could then keep out a large one that is worth more than all
// of them, so it also tries with each of the best in first.
func choose(all []*candidate, room int) *choice {
	const mostFirsts = 8
	empty := newChoice()
	firsts := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return !empty.mayAdd(c, room) })
	slices.SortStableFunc(firsts, func(a, b *candidate) int { return cmp.Compare(empty.worthOf(b), empty.worthOf(a)) })

	best := newChoice().fill(all, room)
	for _, first := range firsts[:min(len(firsts), mostFirsts)] {
		if other := newChoice().add(first).fill(all, room); other.worth > best.worth {
			best = other
		}
	}
	return best
}

func (ch *choice) fill(all []*candidate, room int) *choice {
	for {
		var best *candidate
		var bestRatio float64
		for _, c := range all {
			if !ch.mayAdd(c, room) {
				continue
			}
			if ratio := ch.worthOf(c) / float64(ch.sizeOf(c)); ratio > bestRatio {
				best, bestRatio = c, ratio
			}
		}
		if best == nil {
			return ch
		}
		ch.add(best)
	}
}

func (ch *choice) mayAdd(c *candidate, room int) bool {
	return c.native && c.size > 0 && !ch.isChosen[c] && ch.size+ch.sizeOf(c) <= room
}

func (ch *choice) add(c *candidate) *choice {
	ch.size += ch.sizeOf(c)
	ch.worth += ch.worthOf(c)
	ch.isChosen[c] = true
	for _, reached := range c.reaches {
		ch.weights[reached] = max(ch.weights[reached], c.weight)
	}
	return ch
}

// sizeOf gives the room that a method would add, with those of its callees that have no code yet.
func (ch *choice) sizeOf(c *candidate) int {
	size := entryCost
	for _, reached := range c.reaches {
		if ch.weights[reached] == 0 {
			size += reached.size
		}
	}
	return size
}

// worthOf gives the worth that it would add.
func (ch *choice) worthOf(c *candidate) float64 {
	worth := c.entered * c.weight
	for _, reached := range c.reaches {
		worth += reached.worth * max(c.weight-ch.weights[reached], 0)
	}
	return worth
}

// omissions lists the others.
func (ch *choice) omissions(all []*candidate) Omissions {
	omissions := Omissions{}
	for _, c := range all {
		if c.native && !ch.isChosen[c] {
			omissions[c.gem] = append(omissions[c.gem], c.name)
		}
	}
	return omissions
}
