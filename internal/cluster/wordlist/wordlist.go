// Package wordlist finds the words that an operator has blocked, in names and in chat.
package wordlist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A word can hold invisible characters, so that they cannot be used to split it.
var (
	wordPattern  = regexp.MustCompile(`[\pL\pN\pM\p{Cf}]+`)
	entryPattern = regexp.MustCompile(`^\*?[\pL\pN][\pL\pN\pM]{0,39}\*?$`)
)

// Check reports why an entry cannot be on a list.
func Check(entry string) error {
	if !entryPattern.MatchString(entry) || fold(strings.Trim(entry, "*")) == "" {
		return fmt.Errorf("%.50q is not one word of up to 40 letters and digits, with an optional * at either end", entry)
	}
	return nil
}

// A List is blocked words. An entry matches a whole word, and a * at either end stands for any
// letters. The zero value blocks nothing.
type List struct {
	// fragments are looked for in a word that has a space on each side.
	fragments []string
}

// New returns the list of some entries that have passed [Check].
func New(entries []string) List {
	var l List
	for _, entry := range entries {
		padded := " " + fold(entry) + " "
		l.fragments = append(l.fragments, strings.TrimSuffix(strings.TrimPrefix(padded, " *"), "* "))
	}
	return l
}

// Mask returns a text with asterisks in place of each blocked word.
func (l List) Mask(text string) string {
	if len(l.fragments) == 0 {
		return text
	}
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		padded := " " + fold(word) + " "
		if slices.ContainsFunc(l.fragments, func(fragment string) bool { return strings.Contains(padded, fragment) }) {
			return strings.Repeat("*", utf8.RuneCountInString(word))
		}
		return word
	})
}

// Blocks reports whether a text has a blocked word.
func (l List) Blocks(text string) bool { return l.Mask(text) != text }

// fold removes differences of case, width and accent, and invisible characters. It keeps the
// marks of scripts in which they are vowels.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		isAccent := r >= '\u0300' && r <= '\u036f'
		if isAccent || unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(word)))
}
