package queue

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// suggest offers the choice that was most likely meant, or else all of them.
func suggest(given string, choices []string) string {
	if meant, ok := nearest(given, choices); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(choices) == 0 {
		return "there are none to choose from"
	}
	return "use one of: " + strings.Join(choices, ", ")
}

// suggestKey is suggest, but knows a key that is only in the wrong place.
func suggestKey(given string, keys []string) string {
	switch key, _, joined := strings.Cut(given, ":"); {
	case joined && slices.Contains(keys, key):
		return "put a space after the colon"
	case slices.Contains(topKeys, given):
		return "it belongs at the top level, with no indentation"
	case slices.Contains(resultsKeys, given):
		return "it belongs under results"
	case slices.Contains(queueKeys, given):
		return "it belongs in a queue, lined up with the queue's name"
	}
	return suggest(given, keys)
}

// nearest finds the choice that is the fewest slips away, if any is close.
func nearest(given string, choices []string) (meant string, ok bool) {
	given = fold(given)
	fewest := min(len(given)/3+1, 3) + 1
	for _, choice := range choices {
		if len(given) >= len(choice)+fewest {
			continue
		}
		if n := distance(given, fold(choice)); n < fewest {
			meant, fewest = choice, n
		}
	}
	return meant, meant != ""
}

// fold makes a name the same whatever its case, with or without underscores.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// distance counts the letters to add, drop or change to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

var spokenDuration = regexp.MustCompile(`^(\d{1,6}(?:\.\d{1,3})?) *(?:(ms)|(s)(?:ec|econd)?s?|(m)(?:in|inute)?s?|(h)(?:r|our)?s?|(d)(?:ay)?s?)?$`)

// suggestDuration respells a length of time such as 5, 5 seconds or 7d.
func suggestDuration(given, likelyUnit string) string {
	parts := spokenDuration.FindStringSubmatch(strings.ToLower(given))
	if parts == nil {
		return "write a length of time such as 500ms, 5s or 1h30m"
	}
	number, unit := parts[1], cmp.Or(cmp.Or(parts[2:]...), likelyUnit)
	if days, err := strconv.ParseFloat(number, 32); err == nil && unit == "d" {
		number, unit = strconv.FormatFloat(24*days, 'f', -1, 32), "h"
	}
	return fmt.Sprintf("did you mean %s%s?", number, unit)
}
