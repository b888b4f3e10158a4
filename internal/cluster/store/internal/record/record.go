// Package record encodes the values that are stored in Redis, each as JSON with the version
// of its format.
package record

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Format is the version that every record carries.
const Format = 1

type envelope[T any] struct {
	Format int `json:"v"`
	Value  T   `json:"value"`
}

// Encode returns a value as it is stored.
func Encode[T any](value T) string {
	text, err := json.Marshal(envelope[T]{Format, value})
	if err != nil { // records hold only what came from JSON or can always become it
		panic(err)
	}
	return string(text)
}

// Decode reads a stored value.
func Decode[T any](text string) (T, error) {
	var e envelope[T]
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return e.Value, fmt.Errorf("a %T in Redis is damaged: %w", e.Value, err)
	}
	return e.Value, CheckFormat(strconv.Itoa(e.Format))
}

// DecodeAll reads several stored values.
func DecodeAll[T any](texts []string) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = Decode[T](text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// CheckFormat returns an error unless this release reads records of a version.
func CheckFormat(version string) error {
	if version != strconv.Itoa(Format) {
		return fmt.Errorf("a record in Redis has format %q, and this release reads format %d; upgrade it", version, Format)
	}
	return nil
}
