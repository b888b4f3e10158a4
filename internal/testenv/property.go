package testenv

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property from a fixed seed, so that every run tries the
// same cases. Pass -rapid.seed to try others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
