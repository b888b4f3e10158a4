package accounts

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxName = 24 // code points

// CleanName trims a name that a guest chose, or says why it will not do. For
// an empty one it makes up a name such as "Guest 0421".
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return fmt.Sprintf("Guest %04d", rand.IntN(10000)), nil
	case length > maxName:
		return "", fmt.Errorf("the name has %d characters; the most is %d", length, maxName)
	case strings.ContainsFunc(name, controlsText):
		return "", errors.New("the name has a line break or another control character")
	case strings.ContainsFunc(name, reordersText):
		return "", errors.New("the name has a character that reorders the text around it")
	case !strings.ContainsFunc(name, visible):
		return "", errors.New("the name has nothing that can be seen")
	}
	return name, nil
}

// fitName makes a name obey the rules of CleanName, because its owner cannot
// be asked for another. It returns "" if nothing is left to see.
func fitName(name string) string {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case controlsText(r) && unicode.IsSpace(r):
			return ' '
		case controlsText(r) || reordersText(r):
			return -1
		}
		return r
	}, name))
	if runes := []rune(name); len(runes) > maxName {
		end := maxName
		for end > 0 && (unicode.IsMark(runes[end]) || runes[end] == joiner || runes[end-1] == joiner) {
			end-- // so as not to part a letter from its accents, or an emoji from its other half
		}
		name = strings.TrimSpace(string(runes[:end]))
	}
	if !strings.ContainsFunc(name, visible) {
		return ""
	}
	return name
}

// madeUpName is the same each time for one account, and too short to give its ID away.
func madeUpName(id string) string {
	return fmt.Sprintf("Player %04d", crc32.ChecksumIEEE([]byte(id))%10000)
}

const joiner, blankBraille = '\u200d', '\u2800'

func controlsText(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

// reordersText reports the embeddings, overrides and isolates. The two marks
// that right-to-left names may need affect only their own place.
func reordersText(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) && r >= '\u202a' }

func visible(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != blankBraille
}
