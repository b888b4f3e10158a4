package queue

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// A setting is one key of a YAML map, with its value.
type setting struct {
	key   string
	line  int
	value *yaml.Node // never an alias
}

// settingsOf lists a map's own settings, then those that it merges in with <<
// and does not override. what names the map in errors.
func settingsOf(n *yaml.Node, what string) ([]setting, error) {
	n = follow(n)
	if n.Kind != yaml.MappingNode {
		return nil, errorAt(n.Line, "%s must be a map, not %s; write key: value, with a space after the colon", what, describe(n))
	}
	var settings []setting
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := follow(pair[0])
		s := setting{key.Value, pair[0].Line, follow(pair[1])}
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, errorAt(s.line, "a key must be a word, not %s; check for a template that was not filled in", describe(key))
		case s.key == "<<" && s.value.Kind == yaml.SequenceNode:
			merged = append(merged, s.value.Content...)
		case s.key == "<<":
			merged = append(merged, s.value)
		case lines[s.key] != 0:
			return nil, errorAt(s.line, "%.40q is already set on line %d; remove one of them", s.key, lines[s.key])
		default:
			settings, lines[s.key] = append(settings, s), s.line
		}
	}
	for _, source := range merged {
		inherited, err := settingsOf(source, "what << merges")
		if err != nil {
			return nil, err
		}
		for _, s := range inherited {
			if lines[s.key] == 0 {
				settings, lines[s.key] = append(settings, s), s.line
			}
		}
	}
	return settings, nil
}

func follow(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// describe spells a value for an error.
func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a map"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(n):
		return "empty"
	}
	return fmt.Sprintf("%.40q", n.Value)
}

// Values are read from their text, so quotes make no difference and 010 is ten.
func textOf(n *yaml.Node) string { return strings.TrimSpace(n.Value) }

func numberOf(n *yaml.Node) (number float64, ok bool) {
	number, err := strconv.ParseFloat(textOf(n), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func boolOf(n *yaml.Node) (on, ok bool) {
	switch strings.ToLower(textOf(n)) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}
