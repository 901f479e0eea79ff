package firmware

// Choosing methods for a room of SSA instructions is a knapsack problem, in which a method brings its callees with it.

import "maps"

const (
	// entryCost is what it takes for the VM to enter a method, in SSA instructions.
	entryCost = 12
	unlimited = 1 << 30
)

// choice is a set of methods that the VM may enter. It is never changed.
type choice struct {
	isChosen map[*candidate]bool
	weights  map[*candidate]float64 // of each method that has code: the highest among the chosen ones that reach it
	size     int
	worth    float64
}

var noChoice = &choice{isChosen: map[*candidate]bool{}, weights: map[*candidate]float64{}}

// with gives the choice that has one more method.
func (ch *choice) with(c *candidate) *choice {
	more := &choice{maps.Clone(ch.isChosen), maps.Clone(ch.weights), ch.size + ch.sizeOf(c), ch.worth + ch.worthOf(c)}
	more.isChosen[c] = true
	for _, reached := range c.reaches {
		more.weights[reached] = max(more.weights[reached], c.weight)
	}
	return more
}

// filled gives the choice that has the rest of a room filled.
func (ch *choice) filled(all []*candidate, room int) *choice {
	for next := ch.densest(all, room); next != nil; next = ch.densest(all, room) {
		ch = ch.with(next)
	}
	return ch
}

// densest gives the method that would add the most worth for its size and stay within a room, or nil.
func (ch *choice) densest(all []*candidate, room int) (best *candidate) {
	var bestRatio float64
	for _, c := range all {
		if !ch.mayAdd(c, room) {
			continue
		}
		if ratio := ch.worthOf(c) / float64(ch.sizeOf(c)); ratio > bestRatio {
			best, bestRatio = c, ratio
		}
	}
	return best
}

func (ch *choice) mayAdd(c *candidate, room int) bool {
	return c.native && c.size > 0 && c.weight > 0 && !ch.isChosen[c] && ch.size+ch.sizeOf(c) <= room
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
