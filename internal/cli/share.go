package cli

import (
	"fmt"
	"strconv"
	"strings"
)

// A share is a flag from 0 to 1, written as 0.1 or as 10%.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(string(text), "%")
	v, err := strconv.ParseFloat(number, 64)
	if percent {
		v /= 100
	}
	if err != nil || !(v >= 0 && v <= 1) {
		return fmt.Errorf("%q is not a share from 0 to 1; write it as 0.1 or 10%%", text)
	}
	*s = share(v)
	return nil
}
