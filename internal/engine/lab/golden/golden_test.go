package golden

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/lab"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func rewrite(t *testing.T, name, text string) {
	if *update && !t.Failed() {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheGateNatively(t *testing.T) {
	games := map[string]*game.Game{"bumper": bumper.Game, "brawl": brawl.Game}
	text := strings.Fields(table)[0] + "\n"
	for _, s := range Scenarios(t) {
		l := lab.New(testgame.Sim(games[s.Game]), s.Settings)
		for range s.Ticks {
			l.Step()
		}
		text += s.given + "," + outcome(l.Figures()) + "\n"
		if !*update {
			s.Check(t, l.Figures())
		}
	}
	rewrite(t, "golden.csv", text)
}

// play returns the last hash of a match between bots, with no network.
func play(g *sim.Game) uint32 {
	options, data := g.Defaults()
	room := authority.NewRoom(authority.Config{Game: g, Seed: 1, Options: options, SnapshotEvery: 1000})
	for seat := range g.Seats {
		room.Join(seat, authority.Player{Team: uint8(seat), Bot: true, Data: data})
	}
	for range 1200 {
		room.Tick()
	}
	return room.Frame().Hash()
}

// The test games embed no source, so only sim.Version can give them a new build.
func TestOneBuildAlwaysSimulatesAlike(t *testing.T) {
	before, err := os.ReadFile("builds.csv")
	if err != nil {
		t.Fatal(err)
	}
	text := "game,build,hash\n"
	for _, handle := range []*game.Game{bumper.Game, brawl.Game, testgame.Swarm, testgame.Arena} {
		g := testgame.Sim(handle)
		build := g.Name + "," + g.Build + ","
		row := fmt.Sprintf("%s%08x", build, play(g))
		text += row + "\n"
		switch {
		case strings.Contains(string(before), row):
		case strings.Contains(string(before), build):
			t.Errorf("%s simulates differently under the same build id; raise sim.Version", g.Name)
		case !*update:
			t.Errorf("%s has a new build; run this test with -update", g.Name)
		}
	}
	rewrite(t, "builds.csv", text)
}
