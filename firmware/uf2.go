package firmware

import (
	"encoding/binary"
	"slices"
)

const (
	uf2Payload = 256

	uf2HasFamily     = 0x2000
	uf2HasExtensions = 0x8000
)

// uf2Block is one 512-byte block of a UF2 file.
type uf2Block struct {
	Magic                [2]uint32
	Flags, Address, Size uint32
	Number, Total        uint32
	Family               uint32
	Data                 [476]byte
	EndMagic             uint32
}

func (b uf2Block) appendTo(file []byte) []byte {
	b.Magic, b.EndMagic, b.Size = [2]uint32{0x0a324655, 0x9e5d5157}, 0x0ab16f30, uf2Payload
	file, _ = binary.Append(file, binary.LittleEndian, &b) // the type has a fixed size
	return file
}

// encodeUF2 gives the file that a board's boot ROM takes, for the content of its flash.
func encodeUF2(flash []byte, c chip) []byte {
	file := erratumBlock().appendTo(nil)
	pages := slices.Collect(slices.Chunk(flash, uf2Payload))
	for i, page := range pages {
		block := uf2Block{
			Flags: uf2HasFamily, Family: c.family, Address: c.flashStart + uint32(i*uf2Payload),
			Number: uint32(i), Total: uint32(len(pages)),
		}
		copy(block.Data[:], page)
		file = block.appendTo(file)
	}
	return file
}

// erratumBlock works around RP2350-E10 as the Pico SDK does: without it, an A2 chip with a
// partition table ignores the file. It starts a download that the next block abandons.
func erratumBlock() uf2Block {
	const absoluteFamily, lastPage, ignoredByLaterChips = 0xe48bff57, 0x10ffff00, 0x9957e304
	block := uf2Block{Flags: uf2HasFamily | uf2HasExtensions, Family: absoluteFamily, Address: lastPage, Total: 2}
	copy(block.Data[:], slices.Repeat([]byte{0xef}, uf2Payload))
	binary.LittleEndian.PutUint32(block.Data[uf2Payload:], ignoredByLaterChips)
	return block
}
