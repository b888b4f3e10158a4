//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheCommittedTypesAreCurrent(t *testing.T) {
	for file, game := range map[string]string{
		"games/bumper/bumper.d.ts": "bumper", "games/brawl/brawl.d.ts": "brawl", "examples/vite/src/bumper.d.ts": "bumper",
	} {
		written := filepath.Join(t.TempDir(), "game.d.ts")
		printed := succeed(t, tickyard("types", "--game", game))
		succeed(t, tickyard("types", "--game", game, written))
		if string(must(os.ReadFile(written))) != printed {
			t.Errorf("the types of %s differ between a file and standard output", game)
		}
		if string(must(os.ReadFile("../"+file))) != printed {
			t.Errorf("%s is stale; run: go run ./cmd/tickyard types --game %s %[1]s", file, game)
		}
	}
}
