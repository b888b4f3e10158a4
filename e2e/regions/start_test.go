package regions

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// expectStart starts a matchmaker, which must refuse with some words, or run if there are none.
func (s *stage) expectStart(r *region, name string, keys *token.Keys, refusal string) {
	s.t.Helper()
	_, m := s.startMatchmaker(r, name, keys)
	s.Run(2 * cluster.RegionLease)
	switch {
	case !m.Exited() && refusal != "":
		s.t.Errorf("the matchmaker is running, want it to refuse with %q", refusal)
	case m.Exited() && (refusal == "" || !strings.Contains(m.Refusal().Error(), refusal)):
		s.t.Errorf("the matchmaker has refused with %q, want %q", m.Refusal(), refusal)
	}
}

func TestASecondClusterCannotTakeARegionsName(t *testing.T) {
	s := newStage(t)
	s.expectStart(s.newRegion(us), us, s.keys, "another cluster is already running as the region us")
	s.expectStart(s.regions[us], us, s.keys, "")
}

func TestARegionWhoseRedisIsNewGetsItsNameBack(t *testing.T) {
	s := newStage(t)
	s.regions[us].matchmaker.Kill()
	s.expectStart(s.newRegion(us), us, s.keys, "")
}

func TestTwoRegionsCannotShareOneRedis(t *testing.T) {
	s := newStage(t)
	s.regions[us].matchmaker.Kill()
	s.expectStart(s.regions[eu], us, s.keys, "the matchmakers on this --redis are of the region eu")
}

func TestARegionWithAnotherSecretRefusesToStart(t *testing.T) {
	s := newStage(t)
	s.regions[us].matchmaker.Kill()
	s.expectStart(s.regions[us], us, s.newKeys("b"), "has another TICKYARD_SECRET")

	rotating := s.newKeys("b")
	ok(rotating.Accept(strings.Repeat("a", token.MinSecret)))
	s.expectStart(s.regions[us], us, rotating, "")
}

func TestARegionWithAnotherSecretThatStartedUnseenGetsNoPlayersAndStopsNoOther(t *testing.T) {
	s := newStage(t)
	s.records.Stop()
	s.regions[asia].matchmaker.Kill()
	s.regions[us].matchmaker.Kill()
	s.expectStart(s.regions[us], us, s.newKeys("b"), "")
	s.records.Start()
	s.Run(2 * cluster.RegionLease)

	p := s.connect("ada", eu, nearUS)
	s.expectMatch(eu, time.Second, p.queue("casual"))
	expect.Equal(t, "moves", len(p.moves), 0)
	s.regions[eu].matchmaker.Kill()
	s.expectStart(s.regions[eu], eu, s.keys, "")
}

func TestAnotherMatchmakerSpeaksForTheRegionBeforeAnybodyIsSentAway(t *testing.T) {
	s := newStage(t)
	s.expectStart(s.regions[eu], eu, s.keys, "")
	p := s.connect("ada", eu, nearEU).queue("duel")
	s.regions[eu].matchmaker.Kill()
	s.Run(30 * time.Second)
	p.expectMoves()
}
