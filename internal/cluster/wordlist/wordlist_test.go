package wordlist

import "testing"

func TestMask(t *testing.T) {
	list := New([]string{"Darn", "heck*", "*ばか*", "go away*", "x-rated"})
	for text, want := range map[string]string{
		"DARN it":       "**** it",
		"dárn_ｄａｒｎ":     "****_****",
		"da\u200brn":    "*****",
		"Go,  AWAYS go": "**,  ***** go",
		"go on, away":   "go on, away",
		"x rated x":     "* ***** x",
		"darning":       "darning",
		"heckle, check": "******, check",
		"おばかさん <b>":     "***** <b>",
	} {
		if got := list.Mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestCheckRefusesWhatCouldNeverMatchOrAlwaysWould(t *testing.T) {
	for _, entry := range []string{"", "*", "**", "two\nlines", "a, b", "a$$", "a*b", "caf\xe9"} {
		if Check(entry) == nil {
			t.Errorf("%q was accepted, want an error", entry)
		}
	}
}
