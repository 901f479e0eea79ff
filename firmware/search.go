package firmware

// A flash budget is met by trial: bytes are only estimated for choosing, and each choice is built and measured.
// A choice that fits is kept, and only added to.

import "slices"

// search looks for the best choice that fits.
type search struct {
	budget    Size
	whole     Size // the flash with nothing left out
	all       []*candidate
	isCounted bool
	try       trial

	best          *choice
	flash         Size    // of the best; for no choice, what the runtime is expected to take
	bytesForInstr float64 // on average, past that
	refused       map[*candidate]bool
}

// optimism is how many times smaller than the average a method's instructions may turn out.
const optimism = 1.25

func (s *search) run() (*choice, error) {
	const smallRoom = 100
	largest := noChoice.filled(s.all, unlimited)
	if s.whole <= s.budget {
		return largest, nil
	}
	// Past the runtime's fixed size, flash is nearly linear in SSA instructions. A small trial gives the line.
	small := noChoice.filled(s.all, min(smallRoom, largest.size/2))
	flash, err := s.measure(small)
	if err != nil {
		return nil, err
	}
	s.bytesForInstr = max(float64(s.whole-flash)/float64(max(largest.size-small.size, 1)), 1)
	s.best, s.flash = noChoice, flash-Size(s.bytesForInstr*float64(small.size))
	s.refused = map[*candidate]bool{}

	if err := s.takeLargeJobs(); err != nil {
		return nil, err
	}
	if err := s.fill(); err != nil {
		return nil, err
	}
	if flash <= s.budget && small.worth > s.best.worth {
		return small, nil
	}
	return s.best, nil
}

func (s *search) measure(ch *choice) (Size, error) {
	tried, err := s.try(ch.omissions(s.all))
	return tried.flash, err
}

// keepIfFits makes a choice the best, and says whether it did.
func (s *search) keepIfFits(ch *choice) (bool, error) {
	flash, err := s.measure(ch)
	if err != nil || flash > s.budget {
		return false, err
	}
	s.best, s.flash = ch, flash
	return true, nil
}

// room gives the size of a choice that would use the budget, if further instructions were so many times smaller than the average.
func (s *search) room(smallness float64) int {
	return s.best.size + int(smallness*float64(s.budget-s.flash)/s.bytesForInstr)
}

// takeLargeJobs first chooses among the methods that take a large share of the room. Small ones would leave none for them.
func (s *search) takeLargeJobs() error {
	const (
		mostTrials = 4
		largeShare = 0.25
	)
	leastSize, room := s.room(largeShare), s.room(optimism)
	for range mostTrials {
		isSmall := func(c *candidate) bool { return s.best.sizeOf(c) < leastSize }
		job := s.best.densest(slices.DeleteFunc(s.allowed(), isSmall), room)
		if job == nil || !s.isWorthItsRoom(job, room) {
			break
		}
		fits, err := s.keepIfFits(s.best.with(job))
		if err != nil {
			return err
		}
		s.refused[job] = !fits
	}
	return nil
}

// isWorthItsRoom reports whether a large job is as good as what else could have its room. Without counts it need only
// come near that: a program is likelier to spend its time in one large job than in a handful of small loops.
func (s *search) isWorthItsRoom(job *candidate, room int) bool {
	share := 0.75
	if s.isCounted {
		share = 1
	}
	with := s.best.with(job).filled(s.allowed(), room).worth - s.best.worth
	without := s.best.filled(s.allowed(), room).worth - s.best.worth
	return with >= share*without
}

func (s *search) allowed() []*candidate {
	return slices.DeleteFunc(slices.Clone(s.all), func(c *candidate) bool { return s.refused[c] })
}

// fill adds methods by worth for each byte, as many at a time as are expected to fit.
// If they do not, it tries half as many, and refuses one that does not fit alone.
func (s *search) fill() error {
	const mostTrials = 8
	most := unlimited
	for range mostTrials {
		more, batch := s.nextBatch(most)
		if len(batch) == 0 {
			break
		}
		fits, err := s.keepIfFits(more)
		switch {
		case err != nil:
			return err
		case fits:
			most = unlimited
		case len(batch) == 1:
			s.refused[batch[0]] = true
		default:
			most = len(batch) / 2
		}
	}
	return nil
}

// nextBatch gives the best methods to add, and the choice that has them. It has one even if that is unlikely to fit.
func (s *search) nextBatch(most int) (more *choice, batch []*candidate) {
	const greatestOptimism = 3 // a method whose helpers are there already takes far less than the average
	more, allowed := s.best, s.allowed()
	for len(batch) < most {
		next := more.densest(allowed, s.room(greatestOptimism))
		if next == nil || (len(batch) > 0 && !more.mayAdd(next, s.room(1))) {
			break
		}
		more, batch = more.with(next), append(batch, next)
	}
	return more, batch
}
