package pipeline

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen"
)

// faultVariable names the file in which the board's start-up code leaves the pc and the return address of a fault.
const faultVariable = "MRBAOT_FAULT_FILE"

// executeOnBoard is Execute, and says where a processor fault happened. The command ends with the executable.
func (s *Session) executeOnBoard(ctx context.Context, command []string, in Invocation, variant aotgen.Variant) (int, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	log := filepath.Join(dir, "fault")
	in.Environment = append(slices.Clip(in.Environment), faultVariable+"="+log)
	status, err := s.Execute(ctx, command, in)

	var pc, caller uint64
	text, _ := os.ReadFile(log) // there is none without a fault
	if count, _ := fmt.Sscanf(string(text), "0x%x 0x%x", &pc, &caller); count == 2 {
		executable := command[len(command)-1]
		s.Tree.Sayf("the %s variant faulted in %s; the last call was from %s; the program is %s",
			cmp.Or(variant, aotgen.AOT), functionAt(executable, pc), functionAt(executable, caller), executable)
	}
	return status, err
}

// functionAt names the function of an Arm executable that has an address.
func functionAt(executable string, address uint64) string {
	const thumbBit = 1
	address &^= thumbBit
	if file, err := elf.Open(executable); err == nil {
		defer file.Close()
		symbols, _ := file.Symbols()
		for _, symbol := range symbols {
			start := symbol.Value &^ thumbBit
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && start <= address && address < start+symbol.Size {
				return fmt.Sprintf("%s+%#x", symbol.Name, address-start)
			}
		}
	}
	return fmt.Sprintf("%#x, which is in no function", address)
}
