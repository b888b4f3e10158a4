// Package wordlist finds the words and phrases that an operator has blocked, in names and in chat.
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

const maxEntry = 40 // characters

var (
	// A word can hold invisible characters, so that they cannot be used to split it.
	wordPattern  = regexp.MustCompile(`[\pL\pN\pM\p{Cf}]+`)
	entryPattern = regexp.MustCompile(`^\*?[\pL\pN][\pL\pN\pM]*([\p{Zs}\p{Pd}'’&._]+[\pL\pN][\pL\pN\pM]*)*\*?$`)
)

// Check reports why an entry cannot be on a list.
func Check(entry string) error {
	if !entryPattern.MatchString(entry) || utf8.RuneCountInString(entry) > maxEntry {
		return fmt.Errorf("%.50q is not a word or a phrase of up to %d letters and digits, with an optional * at either end", entry, maxEntry)
	}
	return nil
}

// CheckAll returns the error of the first entry that [Check] refuses.
func CheckAll(entries []string) error {
	for i, entry := range entries {
		if err := Check(entry); err != nil {
			return fmt.Errorf("words[%d]: %w", i, err)
		}
	}
	return nil
}

// A List is blocked words and phrases. An entry matches whole words, whatever stands between them,
// and a * at either end stands for any letters. The zero value blocks nothing.
type List struct {
	byFirstWord map[string][]phrase
	wildcards   []phrase // those whose first word has a *
}

// A phrase is words as [pad] returns them. A word has no padding on a side where its entry has a *.
type phrase []string

// New returns the list of some entries that have passed [Check].
func New(entries []string) List {
	l := List{byFirstWord: map[string][]phrase{}}
	for _, entry := range entries {
		l.add(entry)
	}
	return l
}

func (l *List) add(entry string) {
	words := split(entry)
	if len(words) == 0 {
		return
	}
	wholeFirst := words[0]
	if strings.HasPrefix(entry, "*") {
		words[0] = strings.TrimPrefix(words[0], " ")
	}
	if strings.HasSuffix(entry, "*") {
		last := len(words) - 1
		words[last] = strings.TrimSuffix(words[last], " ")
	}
	if words[0] == wholeFirst {
		l.byFirstWord[wholeFirst] = append(l.byFirstWord[wholeFirst], words)
	} else {
		l.wildcards = append(l.wildcards, words)
	}
}

// Mask returns a text with asterisks in place of each blocked word.
func (l List) Mask(text string) string {
	if len(l.byFirstWord) == 0 && len(l.wildcards) == 0 {
		return text
	}
	rest := split(text)
	toMask := 0 // how many of the next words belong to a phrase that has matched
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		toMask = max(toMask, longestMatch(l.byFirstWord[rest[0]], rest), longestMatch(l.wildcards, rest))
		rest = rest[1:]
		if toMask == 0 {
			return word
		}
		toMask--
		return strings.Repeat("*", utf8.RuneCountInString(word))
	})
}

// Blocks reports whether a text has a blocked word.
func (l List) Blocks(text string) bool { return l.Mask(text) != text }

// longestMatch returns the length of the longest of some phrases that a text starts with, or 0.
func longestMatch(phrases []phrase, text phrase) (length int) {
	for _, p := range phrases {
		if len(p) <= len(text) && slices.EqualFunc(text[:len(p)], p, strings.Contains) {
			length = max(length, len(p))
		}
	}
	return length
}

func split(text string) (words phrase) {
	for _, word := range wordPattern.FindAllString(text, -1) {
		words = append(words, pad(word))
	}
	return words
}

// pad folds a word, and marks its two ends with spaces.
func pad(word string) string { return " " + fold(word) + " " }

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
