package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Require fails unless the named method is native.
func Require(manifest report.Manifest, dir, name string) error {
	// Of several definitions, the last is the one that stays.
	for _, method := range slices.Backward(manifest.Methods) {
		if method.Name != name {
			continue
		}
		if method.Status == report.Native {
			return nil
		}
		return &diag.Error{
			ID: "not_native", At: place(dir, method.File, method.Line),
			Cause: name + " is required to be native, but stays bytecode" + because(method.Reason, method.Detail),
			Fix:   adviceFor(method.Reason),
		}
	}
	fix := "write the name as explain prints it: A#b for an instance method, A.b for a singleton method"
	if i := slices.IndexFunc(manifest.Methods, func(m report.Method) bool { return bareName(m.Name) == bareName(name) }); i >= 0 {
		fix = "did you mean " + manifest.Methods[i].Name + "?"
	}
	return &diag.Error{
		ID: "unknown_method", At: diag.Position{File: dir},
		Cause: fmt.Sprintf("%s defines no method %s", manifest.Gem, name),
		Fix:   fix,
	}
}

func bareName(method string) string { return method[strings.LastIndexAny(method, "#.")+1:] }
