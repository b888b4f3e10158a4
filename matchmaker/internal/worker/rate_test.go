package worker

import (
	"testing"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func TestWhoeverLeavesLosesThoughTheirTeamWins(t *testing.T) {
	player := func(team, rank int, left bool) control.Standing {
		return control.Standing{Occupant: control.Occupant{Team: team}, Rank: rank, Left: left}
	}
	first := rating.New()
	after := rate([]control.Standing{player(0, 1, false), player(1, 2, false), player(0, 3, true), player(1, 2, false)}, []rating.Rating{first, first, first, first})
	if after[0].Mu <= first.Mu || after[1].Mu >= first.Mu || after[2] != after[1] {
		t.Errorf("%+v", after)
	}
	if both := rate([]control.Standing{player(0, 1, true), player(1, 1, true)}, []rating.Rating{first, first}); both[0].Mu >= first.Mu || both[1] != both[0] {
		t.Errorf("when both left: %+v", both)
	}
}
