package target

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-json"
)

// The Rake plugin reads the same file, which also gives the reasons.
//
//go:embed plugin/mrbaot/own_flags.json
var ownFlagsJSON []byte

type ownFlagTable struct {
	Always  []string          `json:"always"`
	Undoing map[string]string `json:"undoing"` // for flags that not every compiler has
}

var ownFlags = sync.OnceValue(func() ownFlagTable {
	var table ownFlagTable
	if err := json.Unmarshal(ownFlagsJSON, &table); err != nil {
		panic(err)
	}
	return table
})

// WithOwnFlags ends a command that compiles generated C or the runtime. Whatever came before,
// the compiler then keeps each Float operation as it is written, and makes a real object.
func WithOwnFlags(command []string) []string {
	ended := slices.Concat(command, ownFlags().Always)
	for _, flag := range command {
		if undoing, found := ownFlags().Undoing[flag]; found {
			ended = append(ended, undoing)
		}
	}
	return ended
}

// ChoosesFloatUnit reports a flag that generated C may only have from the VM's own build:
// the x87 rounds twice, where SSE rounds once.
func ChoosesFloatUnit(flag string) bool {
	return strings.HasPrefix(flag, "-mfpmath=") || flag == "-mno-sse" || flag == "-mno-sse2"
}
