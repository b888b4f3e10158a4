package cluster

import (
	"strings"
	"testing"
)

func TestACodeIsReadHoweverItIsTyped(t *testing.T) {
	regions := []string{"eu", "us-east-1"}
	for typed, want := range map[string][2]string{
		"ABC234":           {"ABC234", ""},
		" abc-234\n":       {"ABC234", ""},
		"eu abc 234":       {"EU-ABC234", "eu"},
		"useast1abc234":    {"US-EAST-1-ABC234", "us-east-1"},
		"US-EAST-1-ABC234": {"US-EAST-1-ABC234", "us-east-1"},
		"MARS-ABC234":      {},
		"EU-ABC23":         {},
		"EU-ABC23{":        {},
		"한글한글":             {},
		"":                 {},
	} {
		if code, region := ReadPartyCode(typed, regions); [2]string{code, region} != want {
			t.Errorf("%q: got %q of %q, want %q", typed, code, region, want)
		}
	}
	for _, region := range append(regions, "") {
		made := NewPartyCode(region)
		if code, home := ReadPartyCode(strings.ToLower(made), regions); code != made || home != region {
			t.Errorf("%s of %q is read as %s of %q", made, region, code, home)
		}
	}
}
