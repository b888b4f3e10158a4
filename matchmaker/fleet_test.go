package matchmaker

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/rating"
	"github.com/tickyard/tickyard/internal/store"
)

func TestRoomsGoToTheNewestBuildThatHasRoomPackedOrSpread(t *testing.T) {
	pod := func(id, build string, age time.Duration, used int) store.Pod {
		rules := tally
		rules.Build = build
		return store.Pod{ID: id, MaxSeats: 24, Used: used, Age: age, Lapsed: -1, Builds: []store.Build{{Rules: rules}}}
	}
	for spread, want := range map[bool]string{false: "bbaaaoooppp", true: "aababopopop"} {
		dead := pod("d", "newer still", 0, 0)
		dead.Lapsed = 1
		// p has just restarted, which does not make its build new.
		pods := []store.Pod{pod("o", "old", time.Hour, 0), pod("p", "old", time.Second, 0), pod("a", "new", time.Minute, 0), pod("b", "new", time.Minute, 8), dead}
		h, got := newFleet(pods, spread).hostsOf(queue.Default(tally)), ""
		p, err := h.choose()
		for ; err == nil; p, err = h.choose() {
			got += p.ID
		}
		if got != want || !strings.Contains(err.Error(), "8 seats free") {
			t.Errorf("spread %v: %s, and then %v", spread, got, err)
		}
	}
}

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
