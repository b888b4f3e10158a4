package bundle

import (
	"testing"
	"testing/fstest"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

func TestAShippedBundleIsUsedOnlyIfNothingHasBeenEditedSince(t *testing.T) {
	dir, source := t.TempDir(), fstest.MapFS{}
	b, err := New(&sim.Game{Name: "tag", Build: "b1"}, Files{wasmFile: {0}, labFile: {0}, entryFile: {1}})
	if err != nil || b.Write(dir) != nil {
		t.Fatal("cannot write it:", err)
	}
	game, web := &sim.Game{Name: "tag", Build: "b1", Source: source}, fstest.MapFS{entryFile: {Data: []byte{1}}}
	if got, err := readShipped(dir, Source{Game: game, Web: web}); err != nil || got.Hash != b.Hash {
		t.Errorf("its own bundle: %v", err)
	}
	for what, src := range map[string]Source{
		"other rules":        {Game: &sim.Game{Name: "tag", Build: "b2", Source: source}, Web: web},
		"another game":       {Game: &sim.Game{Name: "race", Build: "b1", Source: source}, Web: web},
		"rules of no source": {Game: &sim.Game{Name: "tag", Build: "b1"}, Web: web},
		"an edited web file": {Game: game, Web: fstest.MapFS{entryFile: {Data: []byte{2}}}},
		"a new web file":     {Game: game, Web: fstest.MapFS{entryFile: web[entryFile], "new.png": {}}},
	} {
		if _, err := readShipped(dir, src); err == nil {
			t.Errorf("it was used for %s", what)
		}
	}
}
