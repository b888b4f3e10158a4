package scrub

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
)

// spellings returns an id as a JSON string, with and without the escapes for HTML. Records have
// the first, and the admin API's answers the second.
func spellings(player string) (forms []string) {
	for _, escapeHTML := range []bool{true, false} {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(player) // A string always encodes.
		forms = append(forms, strings.TrimSpace(text.String()))
	}
	return slices.Compact(forms)
}

// erases reports whether a player is one of the sweep's.
func (s *sweep) erases(player string) bool { return s.spellings[player] != nil }

// mentioned returns those of the sweep's players whose ids a text has as JSON strings.
func (s *sweep) mentioned(text string) (players []string) {
	for player, forms := range s.spellings {
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) }) {
			players = append(players, player)
		}
	}
	return players
}

// anonymize returns a record without the sweep's players, and those of them whom it had. It
// works on the JSON, so that it keeps the fields that a later release has added.
func (s *sweep) anonymize(text string) (anonymous string, players []string) {
	if len(s.mentioned(text)) == 0 {
		return text, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return text, nil
	}
	s.anonymizeValue(value, &players)
	encoded, _ := json.Marshal(value) // The value came from JSON, so this cannot fail.
	return string(encoded), players
}

// anonymizeValue takes any object for a person if it has a name, and their id as "player" or "id".
func (s *sweep) anonymizeValue(value any, found *[]string) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			s.anonymizeValue(item, found)
		}
	case map[string]any:
		for _, field := range []string{"player", "id"} {
			player, _ := v[field].(string)
			if !s.erases(player) || v["name"] == nil {
				continue
			}
			*found = append(*found, player)
			v["name"] = erasures.AnonymousName
			for _, personal := range []string{field, "data", "granted", "text"} {
				delete(v, personal)
			}
		}
		for _, item := range v {
			s.anonymizeValue(item, found)
		}
	}
}
