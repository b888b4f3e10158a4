package rating

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv"
)

func same(a, b [][]Rating, within float64) bool {
	return slices.EqualFunc(a, b, func(a, b []Rating) bool {
		return slices.EqualFunc(a, b, func(a, b Rating) bool {
			return math.Abs(a.Mu-b.Mu) <= within && math.Abs(a.Sigma-b.Sigma) <= within
		})
	})
}

// drawMatch draws anything from a duel to a free-for-all of 128.
func drawMatch(t *rapid.T) (teams [][]Rating, ranks []int) {
	player := rapid.Custom(func(t *rapid.T) Rating {
		return Rating{rapid.Float64Range(-50, 150).Draw(t, "mu"), rapid.Float64Range(0, 10).Draw(t, "sigma")}
	})
	n := rapid.IntRange(2, 128).Draw(t, "n")
	return rapid.SliceOfN(rapid.SliceOfN(player, 1, 128/n), n, n).Draw(t, "teams"),
		rapid.SliceOfN(rapid.IntRange(1, n), n, n).Draw(t, "ranks")
}

func TestANewPlayerStartsFromNothing(t *testing.T) {
	text, err := json.Marshal(New())
	if err != nil || string(text) != `{"mu":25,"sigma":8.333333333333334}` || math.Abs(New().Ordinal()) > 1e-12 {
		t.Errorf("got %s with an ordinal of %v, %v", text, New().Ordinal(), err)
	}
}

func TestABetterRankNeverCostsSkill(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		teams, _ := drawMatch(t)
		ranks := make([]int, len(teams))
		for i := range ranks {
			ranks[i] = i + 1
		}
		i := rapid.IntRange(1, len(teams)-1).Draw(t, "climber")
		behind := Rate(teams, ranks)[i][0]
		ranks[i-1], ranks[i] = ranks[i], ranks[i-1]
		if ahead := Rate(teams, ranks)[i][0]; ahead.Mu < behind.Mu-1e-9 {
			t.Fatalf("%v at rank %d, and %v at rank %d", ahead, i, behind, i+1)
		}
	})
}

func TestTheWinnerGainsAndTheLastLoses(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		teams, ranks := drawMatch(t)
		ranks[0], ranks[1] = 0, len(teams)+1
		after := Rate(teams, ranks)
		if after[0][0].Mu < teams[0][0].Mu-1e-9 || after[1][0].Mu > teams[1][0].Mu+1e-9 {
			t.Fatalf("the winner went from %v to %v, and the last from %v to %v", teams[0][0], after[0][0], teams[1][0], after[1][0])
		}
	})
}

func TestRatingsStayFiniteAndSigmaRisesByTauAtMost(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		teams, ranks := drawMatch(t)
		before := slices.Concat(teams...)
		for i, r := range slices.Concat(Rate(teams, ranks)...) {
			if sound := math.Abs(r.Mu) < 1000 && r.Sigma > 0 && r.Sigma <= math.Hypot(before[i].Sigma, tau); !sound {
				t.Fatalf("%v became %v", before[i], r)
			}
		}
		if !slices.Equal(before, slices.Concat(teams...)) {
			t.Fatal("Rate changed its argument")
		}
	})
}

func TestTheOrderOfTeamsDoesNotMatter(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		teams, ranks := drawMatch(t)
		want := Rate(teams, ranks)
		slices.Reverse(teams)
		slices.Reverse(ranks)
		slices.Reverse(want)
		if got := Rate(teams, ranks); !same(got, want, 1e-9) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestEmptyTeamsTakeNoPart(t *testing.T) {
	one := []Rating{New()}
	duel := Rate([][]Rating{one, one}, []int{1, 2})
	if got := Rate([][]Rating{nil, one, one}, []int{1, 2, 3}); !same(got, [][]Rating{nil, duel[0], duel[1]}, 0) {
		t.Errorf("a duel beside an empty team: %v", got)
	}
	if got := Rate([][]Rating{one, nil}, []int{1, 2}); !same(got, [][]Rating{one, nil}, 0) {
		t.Errorf("a win against nobody: %v", got)
	}
}

func TestAnUpsetBetweenHugeTeamsDoesNotOverflow(t *testing.T) {
	weak, strong := slices.Repeat([]Rating{{-100, 0.5}}, 64), slices.Repeat([]Rating{{500, 0.5}}, 64)
	after := Rate([][]Rating{weak, strong}, []int{1, 2})
	if gain := after[0][0].Mu - weak[0].Mu; math.IsNaN(gain) || gain <= 0 || gain > 1 {
		t.Errorf("the winners gained %v", gain)
	}
}

func TestALongSeasonFindsTrueSkillAndSigmaDoesNotCollapse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	skills := []float64{10, 16, 22, 28, 34, 40}
	players := slices.Repeat([]Rating{New()}, len(skills))
	for range 20_000 {
		pair := random.Perm(len(players))
		winner, loser := pair[0], pair[1]
		if skills[winner]+beta*random.NormFloat64() < skills[loser]+beta*random.NormFloat64() {
			winner, loser = loser, winner
		}
		after := Rate([][]Rating{{players[winner]}, {players[loser]}}, []int{1, 2})
		players[winner], players[loser] = after[0][0], after[1][0]
	}
	for i, p := range players {
		if p.Sigma < 1 || p.Sigma > 4 || (i > 0 && p.Ordinal() <= players[i-1].Ordinal()) {
			t.Fatalf("skills of %v were rated %v", skills, players)
		}
	}
}
