package simulation

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// endless is the length of a duel that ends only by a forfeit.
const endless = 0

// A script is a cluster for a test that chooses its own faults. The test fails if the
// cluster breaks any promise on the way.
type script struct {
	*testCluster
	t          *testing.T
	trace      *strings.Builder // It has the services' logs too.
	gateway    *gateway
	matchmaker *matchmaker
}

// newScript returns a cluster with one gateway, one matchmaker, and no pod.
func newScript(t *testing.T, g *sim.Game, duelLength time.Duration) *script {
	var trace strings.Builder
	return startScripts(t, newCluster(t, 1, g, duelLength, &trace).deployment, &trace)[0]
}

// startScripts returns a script for each of a game's clusters.
func startScripts(t *testing.T, d *deployment, trace *strings.Builder) (scripts []*script) {
	c := d.clusters[0]
	t.Cleanup(func() {
		c.Close()
		if c.violation != nil {
			t.Error(c.violation)
		}
		if t.Failed() {
			t.Logf("The trace ends:\n%s", lastLines(trace.String(), *shownLines))
		}
	})
	for _, c := range d.clusters {
		scripts = append(scripts, &script{testCluster: c, t: t, trace: trace, gateway: c.startGateway(), matchmaker: c.startMatchmaker()})
	}
	c.run(cluster.PodLease) // A matchmaker that has just started takes no pod for lost.
	return scripts
}

// await lets time pass until something has happened.
func (s *script) await(what string, limit time.Duration, happened func() bool) {
	s.t.Helper()
	if !s.runUntil(limit, happened) {
		s.t.Fatalf("waited %v for %s", limit, what)
	}
	if s.violation != nil {
		s.t.FailNow()
	}
}

// addPod returns a pod once it is in the fleet.
func (s *script) addPod(settings podSettings) *pod {
	s.t.Helper()
	p := s.startPod(settings)
	s.await("the pod to register", 2*cluster.PodLease, func() bool { return p.instance != "" })
	return p
}

// enqueue returns some new players who have asked for a match.
func (s *script) enqueue(queue string, count int, settings playerSettings) []*player {
	players := make([]*player, count)
	for i := range players {
		players[i] = s.addPlayer(settings)
		players[i].play(queue)
	}
	return players
}

// seatPlayers returns some new players once all are playing, and their rooms have checkpoints.
func (s *script) seatPlayers(queue string, count int, settings playerSettings) []*player {
	s.t.Helper()
	players := s.enqueue(queue, count, settings)
	s.awaitSnapshots(5*time.Second, players...)
	s.run(2 * time.Second)
	return players
}

// awaitSnapshots waits until each of some players has had a snapshot that was sent from now on.
func (s *script) awaitSnapshots(limit time.Duration, players ...*player) {
	s.t.Helper()
	began := s.Elapsed()
	for _, p := range players {
		const inFlight = 100 * time.Millisecond
		s.await("a snapshot for "+p.id, limit-(s.Elapsed()-began), func() bool { return p.snapshotAt > began+inFlight })
	}
}

// awaitSameSeats waits until some players get snapshots again, in the only seats that they have had.
func (s *script) awaitSameSeats(limit time.Duration, players ...*player) {
	s.t.Helper()
	s.awaitSnapshots(limit, players...)
	for _, p := range players {
		if len(p.stays) != 1 || p.stay().over() {
			s.t.Errorf("%s has had %d seats and was last told %q, want their first seat still", p.id, len(p.stays), p.stay().last.Type)
		}
	}
}

// awaitLastWord returns what a player is told when their seat is gone.
func (s *script) awaitLastWord(limit time.Duration, p *player) control.Message {
	s.t.Helper()
	s.await(p.id+" to hear that the seat is gone", limit, func() bool { return p.stay().over() })
	return p.stay().last
}

// room returns the directory's record of a player's latest room, or nil.
func (s *script) room(p *player) *cluster.Room {
	return must(s.store.Rooms.Get(s.t.Context(), p.stay().room))
}

// ownerOf returns the pod that owns a player's latest room, or nil.
func (s *script) ownerOf(p *player) *pod {
	return s.directory.podOf(s.directory.room(p.stay().room).instance)
}

// finish sends the players home, and makes the checks that need an empty cluster.
func (s *script) finish() {
	s.t.Helper()
	s.deployment.finish()
	if s.violation != nil {
		s.t.FailNow()
	}
}

// onlyResultOf returns the one result that Redis has of a player.
func (s *script) onlyResultOf(p *player) *control.Result {
	s.t.Helper()
	ids := s.results.storedFor(p, func(*control.Result) bool { return true })
	if len(ids) != 1 {
		s.t.Fatalf("%s has the results %v, want one", p.id, ids)
	}
	return s.results.stored(ids[0])
}

func standingOf(p *player, r *control.Result) control.Standing {
	for _, standing := range r.Standings {
		if standing.Player == p.id {
			return standing
		}
	}
	return control.Standing{}
}
