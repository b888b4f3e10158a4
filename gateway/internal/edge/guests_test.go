package edge

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNames(t *testing.T) {
	for body, want := range map[string]string{
		``:                        "Guest ",
		`{"name":"  "}`:           "Guest ",
		`{"name":" <b>Ada</b> "}`: "<b>Ada</b>",
		`{"name":"김민준 👩‍🚀"}`:      "김민준 👩‍🚀",
		`{"name":"a\u001b[2Jb"}`:  "the name has a line break or another control character",
		`{"name":"\u202eadA"}`:    "the name has a character that reorders",
		`{"name":"\u200b\u3164"}`: "the name has nothing that can be seen",
		`{"name":"سلمى\u200f"}`:   "سلمى",
		`{"name":7}`:              "the body must be JSON",
		`{"name":"` + strings.Repeat("é", 25) + `"}`: "the name has 25 characters; the most is 24",
	} {
		got, err := readName(strings.NewReader(body))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func FuzzReadName(f *testing.F) {
	f.Add([]byte(`{"name":"Ada \ud83d"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		name, err := readName(bytes.NewReader(body))
		if err == nil && (name == "" || !utf8.ValidString(name) || utf8.RuneCountInString(name) > 24 || strings.ContainsAny(name, "\n\x1b\x00")) {
			t.Errorf("accepted %q", name)
		}
	})
}
