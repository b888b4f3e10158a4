package session

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// checkChat returns a chat message without the spaces around it, or why it cannot be sent.
func checkChat(text string) (string, *control.Problem) {
	text = strings.TrimSpace(text)
	length := utf8.RuneCountInString(text)
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	switch {
	case length < 1 || length > control.MaxSaid:
		return "", control.Problemf(control.BadRequest, "the message has %d characters; it must have from 1 to %d", length, control.MaxSaid)
	case strings.ContainsFunc(text, isControl):
		return "", control.Problemf(control.BadRequest, "the message has a line break or another control character")
	}
	return text, nil
}
