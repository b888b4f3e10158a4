package levelsource

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

//go:embed testdata
var source embed.FS

var level = Level{Name: "testdata/a.tmx", Rules: []byte("compiled"), Inputs: []string{"testdata/a.tmx", "testdata/a.png", "testdata/lost.png"}}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestAClaimedSourceHasItsLevelsCompiled(t *testing.T) {
	t.Cleanup(func() { clear(records) })
	expect.Equal(t, "the error of a first load", Register(source, level), nil)
	expectError(t, CheckClaimed(), "the level testdata/a.tmx is not loaded from the game's Spec.Source")

	claimed := Claim(source)
	expect.Equal(t, "the error once it is claimed", CheckClaimed(), nil)
	for name, want := range map[string]string{"testdata/a.tmx": "compiled", "testdata/a.png": "", "testdata/names.txt": "names"} {
		content, err := fs.ReadFile(claimed, name)
		expect.Equal(t, "the error of "+name, err, nil)
		expect.Equal(t, name, strings.TrimSpace(string(content)), want)
	}
	expect.Equal(t, "the error of loading it again", Register(source, level), nil)
}

func TestASourceWithNoLevelsStaysAsItIsAndTakesNoneLater(t *testing.T) {
	t.Cleanup(func() { clear(records) })
	expect.Equal[fs.FS](t, "the claimed source", Claim(source), source)
	expectError(t, Register(source, level), "testdata/a.tmx is loaded after the game is defined")
}
