package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A size is a flag in bytes, written as 512KiB, 8MiB, 1GiB or a plain number.
type size int64

var sizeUnits = []struct {
	name  string
	bytes size
}{{"TiB", 1 << 40}, {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"", 1}}

func (s *size) UnmarshalText(text []byte) error {
	for _, unit := range sizeUnits {
		number, found := strings.CutSuffix(string(text), unit.name)
		if n, err := strconv.ParseInt(number, 10, 64); found && err == nil && n > 0 && size(n) <= math.MaxInt64/unit.bytes {
			*s = size(n) * unit.bytes
			return nil
		}
	}
	return fmt.Errorf("%q is not a size; write it as 512KiB, 8MiB or 1GiB", text)
}

func (s size) String() string {
	for _, unit := range sizeUnits {
		if unit.bytes > 1 && s%unit.bytes == 0 {
			return fmt.Sprint(int64(s/unit.bytes), unit.name)
		}
	}
	return fmt.Sprint(int64(s), " bytes")
}
