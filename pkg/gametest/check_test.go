package gametest

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/gametest/testdata/broken"
	"github.com/tickyard/tickyard/pkg/gametest/testdata/embedding"
)

// lineOf returns a pattern for the line of the broken games that has some code.
func lineOf(t *testing.T, code string) string {
	text, err := os.ReadFile("testdata/broken/broken.go")
	before, _, found := strings.Cut(string(text), code)
	if !found {
		t.Fatalf("no line has %q: %v", code, err)
	}
	return fmt.Sprintf(`broken\.go:%d\b`, 1+strings.Count(before, "\n"))
}

func TestCheckNamesTheLineTheTickAndTheField(t *testing.T) {
	for g, wants := range map[*game.Game][]string{
		broken.Variable: {
			lineOf(t, "shots++") + ": writes the package variable shots",
			`with Seed\(1\): tick 40, stepped twice from the same state, differs in State.Scores\[1\]: \d+ and \d+`,
		},
		broken.MapOrder:    {lineOf(t, "range map") + ": ranges over a map", `tick \d+, .* differs in State.Scores\[2\]`},
		broken.Clock:       {lineOf(t, "time.Now") + ": uses time.Now", `tick \d+, .* differs in State.Scores\[0\]`},
		broken.Floats:      {lineOf(t, "float64") + ": uses floats", `//gametest:allow and the reason.$`},
		broken.RandomInit:  {lineOf(t, "= rand.Int64") + ": uses math/rand", `two runs of Init with one seed differ in State.Scores\[0\]`},
		broken.RandomEvent: {`tick 7, .* differs in the event Spark.Size`},
		broken.Level: {
			lineOf(t, "level = ") + ": writes the package variable level",
			`tick 5, stepped again after other ticks and another match's Init, differs in State.Scores\[0\]`,
		},
		broken.Drawn: {
			lineOf(t, "frames++") + ": writes the package variable frames",
			`by tick \d+ the server and the client in seat \d differ, in State.Scores\[1\]`,
		},
		broken.PanicOnInput:    {`panicked in tick \d+: .*index out of range \[3\].*\n.*` + lineOf(t, "[in.Aim]") + "$"},
		broken.PanicOnCommand:  {`panicked in tick \d+: .*\n.*` + lineOf(t, "[buy.Item]")},
		broken.PanicOnLeave:    {`panicked in tick \d+: somebody left`},
		broken.PanicOnTeam:     {`panicked in tick 1: .*\n.*` + lineOf(t, "[t.Team(seat)]")},
		broken.PanicInShow:     {`panicked on the client in seat 3, near tick \d+: .*\n.*` + lineOf(t, "[v.Seat()]") + "$"},
		broken.PanicInStanding: {`panicked in Standing, after tick \d+: .*\n.*` + lineOf(t, "int(s.Scores[seat])") + "$"},
	} {
		t.Run(testgame.Sim(g).Name, func(t *testing.T) {
			t.Parallel() // no two games share a variable
			got := failures(t, func(t testing.TB) { Check(t, g) })
			for _, want := range wants {
				if !regexp.MustCompile(want).MatchString(got) {
					t.Errorf("got:\n%s\nwant: %s", got, want)
				}
			}
		})
	}
}

func TestCheckNamesAnEmbeddedFileThatSourceLacks(t *testing.T) {
	const want = "use maps/arena.txt, which Spec.Source does not hold, so browsers cannot get them; add it, as in //go:embed *.go maps"
	if got := failures(t, func(t testing.TB) { Check(t, embedding.Partial) }); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	Check(t, embedding.Whole)
}

func TestCheckKeepsToItsTeams(t *testing.T) { Check(t, broken.PanicOnTeam, Teams(3)) }

func TestSoundGamesPass(t *testing.T) {
	for _, g := range []*game.Game{testgame.Game, testgame.Big} {
		t.Run(testgame.Sim(g).Name, func(t *testing.T) { Check(t, g) })
	}
	t.Run("matches of one tick", func(t *testing.T) { Check(t, testgame.Game, Options(testgame.Options{EndAt: 1})) })
}

func TestClientsRollBack(t *testing.T) {
	if replays, err := checkNetwork(newSetup(t, testgame.Game, nil)); err != nil || replays < 10*networkSeconds {
		t.Errorf("got %d replays and %v, want at least %d and no error", replays, err, 10*networkSeconds)
	}
}

func TestAGameWhoseSourceCannotBeReadFails(t *testing.T) {
	type local struct{}
	for want, g := range map[string]*game.Game{
		"its source cannot be found": game.Define(game.Spec[int8, local]{Name: "a", TickRate: 10, Seats: 1, Step: func(*game.Tick[local], *int8) {}}),
		"outside its tests":          game.Define(game.Spec[local, local]{Name: "b", TickRate: 10, Seats: 1, Step: func(*game.Tick[local], *local) {}}),
	} {
		if got := failures(t, func(t testing.TB) { Check(t, g) }); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
