package placement

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

func TestRoomsGoToTheNewestBuildThatHasRoomPackedOrSpread(t *testing.T) {
	tally := queue.RulesOf(testgame.Sim(testgame.Game))
	pod := func(id, build string, age time.Duration, used int) cluster.Pod {
		rules := tally
		rules.Build = build
		return cluster.Pod{ID: id, MaxSeats: 24, Used: used, Age: age, Lapsed: -1, Builds: []cluster.Build{{Rules: rules}}}
	}
	for spread, want := range map[bool]string{false: "bbaaaoooppp", true: "aababopopop"} {
		dead, draining, overloaded := pod("d", "newer", 0, 0), pod("e", "newer", 0, 0), pod("f", "newer", 0, 0)
		dead.Lapsed, draining.Draining, overloaded.Overloaded = 1, true, true
		// p has just restarted, which does not make its build new.
		pods := []cluster.Pod{pod("o", "old", time.Hour, 0), pod("p", "old", time.Second, 0), pod("a", "new", time.Minute, 0), pod("b", "new", time.Minute, 8), dead, draining, overloaded}
		h, got := NewFleet(pods, spread).HostsOf(queue.Default(tally), ""), ""
		p, err := h.Choose()
		for ; err == nil; p, err = h.Choose() {
			got += p.ID
		}
		if got != want || !strings.Contains(err.Error(), "8 seats free") {
			t.Errorf("spread %v: %s, and then %v", spread, got, err)
		}
	}
}

func TestAPodGetsOnlyTheRoomsThatItHasMemoryFor(t *testing.T) {
	tally := queue.RulesOf(testgame.Sim(testgame.Game))
	duel := queue.Default(tally)
	duel.Teams, duel.TeamSize, duel.MinPlayers, duel.MaxPlayers = 2, 1, 2, 2
	for name, c := range map[string]struct {
		state    cluster.PodState
		reserved int64
		want     int
	}{
		"no limit":          {cluster.PodState{}, 0, 500},
		"empty":             {cluster.PodState{MaxMemory: 1 << 30}, 0, 128},
		"rooms are running": {cluster.PodState{MaxMemory: 1 << 30, RoomsMemory: 512 << 20}, 256 << 20, 64},
		"rooms are to come": {cluster.PodState{MaxMemory: 1 << 30, RoomsMemory: 512 << 20}, 768 << 20, 32},
	} {
		build := cluster.Build{Rules: tally, RoomMemory: 6 << 20, SeatMemory: 1 << 20}
		pod := cluster.Pod{ID: "a", MaxSeats: 1000, Lapsed: -1, Builds: []cluster.Build{build}, PodState: c.state, UsedMemory: c.reserved}
		hosts, rooms := NewFleet([]cluster.Pod{pod}, false).HostsOf(duel, ""), 0
		_, err := hosts.Choose()
		for ; err == nil; _, err = hosts.Choose() {
			rooms++
		}
		if rooms != c.want {
			t.Errorf("%s: placed %d rooms, want %d", name, rooms, c.want)
		}
		if limited := c.state.MaxMemory > 0; strings.Contains(err.Error(), "8192 KiB of memory") != limited {
			t.Errorf("%s: the error is %q, which should blame memory only if there is a limit", name, err)
		}
	}
}
