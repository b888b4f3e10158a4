package queue

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/examples"
	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/games/royale"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

var games = []Rules{RulesOf(testgame.Sim(bumper.Game)), RulesOf(testgame.Sim(brawl.Game)), maze, RulesOf(testgame.Sim(royale.Game))}

// maze has no bot, and options of every shape.
var maze = Rules{Game: "maze", TickRate: 20, Seats: 4, Options: sim.Schema{Name: "options", Kind: "struct", Fields: []sim.Schema{
	{Name: "FogOfWar", Kind: "bool"},
	{Name: "Doors", Kind: "array", Length: 2, Elem: &sim.Schema{Kind: "struct", Fields: []sim.Schema{{Name: "Width", Kind: "uint", Span: 20}}}},
}}}

func parse(t *testing.T, text string) Config {
	t.Helper()
	c, err := Parse([]byte(text), games)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, text, want string) {
	t.Helper()
	if _, err := Parse([]byte(text), games); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("%.200q:\n got %v\nwant %s", text, err, want)
	}
}

func TestTheSampleIsTheStockConfiguration(t *testing.T) {
	want := Config{KeepResults: 24 * time.Hour, Queues: []Queue{{
		Name: "bumper", Game: "bumper", Teams: 2, TeamSize: 4, MinPlayers: 1, MaxPlayers: 8, Wait: 5 * time.Second, SnapshotRate: 30,
		Bots: true, Backfill: true, BackfillUntil: time.Minute, Spectators: 8, Options: map[string]any{"seconds": 120.0, "goals": 5.0},
	}, {
		Name: "brawl", Game: "brawl", Teams: 8, TeamSize: 1, MinPlayers: 1, MaxPlayers: 8, Wait: 5 * time.Second, SnapshotRate: 30,
		Bots: true, Backfill: true, BackfillUntil: time.Minute, Spectators: 8, Options: map[string]any{"seconds": 150.0, "score": 20.0},
	}, {
		Name: "duel", Game: "bumper", Teams: 2, TeamSize: 1, MinPlayers: 2, MaxPlayers: 2, Wait: 5 * time.Second, SnapshotRate: 30,
		Rated: true, SkillWindow: 3, SkillWiden: 1, Spectators: 8, Options: map[string]any{"goals": 3.0},
	}}}
	if got := parse(t, examples.Config); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestDefaultsFollowFromTheOtherKeys(t *testing.T) {
	for keys, change := range map[string]func(*Queue){
		"wait: , options: ":              func(*Queue) {},
		"team_size: 3":                   func(q *Queue) { q.Teams, q.TeamSize, q.MaxPlayers = 2, 3, 6 },
		"backfill: true, max_players: 4": func(q *Queue) { q.Backfill, q.MaxPlayers = true, 4 },
		"arena: true":                    func(q *Queue) { q.Arena, q.Backfill, q.Wait, q.Bots = true, true, 0, false },
		"arena: true, bots: true":        func(q *Queue) { q.Arena, q.Backfill, q.Wait = true, true, 0 },
		"rated: true": func(q *Queue) {
			q.Rated, q.MinPlayers, q.Bots, q.SkillWindow, q.SkillWiden = true, 8, false, 3, 1
		},
		"rated: true, max_players: 4, skill_window: 0, skill_widen: 0.5": func(q *Queue) {
			q.Rated, q.MinPlayers, q.MaxPlayers, q.Bots, q.SkillWiden = true, 4, 4, false, 0.5
		},
	} {
		want := Default(games[0])
		change(&want)
		if got := parse(t, "queues: [{name: bumper, "+keys+"}]").Queues[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", keys, got, want)
		}
	}
}

func TestPlacementAndResults(t *testing.T) {
	c := parse(t, "{placement: spread, results: {keep: 90m, webhook: 'https://example.com/r?k=1'}, queues: [name: maze]}")
	if !c.Spread || c.KeepResults != 90*time.Minute || c.Webhook != "https://example.com/r?k=1" {
		t.Errorf("got %+v", c)
	}
}

func TestOptionsAreAsJSONWouldDecodeThem(t *testing.T) {
	got := parse(t, `queues: [{name: maze, options: {fog_of_war: "yes", doors: [{width: "3"}, {width: 010}]}}]`).Queues[0]
	want := map[string]any{"fog_of_war": true, "doors": []any{map[string]any{"width": 3.0}, map[string]any{"width": 10.0}}}
	if !reflect.DeepEqual(got.Options, want) || got.Check(maze) != nil {
		t.Errorf("got %v, %v", got.Options, got.Check(maze))
	}
}

func TestAQueueMayFitAnyBuildOfItsGame(t *testing.T) {
	larger := maze
	larger.Seats, larger.Options = 16, games[0].Options
	builds := []Rules{maze, larger}
	for keys, teams := range map[string]int{"": 4, "teams: 9": 9, "options: {goals: 1}": 16} {
		if c, err := Parse([]byte("queues: [{name: maze, "+keys+"}]"), builds); err != nil || c.Queues[0].Teams != teams {
			t.Errorf("%s: got %+v, %v", keys, c, err)
		}
	}
	if _, err := Parse([]byte("queues: [{name: maze, teams: 17}]"), builds); err == nil || !strings.Contains(err.Error(), "maze has 4") {
		t.Errorf("got %v, which is not about the first build", err)
	}
	if got, want := DefaultConfig(builds), parse(t, "queues: [name: maze]"); !reflect.DeepEqual(got, want) {
		t.Errorf("the default is %+v, want %+v", got, want)
	}
}

func TestTheDefaultQueueFitsAnyTickRate(t *testing.T) {
	for rate := 10; rate <= 120; rate++ {
		rules := games[0]
		rules.TickRate = rate
		if q := Default(rules); q.Check(rules) != nil || q.SnapshotRate < 10 {
			t.Errorf("at %d Hz: %d snapshots a second, %v", rate, q.SnapshotRate, q.Check(rules))
		}
	}
}

func TestTheManualHasEveryKeyAndItsExamplesWork(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for prefix, keys := range map[string][]string{"": append([]string{"queues", "placement", "regions"}, queueKeys...), "results.": resultsKeys} {
		for _, key := range keys {
			if !strings.Contains(string(manual), fmt.Sprintf("| `%s%s` |", prefix, key)) {
				t.Errorf("it has no row for %s%s", prefix, key)
			}
		}
	}
	blocks := regexp.MustCompile("(?s)```yaml(.*?)```").FindAllSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Error("it has no examples")
	}
	for _, block := range blocks {
		parse(t, string(block[1]))
	}
}

