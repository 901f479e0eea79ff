package guards

import (
	"encoding/binary"
	"hash"
	"hash/fnv"
	"math"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Fingerprint is what mrbaot_bodies.c computes for the same bytecode once it is loaded.
func (vm VM) Fingerprint(irep *rite.Irep) uint32 {
	h := fnv.New32a()
	irep.Walk(func(r *rite.Irep) { vm.mix(h, r) })
	return h.Sum32()
}

func (vm VM) mix(h hash.Hash32, r *rite.Irep) {
	number := func(data []byte, n uint64) []byte { return binary.LittleEndian.AppendUint64(data, n) }
	data := number(nil, uint64(r.NLocals)|uint64(r.NRegs)<<16|uint64(len(r.Handlers))<<32)
	data = append(data, r.Code...)
	for _, handler := range r.Handlers {
		data = append(data, 0)
		if handler.Ensure {
			data[len(data)-1] = 1
		}
		for _, pc := range []int{handler.Begin, handler.End, handler.Target} {
			data = binary.BigEndian.AppendUint32(data, uint32(pc))
		}
	}
	for _, name := range r.Syms {
		data = append(number(data, uint64(len(name))), name...)
	}
	for _, literal := range r.Pool {
		switch literal.Kind {
		case rite.StringLiteral:
			data = append(number(data, uint64(len(literal.Text))), literal.Text...)
		case rite.IntLiteral:
			data = number(data, uint64(literal.Int))
		case rite.FloatLiteral:
			if vm.Float32 {
				literal.Float = float64(float32(literal.Float))
			}
			data = number(data, math.Float64bits(literal.Float))
		}
	}
	h.Write(data)
}
