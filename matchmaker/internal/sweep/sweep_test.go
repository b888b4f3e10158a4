package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A script plays the driver. Each of its steps says what happens, and which effects follow.
type script struct {
	t       *testing.T
	machine Machine
	now     time.Time
}

// newScript returns a script whose machine has been in touch with Redis for some time.
func newScript(t *testing.T, reachable time.Duration, fleet ...cluster.Pod) *script {
	s := &script{t: t, now: time.Unix(1e9, 0)}
	s.step(Wake{}, "read fleet")
	s.step(FleetRead{Pods: fleet}, "")
	for range reachable / pollEvery {
		s.poll("", fleet...)
	}
	return s
}

func (s *script) check(cause string, effects []Effect, want string) {
	s.t.Helper()
	var lines []string
	for _, effect := range effects {
		lines = append(lines, describe(effect))
	}
	if got := strings.Join(lines, "; "); got != want {
		s.t.Fatalf("after %s the machine asks for %q, want %q", cause, got, want)
	}
}

func (s *script) step(event Event, want string) {
	s.t.Helper()
	s.check(fmt.Sprintf("%T", event), s.machine.Step(s.now, event), want)
}

// tick lets time pass until the machine reads the fleet.
func (s *script) tick() {
	s.t.Helper()
	s.now = s.machine.Deadline()
	s.check("its deadline", s.machine.Tick(s.now), "read fleet")
}

// poll answers the machine's next read of the fleet.
func (s *script) poll(want string, fleet ...cluster.Pod) {
	s.t.Helper()
	s.tick()
	s.step(FleetRead{Pods: fleet}, want)
}

// nextRound answers reads of the fleet until a round of pod a starts, and returns how long that took.
func (s *script) nextRound(fleet ...cluster.Pod) time.Duration {
	s.t.Helper()
	began := s.now
	for s.now.Sub(began) < time.Minute {
		s.tick()
		if effects := s.machine.Step(s.now, FleetRead{Pods: fleet}); len(effects) > 0 {
			s.check("a rest", effects, "read rooms of a")
			return s.now.Sub(began)
		}
	}
	s.t.Fatal("no round started within a minute")
	return 0
}

func describe(effect Effect) string {
	switch e := effect.(type) {
	case ReadRooms:
		return "read rooms of " + e.Pod.ID
	case Probe:
		return "probe " + e.Pod.ID
	case Plan:
		var parts []string
		for _, room := range e.NameHeirs {
			parts = append(parts, "name heir of "+room.Room)
		}
		for _, entry := range e.Release {
			parts = append(parts, "release "+entry.ID)
		}
		for _, w := range e.WindUp {
			parts = append(parts, "wind up "+w.Room.Room+" on "+w.Heir.ID)
		}
		for _, entry := range e.Close {
			parts = append(parts, "close "+entry.ID)
		}
		if e.Forget {
			parts = append(parts, "forget "+e.Pod.ID)
		}
		return "plan: " + strings.Join(parts, ", ")
	default:
		return "read fleet"
	}
}

func live(id string) cluster.Pod { return silent(id, -1) }

func silent(id string, lapsed time.Duration) cluster.Pod {
	return cluster.Pod{ID: id, Instance: id, Lapsed: lapsed, Builds: []cluster.Build{{Rules: queue.Rules{Game: "game", Build: "build"}}}}
}

func resigned(id string) cluster.Pod {
	p := silent(id, 0)
	p.Resigned = true
	return p
}

func entry(id string, state cluster.RoomState, pod string) cluster.Entry {
	site := cluster.Site{State: state, Pod: pod}
	match := cluster.Match{Room: id, Queue: queue.Queue{Game: "game", Arena: id == "arena"}}
	return cluster.Entry{ID: id, Site: site, Room: &cluster.Room{Match: match, Site: site, Build: "build"}}
}

func rooms(entries ...cluster.Entry) RoomsRead { return RoomsRead{Instance: "a", Entries: entries} }

var (
	duel    = entry("duel", cluster.Running, "a")
	arena   = entry("arena", cluster.Running, "a")
	overdue = silent("a", cluster.OrphanHold+time.Second)
	done    = PlanDone{Instance: "a"}
)

