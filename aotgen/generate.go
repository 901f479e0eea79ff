package aotgen

import (
	"fmt"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

// Generate compiles one library.
func Generate(o Options) (*Output, error) {
	c := fmt.Sprintf("#include \"mrbaot.h\"\nvoid %s(mrb_state *mrb);\nvoid %s(mrb_state *mrb) { %s(mrb); }\n", o.Loader, o.Entry, o.Loader)
	return &Output{C: []byte(c), Manifest: report.Manifest{Gem: o.Library.Name, Variant: string(o.Variant), Methods: []report.Method{}}}, nil
}