var oneLocatedLine = regexp.MustCompile(`^line [1-9]\d*: .+$`)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		examples.Config, merged, inUTF16(examples.Config, false), "a: &a [*a]", "queues:\n\t- 'x",
		"queues: [{name: maze, arena: on, options: {doors: [~, {width: 1}]}}]\nresults: {keep: 1h, webhook: 'http://h'}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Parse(text, games)
		if err != nil {
			if len(text) <= MaxConfig && !oneLocatedLine.MatchString(err.Error()) {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		for _, q := range c.Queues {
			if err := q.Check(buildsOf(games, q.Game)[0]); err != nil || q.MinPlayers < 1 || q.MinPlayers > q.MaxPlayers || q.MaxPlayers > q.Seats() {
				t.Fatalf("it accepted %+v: %v", q, err)
			}
		}
		file, err := c.File()
		if err != nil {
			t.Fatal(err)
		}
		if again := parse(t, string(file)); !reflect.DeepEqual(again, c) {
			t.Fatalf("%+v was written and read back as %+v", c, again)
		}
	})
}

func TestASpectatorsViewNeedsADelayAndIsWrittenBack(t *testing.T) {
	secretive := maze
	secretive.HasSecrets = true
	read := func(keys string) (Config, error) {
		return Parse([]byte("queues: [{name: maze, "+keys+"}]"), []Rules{secretive})
	}
	for keys, want := range map[string]string{
		"spectator_view: seat": "add spectator_delay", "spectator_view: all": "add spectator_delay", "spectator_delay: 6m": "the most is 5m",
	} {
		if _, err := read(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
	for _, keys := range []string{"spectator_view: seat, spectator_delay: 0s", "spectator_view: all, spectator_delay: 90s", "spectator_delay: 1s"} {
		c, err := read(keys)
		file, _ := c.File()
		again, _ := Parse(file, []Rules{secretive})
		if err != nil || !reflect.DeepEqual(again, c) {
			t.Errorf("%s was read as %+v with the error %v, and read back as %+v", keys, c, err, again)
		}
	}
}
