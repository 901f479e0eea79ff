package guards

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// digest is the hash of mrbaot_bodies.c. It takes four bytes at a time, since a short run pays for each step.
type digest uint32

func (d *digest) addWord(word uint32) {
	const goldenRatio = 0x9e3779b1
	*d = digest((bits.RotateLeft32(uint32(*d), 13) ^ word) * goldenRatio)
}

func (d *digest) addLong(n uint64) {
	d.addWord(uint32(n))
	d.addWord(uint32(n >> 32))
}

// addBytes ends with a word that holds the last bytes behind the lowest bits of the length.
func (d *digest) addBytes(data []byte) {
	last := uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		d.addWord(binary.LittleEndian.Uint32(data))
	}
	for _, b := range data {
		last = last<<8 | uint32(b)
	}
	d.addWord(last)
}

func nameHash(name string) uint32 {
	var d digest
	d.addBytes([]byte(name))
	return uint32(d)
}

func firstSlot(name string, slots int) int { return int(uint64(nameHash(name)) * uint64(slots) >> 32) }

// NameSlots gives the hash table in which the runtime finds a name's place in a list. A slot holds that index plus one, or 0.
func NameSlots(names []string) []int {
	slots := make([]int, 2*len(names)+1)
	for i, name := range names {
		if name == "" { // a table may have many gaps
			continue
		}
		slot := firstSlot(name, len(slots))
		for slots[slot] != 0 {
			slot = (slot + 1) % len(slots)
		}
		slots[slot] = i + 1
	}
	return slots
}

// Fingerprint is what mrbaot_bodies.c computes for the same bytecode once it is loaded.
func (vm VM) Fingerprint(irep *rite.Irep) uint32 {
	var d digest
	irep.Walk(func(r *rite.Irep) {
		d.addWord(uint32(r.NLocals) | uint32(r.NRegs)<<16)
		d.addBytes(codeWithHandlers(r))
		for _, name := range r.Syms {
			d.addWord(nameHash(name))
		}
		for _, literal := range r.Pool {
			vm.addLiteral(&d, literal)
		}
	})
	return uint32(d)
}

// codeWithHandlers gives the bytes as the VM keeps them.
func codeWithHandlers(r *rite.Irep) []byte {
	data := append([]byte(nil), r.Code...)
	for _, handler := range r.Handlers {
		kind := byte(0)
		if handler.Ensure {
			kind = 1
		}
		data = append(data, kind)
		for _, pc := range []int{handler.Begin, handler.End, handler.Target} {
			data = binary.BigEndian.AppendUint32(data, uint32(pc))
		}
	}
	return data
}

func (vm VM) addLiteral(d *digest, literal rite.Literal) {
	switch literal.Kind {
	case rite.StringLiteral, rite.BigintLiteral:
		d.addBytes([]byte(literal.Text))
	case rite.IntLiteral:
		d.addLong(uint64(literal.Int))
	case rite.FloatLiteral:
		if vm.Float32 {
			literal.Float = float64(float32(literal.Float))
		}
		d.addLong(math.Float64bits(literal.Float))
	}
}
