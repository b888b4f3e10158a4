package queue

import (
	"fmt"
	"math"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

// A section reads one map of the configuration. It keeps its first error, so
// that its user can read every key and check once.
type section struct {
	line     int
	settings map[string]setting // without those that have no value
	prefix   string             // starts each error
	err      error
}

// readSection reads a map that may have only the given keys.
func readSection(n *yaml.Node, what string, keys []string) section {
	settings, err := settingsOf(n, what)
	if err != nil {
		return section{err: err}
	}
	return newSection(n.Line, settings, keys)
}

func newSection(line int, settings []setting, keys []string) section {
	s := section{line: line, settings: map[string]setting{}}
	for _, set := range settings {
		if !slices.Contains(keys, set.key) {
			return section{err: errorAt(set.line, "unknown key %.40q; %s", set.key, suggestKey(set.key, keys))}
		}
		if !isNull(set.value) {
			s.settings[set.key] = set
		}
	}
	return s
}

func (s *section) has(key string) bool { return s.settings[key].value != nil }

// firstOf returns the first of keys that is set, to blame for a value that may
// have followed from another.
func (s *section) firstOf(keys ...string) string {
	for _, key := range keys {
		if s.has(key) {
			return key
		}
	}
	return keys[0]
}

// fail blames the line of key, or the section's own if the key was left out.
func (s *section) fail(key, format string, args ...any) {
	if s.err != nil {
		return
	}
	line := s.line
	if s.has(key) {
		line = s.settings[key].line
	}
	s.err = errorAt(line, "%s%w", s.prefix, fmt.Errorf(format, args...))
}

// reject says that a key's value will not do, and what would.
func (s *section) reject(key, fix string, args ...any) {
	s.fail(key, "%s is %s; %s", key, describe(s.settings[key].value), fmt.Sprintf(fix, args...))
}

func (s *section) text(key, otherwise string) string {
	if !s.has(key) {
		return otherwise
	}
	value := s.settings[key].value
	if value.Kind != yaml.ScalarNode {
		s.reject(key, "write a single value")
	}
	return textOf(value)
}

func (s *section) flag(key string, otherwise bool) bool {
	if !s.has(key) {
		return otherwise
	}
	on, ok := boolOf(s.settings[key].value)
	if !ok {
		s.reject(key, "write true or false")
	}
	return on
}

// count reads a whole number from 1 to most.
func (s *section) count(key string, otherwise, most int) int {
	return s.between(key, otherwise, 1, most)
}

func (s *section) between(key string, otherwise, least, most int) int {
	if !s.has(key) {
		return otherwise
	}
	n, ok := numberOf(s.settings[key].value)
	if !ok || n != math.Trunc(n) || n < float64(least) || n > float64(most) {
		s.reject(key, "write a whole number from %d to %d", least, most)
		return otherwise
	}
	return int(n)
}

// amount reads a number that is not negative.
func (s *section) amount(key string, otherwise float64) float64 {
	if !s.has(key) {
		return otherwise
	}
	n, ok := numberOf(s.settings[key].value)
	if !ok || n < 0 {
		s.reject(key, "write a number that is not negative, such as 2.5")
	}
	return n
}

// duration reads a length of time that is not negative. likelyUnit is what to
// suggest for a bare number.
func (s *section) duration(key string, otherwise time.Duration, likelyUnit string) time.Duration {
	if !s.has(key) {
		return otherwise
	}
	text := s.text(key, "")
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		s.reject(key, "%s", suggestDuration(text, likelyUnit))
	}
	return d
}
