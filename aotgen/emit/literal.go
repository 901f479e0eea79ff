package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

var commentBreakers = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?")

func comment(text string) string {
	printable := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '\\' {
			return '_'
		}
		return r
	}, text)
	return "/* " + commentBreakers.Replace(commentBreakers.Replace(printable)) + " */"
}

func integer(n int64) string {
	switch {
	case n == math.MinInt64:
		return "INT64_MIN"
	case n != int64(int32(n)):
		return fmt.Sprintf("INT64_C(%d)", n)
	case n < 0:
		return fmt.Sprintf("(%d)", n)
	}
	return strconv.FormatInt(n, 10)
}

func float(x float64) string {
	switch {
	case math.IsNaN(x):
		return "(aot_float)NAN"
	case math.IsInf(x, 0):
		return fmt.Sprintf("(aot_float)(%d * INFINITY)", int(math.Copysign(1, x)))
	}
	return "(aot_float)(" + strconv.FormatFloat(x, 'e', -1, 64) + ")"
}
