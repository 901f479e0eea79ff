package profile

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// thumbBit is set in every pointer to Thumb code.
const thumbBit = 1

// thumbCalls is who calls whom in a board's image. The sampler there cannot tell a return address from one that an
// earlier call has left on the stack. A true one follows a call that leads to the function above it.
type thumbCalls struct {
	image       *image
	sites       map[uint64]*function // the callee by return address; nil for a call through a pointer
	isNamed     map[*function]bool   // some call or jump names it
	tailCallers map[*function][]*function
	jumpsBlind  map[*function]bool // it ends with a jump through a pointer
}

func readThumbCalls(file *elf.File, im *image) (*thumbCalls, error) {
	section := file.Section(".text")
	if section == nil {
		return nil, errors.New("the image has no code")
	}
	code, err := section.Data()
	if err != nil {
		return nil, err
	}
	calls := &thumbCalls{
		image: im, sites: map[uint64]*function{}, isNamed: map[*function]bool{},
		tailCallers: map[*function][]*function{}, jumpsBlind: map[*function]bool{},
	}
	for _, f := range im.functions {
		if f.start >= section.Addr && f.end <= section.Addr+uint64(len(code)) {
			calls.scan(im.functionAt(f.start), code[f.start-section.Addr:f.end-section.Addr])
		}
	}
	return calls, nil
}

func (c *thumbCalls) scan(f *function, code []byte) {
	const (
		leastWide                   = 0xe800
		registerMask, blx, bx, bxLR = 0xff87, 0x4780, 0x4700, 0x4770
		firstMask, longBranch       = 0xf800, 0xf000
		secondMask, bl, wideJump    = 0xd000, 0xd000, 0x9000
	)
	for at := 0; at+2 <= len(code); {
		first := binary.LittleEndian.Uint16(code[at:])
		at += 2
		if first&registerMask == blx {
			c.sites[f.start+uint64(at)] = nil
		} else if first&registerMask == bx && first != bxLR {
			c.jumpsBlind[f] = true
		}
		if first < leastWide || at+2 > len(code) {
			continue
		}
		second := binary.LittleEndian.Uint16(code[at:])
		at += 2
		if first&firstMask != longBranch {
			continue
		}
		next := f.start + uint64(at)
		callee := c.image.functionAt(next + uint64(branchOffset(first, second)))
		if second&secondMask == bl {
			c.sites[next], c.isNamed[callee] = callee, true
		} else if second&secondMask == wideJump && callee != f {
			c.tailCallers[callee], c.isNamed[callee] = append(c.tailCallers[callee], f), true
		}
	}
}

// branchOffset decodes BL and B.W.
func branchOffset(first, second uint16) int64 {
	sign := int32(first >> 10 & 1)
	i1 := ^(int32(second>>13) ^ sign) & 1
	i2 := ^(int32(second>>11) ^ sign) & 1
	return int64(-sign<<24 | i1<<23 | i2<<22 | int32(first&0x3ff)<<12 | int32(second&0x7ff)<<1)
}

// sift takes a pc and the words that may be return addresses. It gives the pc and an address inside each call.
// Of several words that fit a function, it takes the first from which the calls lead on to code that runs Ruby.
func (c *thumbCalls) sift(addresses []uint64) (stack []uint64) {
	inside := slices.Clone(addresses)
	for i := 1; i < len(inside); i++ {
		inside[i] = addresses[i]&^thumbBit - 1
	}
	caller, leadsToRuby := make([]int, len(inside)), make([]bool, len(inside))
	for i := len(inside) - 1; i >= 0; i-- {
		caller[i] = len(inside)
		entries := c.leadingTo(inside[i])
		for j := i + 1; j < len(inside) && !leadsToRuby[i]; j++ {
			callee, isCall := c.sites[inside[j]+1]
			isBetter := caller[i] == len(inside) || leadsToRuby[j]
			if isCall && isBetter && c.mayReach(callee, entries) {
				caller[i], leadsToRuby[i] = j, leadsToRuby[j]
			}
		}
		role := entries[0].role
		leadsToRuby[i] = leadsToRuby[i] || role == vmLoop || role == nativeCode
	}
	for i := 0; i < len(inside); i = caller[i] {
		stack = append(stack, inside[i])
	}
	return stack
}

// leadingTo lists the function at an address, and those that reach it by tail calls.
func (c *thumbCalls) leadingTo(address uint64) []*function {
	all := []*function{c.image.functionAt(address)}
	for i := 0; i < len(all); i++ {
		for _, caller := range c.tailCallers[all[i]] {
			if !slices.Contains(all, caller) {
				all = append(all, caller)
			}
		}
	}
	return all
}

// mayReach takes a call through a pointer to go to a function that nothing names, or to one of the helpers, which
// native code also passes to each other.
func (c *thumbCalls) mayReach(callee *function, entries []*function) bool {
	isBlind := callee == nil || c.jumpsBlind[callee]
	return slices.ContainsFunc(entries, func(f *function) bool {
		mayBePointedTo := !c.isNamed[f] || strings.HasPrefix(f.name, "aot_")
		return f == callee || (isBlind && mayBePointedTo)
	})
}
