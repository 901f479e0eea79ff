package firmware

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// chip is what the boards with one microcontroller share.
type chip struct {
	target     string // whose VM it runs, and whose emulator stands in for it
	driver     []byte
	flashStart uint32
	ram        target.Region
	family     uint32 // in a UF2 file
}

//go:embed c/rp2350.c
var rp2350Driver []byte

var rp2350 = chip{
	target:     "pico2_w",
	driver:     rp2350Driver,
	flashStart: 0x10000000,
	ram:        target.Region{Start: 0x20000000, Size: 520 << 10},
	family:     0xe48bff59, // Arm, Secure
}

// Board is a machine that an image can be built for.
type Board struct {
	Name  string
	Flash Size

	chip chip
}

// Boards lists every Board. The first is the default.
var Boards = []Board{
	{Name: "pico2_w", Flash: 4 << 20, chip: rp2350},
	{Name: "pico2", Flash: 4 << 20, chip: rp2350},
}

// LookupBoard finds a Board. The empty name is the default one.
func LookupBoard(name string) (Board, error) {
	var names []string
	for _, board := range Boards {
		if board.Name == name || name == "" {
			return board, nil
		}
		names = append(names, board.Name)
	}
	return Board{}, &diag.Error{
		ID:    "unknown_board",
		Cause: fmt.Sprintf("%q is not a board that an image can be built for", name),
		Fix:   "use one of " + strings.Join(names, ", "),
	}
}

func (b Board) machine() *target.Board {
	return &target.Board{Driver: b.chip.driver, Flash: target.Region{Start: b.chip.flashStart, Size: uint32(b.Flash)}, RAM: b.chip.ram}
}
