package simulation

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// longestGap returns the longest time between two snapshots for any player, when something
// happens to their pod. Its players have both kinds of client, on both kinds of link, and a
// round trip of 40 ms.
func longestGap(t *testing.T, g *sim.Game, delay time.Duration, happen func(*script, *pod)) (gap time.Duration) {
	s := newScript(t, g, endless)
	busy := s.addPod(podSettings{})
	for _, kind := range []*clientKind{browser, goClient} {
		s.enqueue(duel, 1, playerSettings{kind: kind, webRTC: kind == browser})
		s.enqueue(arena, 1, playerSettings{kind: kind, webRTC: kind != browser})
	}
	s.awaitSnapshots(5*time.Second, s.players...)
	s.addPod(podSettings{})
	s.run(2*time.Second + delay)
	for _, p := range s.players {
		p.stay().longestGap = 0
	}

	happen(s, busy)
	s.run(5 * time.Second)
	s.awaitSameSeats(time.Second, s.players...)
	for _, p := range s.players {
		gap = max(gap, p.stay().longestGap)
	}
	t.Logf("the longest gap is %v", gap)
	return gap
}

// forEachSize runs a test with games whose first snapshots take 1 packet, 32 kB and 128 KiB.
// The delays spread the fault over a pod's heartbeat.
func forEachSize(t *testing.T, test func(t *testing.T, g *sim.Game, delay time.Duration)) {
	for _, g := range []*sim.Game{briskGame, bulkyGame, hugeGame} {
		for _, delay := range []time.Duration{0, 250 * time.Millisecond, 500 * time.Millisecond} {
			t.Run(g.Name+"/"+delay.String(), func(t *testing.T) { test(t, g, delay) })
		}
	}
}

// extraTransferTime is what the largest state adds to a restore. A room sends a first snapshot
// at 120 kB/s, so that one takes over a second by itself, and cannot meet the others' targets.
func extraTransferTime(g *sim.Game) time.Duration {
	if g == hugeGame {
		return time.Second
	}
	return 0
}

func TestAfterAPodIsKilledEverybodyPlaysOnWithinASecond(t *testing.T) {
	forEachSize(t, func(t *testing.T, g *sim.Game, delay time.Duration) {
		gap := longestGap(t, g, delay, func(s *script, p *pod) { s.crashPod(p) })
		expect.Below(t, "the longest gap", gap, time.Second+extraTransferTime(g))
	})
}

func TestAfterAPodFreezesEverybodyPlaysOnWithinFourSeconds(t *testing.T) {
	forEachSize(t, func(t *testing.T, g *sim.Game, delay time.Duration) {
		gap := longestGap(t, g, delay, func(s *script, p *pod) { s.freeze(p.Process) })
		expect.Below(t, "the longest gap", gap, 4*time.Second+extraTransferTime(g))
	})
}

func TestADrainAddsLessThanATenthOfASecondToTheLongestGap(t *testing.T) {
	forEachSize(t, func(t *testing.T, g *sim.Game, delay time.Duration) {
		quiet := longestGap(t, g, delay, func(*script, *pod) {})
		var drained *pod
		gap := longestGap(t, g, delay, func(s *script, p *pod) {
			drained = p
			s.stopPod(p)
		})
		expect.Equal(t, "the pod has exited", drained.exited, true)
		expect.Below(t, "the longest gap", gap, quiet+100*time.Millisecond)
	})
}
