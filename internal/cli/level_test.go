package cli

import (
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func checkLevel(t *testing.T, command levelCheckCommand) string {
	t.Helper()
	var output strings.Builder
	command.File = "../files/tiled/testdata/maps/" + command.File
	if err := command.Run(&invocation{Program: Program{Stdout: &output}}); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestLevelCheckCountsTheTilesAndObjectsOfEachLayer(t *testing.T) {
	const want = `{"width":20,"height":12,"layers":[{"name":"ground","tiles":102,"objects":0},{"name":"flags","tiles":11,"objects":0},` +
		`{"name":"crates","tiles":0,"objects":3},{"name":"markers","tiles":0,"objects":6}]}` + "\n"
	expect.Equal(t, "the JSON", checkLevel(t, levelCheckCommand{File: "sampler.tmx", JSON: true}), want)

	text := checkLevel(t, levelCheckCommand{File: "sampler.tmj"})
	if solids := "Solid outlines: 3. Solid lines: 0. One-way platforms: 1."; !strings.Contains(text, solids) {
		t.Errorf("it printed %q, want %q in that", text, solids)
	}
}
