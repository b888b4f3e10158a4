package api

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"
)

// A schema is as much of a JSON Schema as names things.
type schema struct {
	Ref         string `json:"$ref"`
	Type        any    // a name, or a list of them
	Enum        []any
	Items       *schema
	Properties  map[string]schema
	Definitions map[string]schema
}

func (s schema) kind() string {
	switch {
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.Enum != nil:
		return "one of " + fmt.Sprint(s.Enum)
	case s.Items != nil:
		return "list of " + s.Items.kind()
	case s.Type == nil:
		return "any"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Type), "[]"), " ", " or ")
}

// paths lists every property beneath a name, following references to the definitions.
func (s schema) paths(name string, definitions map[string]schema) (lines []string) {
	if s.Items != nil {
		return s.Items.resolve(definitions).paths(name+"[]", definitions)
	}
	for key, property := range s.Properties {
		full, property := strings.TrimPrefix(name+"."+key, "."), property.resolve(definitions)
		lines = append(append(lines, full+": "+property.kind()), property.paths(full, definitions)...)
	}
	return lines
}

func (s schema) resolve(definitions map[string]schema) schema {
	if defined, ok := definitions[path.Base(s.Ref)]; ok {
		return defined
	}
	return s
}

// listChart lists the values that the Helm chart accepts.
func listChart(t *testing.T) []string {
	var values schema
	check(t, json.Unmarshal([]byte(read(t, root+"/helm/tickyard/values.schema.json")), &values))
	return values.paths("", values.Definitions)
}
