package accounts

import (
	"fmt"
	"strings"
	"testing"
)

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{
		"\tAda\n":               "Ada <nil>",
		"שלום\u200f":            "שלום\u200f <nil>",
		"\t":                    "Guest ",
		strings.Repeat("名", 25): "has 25 characters",
		"a\nb":                  "line break",
		"a\u202eb":              "reorders",
		"\u2800\u3164":          "nothing that can be seen",
	} {
		if got := fmt.Sprintln(CleanName(name)); !strings.Contains(got, want) {
			t.Errorf("%q gives %q; want %q", name, got, want)
		}
	}
}

func FuzzAFittedNameIsClean(f *testing.F) {
	long := strings.Repeat("a", 23)
	for name, want := range map[string]string{
		"Ada\nLove\x00lace\u202e": "Ada Lovelace",
		long + "bc":               long + "b",
		long + " c":               long,
		long + "e\u0301":          long,
		long + "👩\u200d🚀":         long,
		"\u200b":                  "",
	} {
		if got := fitName(name); got != want {
			f.Errorf("%q is fitted as %q; want %q", name, got, want)
		}
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if fitted := fitName(name); fitted != "" {
			if clean, err := CleanName(fitted); clean != fitted {
				t.Errorf("%q is fitted as %q, and cleaned as %q, %v", name, fitted, clean, err)
			}
		}
	})
}
