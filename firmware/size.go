package firmware

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Size is a number of bytes.
type Size int

var (
	sizeSyntax = regexp.MustCompile(`^(\d{1,10}(?:\.\d+)?) ?(?:([KM])I?)?B?$`)
	sizeUnits  = map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20}
)

// ParseSize reads 25600, 25K, 25KB or 1.5MB. A kilobyte has 1,024 bytes.
func ParseSize(text string) (Size, error) {
	match := sizeSyntax.FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return 0, errors.New("write a size as 25600, 25KB or 1.5MB")
	}
	number, err := strconv.ParseFloat(match[1], 64)
	return Size(number * sizeUnits[match[2]]), err
}

// String groups the digits in threes.
func (s Size) String() string { return message.NewPrinter(language.English).Sprint(int(s)) }
