package figures

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/mrbaot/mrbaot/firmware"
)

// Gain writes a ratio with two or three digits.
func Gain(ratio float64) string {
	decimals := 1
	if math.Round(100*ratio) < 200 {
		decimals = 2
	}
	return strconv.FormatFloat(ratio, 'f', decimals, 64) + "x"
}

// Count writes a number of instructions or lines, of which only the first three digits mean anything.
func Count(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round(n), 'g', 3, 64), 64)
	return firmware.Size(rounded).String()
}

// Seconds writes a time with about two digits.
func Seconds(d time.Duration) string {
	decimals := 0
	switch {
	case d < time.Second:
		decimals = 2
	case d < 10*time.Second:
		decimals = 1
	}
	return fmt.Sprintf("%.*f s", decimals, d.Seconds())
}
