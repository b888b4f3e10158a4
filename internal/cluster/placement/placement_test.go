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
