package matchmakertest

import (
	"errors"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
)

// reserveForMove does what a draining pod does for one of its rooms.
func (s *stage) reserveForMove(room string) (cluster.Pod, error) {
	return placement.ReserveForMove(s.ctx, s.store, s.room(room), must(s.store.Fleet.Pods(s.ctx)), "")
}

func TestInterruptedMatchesGetSeatsBeforeTheQueue(t *testing.T) {
	// The new pod appears at different moments between the sweep's reads and the queue's passes.
	for offset := range 10 {
		s := newStage(t, 2)
		a := s.pod("a", 16)
		rooms := s.play("duel", 16)
		queued := s.enqueue("duel", 16)
		a.process.Kill()
		s.Run(5*time.Second + time.Duration(offset)*37*time.Millisecond)

		s.pod("b", 20)
		s.Run(2 * time.Second)
		expect(t, "interrupted rooms with heirs", s.withHeirs(rooms), 8)
		expect(t, "queued players in the seats that were left", s.seated(queued), 4)
	}
}

func TestMovesGetSeatsBeforeTheQueue(t *testing.T) {
	s := newStage(t, 1)
	a := s.pod("a", 16)
	rooms := s.play("duel", 16)
	queued := s.enqueue("duel", 16)
	a.Draining = true
	s.Run(time.Second)

	s.pod("b", 20)
	s.Run(2 * time.Second)
	expect(t, "queued players in the seats that were left", s.seated(queued), 4)
	for _, room := range rooms {
		if _, err := s.reserveForMove(room); err != nil {
			t.Errorf("a room cannot move: %v", err)
		}
	}
}

func TestANewPodKeepsItsSeatsFromTheQueueOnlyWhileItMayReplaceAnother(t *testing.T) {
	revision := func(name string) func(*cluster.Pod) {
		return func(p *cluster.Pod) { p.Revision = name }
	}
	for name, c := range map[string]struct {
		changes    []func(*cluster.Pod)
		oldDrains  bool
		wait       time.Duration
		wantSeated int
	}{
		"a rollout":                  {changes: []func(*cluster.Pod){revision("b")}},
		"a rollout that has stalled": {changes: []func(*cluster.Pod){revision("b")}, wait: placement.RolloutHold, wantSeated: 8},
		"the old pod is draining":    {changes: []func(*cluster.Pod){revision("b")}, oldDrains: true, wantSeated: 4},
		"a rollout of another build": {changes: []func(*cluster.Pod){revision("b"), anotherBuild}, wantSeated: 8},
		"a pod of the same revision": {changes: []func(*cluster.Pod){revision("a")}, wantSeated: 8},
		"a pod that has no revision": {wantSeated: 8},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 1)
			old := s.pod("old", 4, revision("a"))
			s.play("duel", 4)
			queued := s.enqueue("duel", 8)

			s.pod("new", 8, c.changes...)
			old.Draining = c.oldDrains
			s.Run(2*time.Second + c.wait)
			expect(t, "queued players with seats", s.seated(queued), c.wantSeated)
		})
	}
}

func TestRestoresGetSeatsBeforeMoves(t *testing.T) {
	s := newStage(t, 0)
	m := s.matchmaker()
	lost := s.pod("lost", 4)
	s.play("duel", 4)
	draining := s.pod("draining", 4)
	moving := s.play("duel", 4)
	m.Stop() // No heir is named, as if the draining pod were the first to see the new one.
	draining.Draining = true
	lost.process.Kill()
	s.Run(cluster.PodLease)

	s.pod("new", 6)
	target, err := s.reserveForMove(moving[0])
	expect(t, "the first move's error", err, nil)
	expect(t, "the first move's pod", target.ID, "new")
	if _, err := s.reserveForMove(moving[1]); !errors.Is(err, placement.ErrNoRoom) {
		t.Errorf("the second move got %v, want no room, since the lost pod's matches need the rest", err)
	}
}

func TestTheQueueGetsTheSeatsThatRunningMatchesCannotUse(t *testing.T) {
	for name, c := range map[string]struct {
		seats   int
		changes []func(*cluster.Pod)
	}{
		"another build": {4, []func(*cluster.Pod){anotherBuild}},
		"too few seats": {2, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 1)
			lost := s.pod("lost", 4)
			s.play("quad", 4)
			draining := s.pod("draining", 4)
			s.play("quad", 4)
			draining.Draining = true
			lost.process.Kill()
			s.Run(cluster.PodLease + time.Second)

			s.pod("new", c.seats, c.changes...)
			expect(t, "new rooms", len(s.play("duel", c.seats)), c.seats/2)
		})
	}
}

func TestSmallNewMatchesDoNotKeepALargeInterruptedOneOut(t *testing.T) {
	s := newStage(t, 1)
	a := s.pod("a", 4)
	quad := s.play("quad", 4)
	s.pod("b", 4)
	duels := s.play("duel", 4)
	s.enqueue("duel", 8)
	a.process.Kill()
	s.Run(cluster.PodLease + time.Second)

	for _, duel := range duels {
		ok(s.store.Rooms.End(s.ctx, s.room(duel), cluster.Outcome{Reason: "over"}))
		s.Run(2 * time.Second)
	}
	expect(t, "interrupted rooms with heirs", s.withHeirs(quad), 1)
}

func TestAPodGetsOnlyTheRoomsThatItHasMemoryFor(t *testing.T) {
	s := newStage(t, 2)
	s.pod("a", 1000, func(p *cluster.Pod) {
		p.MaxMemory = 256 << 20
		p.Builds[0].RoomMemory = 8 << 20
	})
	queued := s.enqueue("duel", 1000)
	s.Run(time.Second)
	expect(t, "players with seats", s.seated(queued), 2*32)
}
