package ssa

import "slices"

// ReversePostorder lists the reachable blocks, each before its successors except along loops.
// A branch's likelier edge comes first, as does a switch's last, which is the ordinary way into a function.
func (f *Func) ReversePostorder() []*Block {
	seen := make([]bool, f.BlockLimit())
	var order []*Block
	var visit func(b *Block)
	visit = func(b *Block) {
		seen[b.ID] = true
		edges := b.End.Edges
		// The edge that is visited last gets the earliest place.
		if b.End.Kind == Branch && b.End.Chance >= 0.5 {
			edges = slices.Clone(edges)
			slices.Reverse(edges)
		}
		for _, next := range edges {
			if !seen[next.ID] {
				visit(next)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	slices.Reverse(order)
	return order
}

// Predecessors gives each block's predecessors, by ID.
func (f *Func) Predecessors() [][]*Block {
	preds := make([][]*Block, f.BlockLimit())
	for _, b := range f.Blocks {
		for _, next := range b.End.Edges {
			preds[next.ID] = append(preds[next.ID], b)
		}
	}
	return preds
}

// Dominators is the dominator tree of the reachable blocks.
type Dominators struct {
	Order  []*Block // reverse postorder
	Parent []*Block // by ID; the entry is its own
	rank   []int
}

// Dominators uses the algorithm of Cooper, Harvey and Kennedy.
func (f *Func) Dominators() *Dominators {
	d := &Dominators{Order: f.ReversePostorder(), Parent: make([]*Block, f.BlockLimit()), rank: make([]int, f.BlockLimit())}
	for i, b := range d.Order {
		d.rank[b.ID] = i
	}
	preds := f.Predecessors()
	d.Parent[d.Order[0].ID] = d.Order[0]
	for changed := true; changed; {
		changed = false
		for _, b := range d.Order[1:] {
			var parent *Block
			for _, p := range preds[b.ID] {
				switch {
				case d.Parent[p.ID] == nil:
				case parent == nil:
					parent = p
				default:
					parent = d.common(parent, p)
				}
			}
			changed = changed || parent != d.Parent[b.ID]
			d.Parent[b.ID] = parent
		}
	}
	return d
}

func (d *Dominators) common(a, b *Block) *Block {
	for a != b {
		if d.rank[a.ID] > d.rank[b.ID] {
			a = d.Parent[a.ID]
		} else {
			b = d.Parent[b.ID]
		}
	}
	return a
}

// Dominates reports whether every path to b goes through a.
func (d *Dominators) Dominates(a, b *Block) bool { return d.common(a, b) == a }

// Children gives the blocks that each block immediately dominates, by ID.
func (d *Dominators) Children() [][]*Block {
	children := make([][]*Block, len(d.Parent))
	for _, b := range d.Order[1:] {
		children[d.Parent[b.ID].ID] = append(children[d.Parent[b.ID].ID], b)
	}
	return children
}
