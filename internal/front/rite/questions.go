package rite

import "slices"

// Has reports whether the body's own code has one of the opcodes.
func (r *Irep) Has(ops ...Op) bool {
	return slices.ContainsFunc(r.Insns, func(in Insn) bool { return slices.Contains(ops, in.Op) })
}

// Anywhere reports whether the body, or one that is nested in it, matches.
func (r *Irep) Anywhere(matches func(*Irep) bool) bool {
	return matches(r) || r.InNested(matches)
}

// InNested reports whether a body that is nested in r, at any depth, matches.
func (r *Irep) InNested(matches func(*Irep) bool) bool {
	return slices.ContainsFunc(r.Children, func(child *Irep) bool { return child.Anywhere(matches) })
}

// CallsSuper reports whether the body, or a block in it, has `super`.
func (r *Irep) CallsSuper() bool {
	return r.Anywhere(func(body *Irep) bool { return body.Has(Super) })
}

// Mentions reports whether the body, or one that is nested in it, names one of the symbols.
func (r *Irep) Mentions(names ...string) bool {
	return r.Anywhere(func(body *Irep) bool {
		return slices.ContainsFunc(body.Syms, func(name string) bool { return slices.Contains(names, name) })
	})
}

// HasAsValue reports whether the body or a nested one has one of the names as a Symbol or a String.
func (r *Irep) HasAsValue(names ...string) bool {
	isString := func(l Literal) bool { return l.Kind == StringLiteral && slices.Contains(names, l.Text) }
	isSymbol := func(in Insn) bool { return in.Op == LoadSym && slices.Contains(names, in.Sym) }
	return r.Anywhere(func(body *Irep) bool {
		return slices.ContainsFunc(body.Pool, isString) || slices.ContainsFunc(body.Insns, isSymbol)
	})
}

// Aliases reports whether the body or a nested one has an `alias` of one of the names.
func (r *Irep) Aliases(names ...string) bool {
	return r.Anywhere(func(body *Irep) bool {
		return slices.ContainsFunc(body.Insns, func(in Insn) bool { return in.Op == Alias && slices.Contains(names, body.Syms[in.B]) })
	})
}

// PassesComputedName reports whether the body or a nested one calls one of the methods with a last argument that is no literal Symbol.
func (r *Irep) PassesComputedName(methods ...string) bool {
	return r.Anywhere(func(body *Irep) bool {
		for i, in := range body.Insns {
			if in.Op.IsSend() && slices.Contains(methods, in.Sym) && in.C > 0 && body.Insns[i-1].Op != LoadSym {
				return true
			}
		}
		return false
	})
}

// PassesProcTo reports whether the body or a nested one gives one of the methods a block that is not written at the call.
func (r *Irep) PassesProcTo(methods ...string) bool {
	return r.Anywhere(func(body *Irep) bool {
		for i, in := range body.Insns {
			if in.PassesBlock() && slices.Contains(methods, in.Sym) && body.Insns[i-1].Op != Block {
				return true
			}
		}
		return false
	})
}

// KeepsOtherRange reports whether the body or a nested one puts a Range that ends in a String or in nil into a constant
// or an instance variable.
func (r *Irep) KeepsOtherRange() bool {
	return r.Anywhere(func(body *Irep) bool {
		for i, in := range body.Insns {
			if in.Op != RangeInc && in.Op != RangeExc {
				continue
			}
			end, following := body.Insns[i-1].Op, body.Insns[i+1].Op
			if (end == String || end == LoadNil) && (following == SetConst || following == SetIV) {
				return true
			}
		}
		return false
	})
}

// PassesBlock reports whether the instruction is a send with a block.
func (in Insn) PassesBlock() bool { return in.Op == SendB || in.Op == SSendB }

// PassesBlockFrom reports whether a send with a block stands at index or later.
func (r *Irep) PassesBlockFrom(index int) bool {
	return slices.ContainsFunc(r.Insns[index:], Insn.PassesBlock)
}

// UsesSelf reports whether the body could behave differently for another receiver.
func (r *Irep) UsesSelf() bool { return len(r.Children) > 0 || r.readsSelf() }

// readsSelf asks that of the body's own code.
func (r *Irep) readsSelf() bool {
	readsFirstRegister := func(in Insn) bool {
		first := r.Access(&in).Reads[0]
		return first.Count > 0 && first.First == 0
	}
	return r.Has(SSend, SSendB, LoadSelf, GetIV, SetIV, Super, RetSelf) || slices.ContainsFunc(r.Insns, readsFirstRegister)
}

// ReturnsSelf reports whether some return plainly gives the receiver.
func (r *Irep) ReturnsSelf() bool {
	for i, in := range r.Insns {
		loadsToReturn := in.Op == LoadSelf && r.Insns[i+1].Op == Return
		returnsRegisterZero := in.Op == Return && in.A == 0
		if in.Op == RetSelf || loadsToReturn || returnsRegisterZero {
			return true
		}
	}
	return false
}

// NeedsBlock reports whether a method does anything with a block that it is given.
func (r *Irep) NeedsBlock() bool {
	usesBlock := func(body *Irep) bool { return body.Params().Block || body.Has(BlkPush, ArgAry, Super) }
	return r.Anywhere(usesBlock) || r.Mentions("block_given?")
}

// HasBlockThatJumps reports whether a block of the body has a break or a return.
func (r *Irep) HasBlockThatJumps() bool {
	return r.InNested(func(block *Irep) bool { return block.Has(ReturnBlk, Break) })
}

// Assigns reports whether an instruction from first up to end writes the register.
func (r *Irep) Assigns(register, first, end int) bool {
	return slices.ContainsFunc(r.Insns[first:end], func(in Insn) bool {
		return r.Access(&in).Writes.Contains(register)
	})
}

// ReassignsArgument reports whether the register of a positional argument that was passed may get another value.
func (r *Irep) ReassignsArgument(register int) bool {
	params := r.Params()
	if register == 0 || register > params.Positional() {
		return false
	}
	// ENTER is followed by a jump for each number of optional arguments. The last goes past all the defaults.
	first := 1
	if params.Optional > 0 {
		first = r.Index(r.Insns[1+params.Optional].Target)
	}
	return r.Assigns(register, first, len(r.Insns)) || r.IsAssignedByBlocks(register)
}

// HasEnsure reports whether the body has an ensure clause.
func (r *Irep) HasEnsure() bool {
	return slices.ContainsFunc(r.Handlers, func(h Handler) bool { return h.Ensure })
}

// EnsureAround gives the ensure clause that the VM would run first on the way out of an instruction.
func (r *Irep) EnsureAround(in *Insn) (Handler, bool) { return r.innermostHandler(in, true) }

// RescueAround gives the rescue clauses that the VM would try first if an instruction raised.
func (r *Irep) RescueAround(in *Insn) (Handler, bool) { return r.innermostHandler(in, false) }

func (r *Irep) innermostHandler(in *Insn, isEnsure bool) (Handler, bool) {
	for _, h := range slices.Backward(r.Handlers) {
		if h.Ensure == isEnsure && h.Covers(in) {
			return h, true
		}
	}
	return Handler{}, false
}

// Blocks lists the bodies of the blocks and lambdas that r's own code makes.
func (r *Irep) Blocks() (blocks []*Irep) {
	for i := range r.Insns {
		if in := &r.Insns[i]; in.makesClosure() && !slices.Contains(blocks, r.Child(in)) {
			blocks = append(blocks, r.Child(in))
		}
	}
	return blocks
}
