// Package tinyfmt formats text for the packages that run in browsers, where fmt
// would add a seventh to every player's download.
package tinyfmt

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
)

// Format puts an argument in place of each %v in format, and a quoted one in
// place of each %q. Arguments are strings, integers, errors and types.
func Format(format string, args ...any) string {
	var b strings.Builder
	for _, arg := range args {
		before, after, _ := strings.Cut(format, "%")
		b.WriteString(before)
		if after[0] == 'q' {
			b.WriteString(strconv.Quote(toString(arg)))
		} else {
			b.WriteString(toString(arg))
		}
		format = after[1:]
	}
	return b.String() + format
}

// Error returns an error whose text is as [Format] gives it.
func Error(format string, args ...any) error { return errors.New(Format(format, args...)) }

func toString(arg any) string {
	switch arg := arg.(type) {
	case nil:
		return "nil"
	case error:
		return arg.Error()
	case reflect.Type:
		return arg.String()
	}
	switch v := reflect.ValueOf(arg); {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	default:
		return v.String()
	}
}
