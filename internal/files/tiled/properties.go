package tiled

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxProperty bounds a number in a property. Tiled's own integers have 32 bits.
const maxProperty = 1 << 40

// A propertyEntry is a custom property, or an item of a list.
type propertyEntry struct {
	Name string `xml:"name,attr" json:"name"`
	Type string `xml:"type,attr" json:"type"`

	JSONValue json.RawMessage `xml:"-" json:"value"`

	Value   *string         `xml:"value,attr" json:"-"`
	Text    string          `xml:",chardata" json:"-"` // a value of several lines
	Members []propertyEntry `xml:"properties>property" json:"-"`
	Items   []propertyEntry `xml:"item" json:"-"`
}

var errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)

// readProperties returns the inherited properties, overridden by the entries. The result may
// be the inherited map itself, so nobody changes it.
func readProperties(inherited Properties, entries []propertyEntry) (Properties, error) {
	if len(entries) == 0 {
		return inherited, nil
	}
	own := Properties{}
	for _, entry := range entries {
		if err := own.addEntry(entry.Name, entry, 0); err != nil {
			return nil, fmt.Errorf("the property %.40q: %w", entry.Name, err)
		}
	}
	return inherited.overriddenBy(own), nil
}

func (p Properties) overriddenBy(own Properties) Properties {
	if len(p) == 0 {
		return own
	}
	if len(own) == 0 {
		return p
	}
	merged := maps.Clone(p)
	// A list is overridden whole, so a shorter one must not keep the tail of a longer one.
	for name := range own {
		if list, isFirstItem := cutFirstItem(name); isFirstItem {
			maps.DeleteFunc(merged, func(name string, _ any) bool { return strings.HasPrefix(name, list+".") })
		}
	}
	maps.Copy(merged, own)
	return merged
}

// cutFirstItem returns the name of the list, if name is that of its first item or of a member of that.
func cutFirstItem(name string) (list string, found bool) {
	list, _, found = strings.Cut(name+".", ".0.")
	return list, found
}

func (p Properties) addEntry(name string, entry propertyEntry, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	name = composed(name)
	text := entry.Text
	if entry.Value != nil {
		text = *entry.Value
	}
	if entry.JSONValue != nil {
		if entry.Type == "list" {
			if json.Unmarshal(entry.JSONValue, &entry.Items) != nil {
				return errors.New("its value is not a list of typed items")
			}
		} else if json.Unmarshal(entry.JSONValue, &text) != nil {
			return p.addJSON(name, entry.JSONValue, depth)
		}
	}

	switch entry.Type {
	case "class":
		for _, member := range entry.Members {
			if err := p.addEntry(name+"."+member.Name, member, depth+1); err != nil {
				return err
			}
		}
	case "list":
		for i, item := range entry.Items {
			if err := p.addEntry(name+"."+strconv.Itoa(i), item, depth+1); err != nil {
				return err
			}
		}
	case "bool":
		value, err := strconv.ParseBool(cmp.Or(text, "false"))
		if err != nil {
			return fmt.Errorf("%.40q is not true or false", text)
		}
		p[name] = value
	case "int", "float", "object":
		value, err := parseNumber(cmp.Or(text, "0"), maxProperty)
		if err != nil {
			return err
		}
		p[name] = value
	case "file":
		p[name] = text // A path keeps its spelling.
	default: // a string or a colour
		p[name] = composed(text)
	}
	return nil
}

// addJSON adds a value by its JSON type. The members of a class have no other.
func (p Properties) addJSON(name string, text json.RawMessage, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	switch value := value.(type) {
	case map[string]any:
		var members map[string]json.RawMessage
		_ = json.Unmarshal(text, &members) // It has just decoded as an object.
		for _, member := range slices.Sorted(maps.Keys(members)) {
			if err := p.addJSON(name+"."+composed(member), members[member], depth+1); err != nil {
				return err
			}
		}
	case []any:
		return p.addEntry(name, propertyEntry{Type: "list", JSONValue: text}, depth)
	case float64:
		if math.Abs(value) > maxProperty {
			return fmt.Errorf("%g is beyond the limit of ±%d", value, int64(maxProperty))
		}
		p[name] = value
	case bool:
		p[name] = value
	case string:
		p[name] = composed(value)
	}
	return nil
}