func TestASilentPodsRoomsGetHeirsAndItsOtherEntriesAreReleased(t *testing.T) {
	s := newScript(t, cluster.PodLease, live("a"))
	unreadable := cluster.Entry{ID: "unreadable", Site: duel.Site}
	s.poll("read rooms of a", silent("a", 0))
	s.poll("", silent("a", 0)) // One round at a time.
	s.step(
		rooms(duel, unreadable, entry("unstarted", cluster.Placed, "a"), entry("over", cluster.Ended, "a"), entry("moved", cluster.Running, "b"), cluster.Entry{ID: "none"}),
		"plan: name heir of duel, release unstarted, release over, release moved, release none",
	)
	s.step(done, "")
	s.nextRound(silent("a", 0))
	s.step(rooms(entry("duel", cluster.Running, "b")), "plan: release duel, forget a")
}

func TestRoundsSlowDownUntilTheLivePodsChange(t *testing.T) {
	s := newScript(t, cluster.PodLease)
	var rests []time.Duration
	for range 6 {
		rests = append(rests, s.nextRound(silent("a", 0))/time.Millisecond)
		s.step(RoomsRead{Instance: "a", Failed: true}, "")
	}
	if want := []time.Duration{100, 200, 300, 500, 1000, 1000}; !slices.Equal(rests, want) {
		t.Errorf("it rested for %d ms, want %d", rests, want)
	}
	s.poll("read rooms of a", silent("a", 0), live("b"))
}

func TestAfterAnOutageEachPodHasALeaseToReport(t *testing.T) {
	for name, outage := range map[string]func(*script){
		"a read fails":    func(s *script) { s.step(FleetRead{Failed: true}, ""); s.tick() },
		"a read is stuck": func(s *script) { s.now = s.now.Add(5 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, cluster.PodLease, live("a"))
			s.tick()
			outage(s)
			s.step(FleetRead{Pods: []cluster.Pod{silent("a", time.Second)}}, "")
			if waited := s.nextRound(silent("a", time.Second)); waited != cluster.PodLease {
				t.Errorf("the first round came after %v, want %v", waited, cluster.PodLease)
			}
		})
	}
}

func TestAResignedPodIsSweptAtOnce(t *testing.T) {
	s := newScript(t, 0, live("a"), silent("b", 0))
	s.step(Wake{}, "read fleet")
	s.step(FleetRead{Pods: []cluster.Pod{resigned("a"), silent("b", 0)}}, "read rooms of a")
}

func TestAHintDuringAReadBringsAnother(t *testing.T) {
	s := newScript(t, 0, live("a"))
	s.tick()
	s.step(Wake{}, "")
	s.step(FleetRead{Pods: []cluster.Pod{live("a")}}, "read fleet")
	s.step(FleetRead{Pods: []cluster.Pod{resigned("a")}}, "read rooms of a")
}

func TestARoundEndsIfThePodReportsMeanwhile(t *testing.T) {
	s := newScript(t, cluster.OrphanHold+time.Second)
	s.poll("read rooms of a", overdue)
	s.step(rooms(duel), "probe a")
	s.poll("", live("a"))
	s.step(Probed{Instance: "a"}, "")
}

func TestAnOverduePodKeepsItsRoomsWhileItAnswers(t *testing.T) {
	s := newScript(t, cluster.OrphanHold+time.Second)
	s.poll("read rooms of a", overdue)
	s.step(rooms(duel), "probe a")
	s.step(Probed{Instance: "a", Alive: true}, "plan: name heir of duel")
	s.step(done, "")
	s.nextRound(overdue)
	s.step(rooms(duel), "probe a")
	s.step(Probed{Instance: "a"}, "plan: close duel, forget a")
}

func TestTheWaitForPlayersStartsAgainAfterAnOutage(t *testing.T) {
	s := newScript(t, cluster.OrphanHold-time.Second)
	s.poll("read rooms of a", overdue)
	s.step(rooms(duel), "plan: name heir of duel")
}

func TestALostPodsArenaIsWoundUpOrElseClosed(t *testing.T) {
	s := newScript(t, cluster.OrphanHold+time.Second)
	otherBuild := live("b")
	otherBuild.Builds[0].Build = "other"
	round := func(room cluster.Entry, want string, others ...cluster.Pod) {
		t.Helper()
		s.nextRound(append(others, overdue)...)
		s.step(rooms(room), "probe a")
		s.step(Probed{Instance: "a"}, want)
		s.step(done, "")
	}
	withHeir := entry("arena", cluster.Running, "a")
	withHeir.Room.Heir = "d"

	round(withHeir, "plan: wind up arena on d", otherBuild, live("c"), live("d"))
	lostAt := s.now
	round(withHeir, "plan: wind up arena on c", otherBuild, live("c"))
	for s.now.Sub(lostAt) < windUpFor-maxRest {
		round(arena, "plan: ", otherBuild)
	}
	round(arena, "plan: close arena, forget a", otherBuild)
}
