package queue

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

// readOption returns a value as it will be once it has reached a pod as JSON.
// It checks each part by itself, so that an error has that part's line. The
// schema's name is the path to the value.
func readOption(n *yaml.Node, schema sim.Schema) (any, error) {
	var value any
	n = follow(n)
	switch {
	case isNull(n):
	case n.Kind == yaml.MappingNode && schema.Kind == "struct":
		return readOptionMap(n, schema)
	case n.Kind == yaml.MappingNode:
		value = map[string]any{}
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i := 0; schema.Elem != nil && i < min(len(items), schema.Length); i++ {
			elem := *schema.Elem
			elem.Name = fmt.Sprintf("%s[%d]", schema.Name, i)
			var err error
			if items[i], err = readOption(n.Content[i], elem); err != nil {
				return nil, err
			}
		}
		value = items
	default:
		value = scalarOption(n)
	}
	if err := schema.Check(value); err != nil {
		return nil, errorAt(n.Line, "%w", err)
	}
	return value, nil
}

// scalarOption relies on games having no options that are text.
func scalarOption(n *yaml.Node) any {
	if number, ok := numberOf(n); ok {
		return number
	}
	if on, ok := boolOf(n); ok {
		return on
	}
	return fmt.Sprintf("%.40s", n.Value)
}

// readOptionMap returns nil for a map that sets nothing.
func readOptionMap(n *yaml.Node, schema sim.Schema) (any, error) {
	settings, err := settingsOf(n, schema.Name)
	if err != nil {
		return nil, err
	}
	values, lines := map[string]any{}, map[int]int{}
	for _, s := range settings {
		i := slices.IndexFunc(schema.Fields, func(f sim.Schema) bool { return fold(f.Name) == fold(s.key) })
		if i < 0 {
			return nil, errorAt(s.line, "unknown option %.40q; %s", s.key, suggestKey(s.key, optionNames(schema)))
		}
		if lines[i] != 0 {
			return nil, errorAt(s.line, "%.40q is already set on line %d; remove one of them", s.key, lines[i])
		}
		lines[i] = s.line
		field := schema.Fields[i]
		field.Name = schema.Name + "." + s.key
		value, err := readOption(s.value, field)
		if err != nil {
			return nil, err
		}
		if value != nil {
			values[s.key] = value
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	return values, nil
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// optionNames spells a struct's fields in the style of the file's other keys.
func optionNames(schema sim.Schema) []string {
	var names []string
	for _, f := range schema.Fields {
		names = append(names, strings.ToLower(wordStart.ReplaceAllString(f.Name, "${1}_$2")))
	}
	return names
}
