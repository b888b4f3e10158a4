package queue

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/examples"
	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testgame"
)

var games = []Rules{RulesOf(testgame.Sim(bumper.Game)), RulesOf(testgame.Sim(brawl.Game)), RulesOf(testgame.Sim(testgame.Big))}

func TestTheSampleReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := []Queue{
		{"bumper", "bumper", 2, 4, 1, 5 * time.Second, true, 30, map[string]any{"seconds": 120.0, "goals": 5.0}},
		{"brawl", "brawl", 8, 1, 1, 5 * time.Second, true, 30, map[string]any{"seconds": 150.0, "score": 10.0}},
		{"duel", "bumper", 2, 1, 2, 5 * time.Second, false, 30, map[string]any{"goals": 3.0}},
	}
	for _, text := range []string{examples.Config, "\ufeff" + strings.ReplaceAll(examples.Config, "\n", "\r\n")} {
		if got, err := Parse([]byte(text), games); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAWrongQueueIsNamedWithItsCause(t *testing.T) {
	for entry, want := range map[string]string{
		``:                                    "it lists nothing",
		`{name: bumper, team: 2}`:             `line 1: unknown field "team"`,
		`{name: Big Match}`:                   `queue "Big Match": name must be`,
		`{name: x}`:                           `there is no game "x"; set game to one of: bumper, brawl, big`,
		`{name: bumper}, {name: bumper}`:      "another queue has the same name",
		`{name: bumper, teams: 0}`:            "teams is 0",
		`{name: bumper, teams: 9}`:            "9 teams of 1 need 9 seats, and bumper has 8",
		`{name: bumper, min_players: 9}`:      "min_players is 9",
		`{name: bumper, wait: 5}`:             `wait is "5"; write a length of time such as 5s`,
		`{name: bumper, snapshot_rate: 25}`:   "does not divide bumper's tick rate of 60",
		`{name: big, bots: true}`:             "big has no Bot",
		`{name: bumper, options: {goal: 1}}`:  `options has no field "goal"; it has [seconds goals]`,
		`{name: bumper, options: {goals: 0}}`: "options.goals must be a whole number from 1 to 99, not 0",
	} {
		if _, err := Parse([]byte("queues: ["+entry+"]"), games); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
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
