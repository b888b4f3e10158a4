package brawl

import (
	"testing"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// botMatch seats so many bots.
func botMatch(seed uint64, bots int, o options) (*authority.Room, *State) {
	room := authority.NewRoom(authority.Config{Game: testgame.Sim(Game), Seed: seed, Options: sim.Bytes(&o), SnapshotEvery: 2})
	for seat := range bots {
		room.Join(seat, authority.Player{Team: uint8(seat), Bot: true})
	}
	return room, sim.As[State](room.Frame().State())
}

func ended(room *authority.Room) bool { return room.Frame().Header().Ended }

func TestBotsPlayToTheScoreAndNothingIsLost(t *testing.T) {
	for _, bots := range []int{2, 8} {
		for seed := range uint64(6) {
			room, s := botMatch(seed, bots, options{180, 5})
			for !ended(room) {
				room.Tick()
				checkState(t, s)
			}
			if s.Winner == 0 {
				t.Fatalf("%d bots, seed %d: nobody won: %+v", bots, seed, s.Dolls)
			}
			if won := room.Standings()[s.Winner-1]; won.Rank != 1 || won.Figures["knockouts"] != 5 {
				t.Errorf("%d bots, seed %d: the winner's standing is %+v", bots, seed, won)
			}
			t.Logf("%d bots, seed %d: won in %d s", bots, seed, room.Frame().Tick()/second)
		}
	}
}

// checkState fails if a body is far out, or a doll and an item disagree.
func checkState(t *testing.T, s *State) {
	t.Helper()
	for i, item := range s.Items {
		body := &s.ItemBodies[i]
		if !body.Present() || body.Pos.X.Abs() > fixed.Int(45) || body.Pos.Y < pit-fixed.Int(2) || body.Pos.Y > fixed.Int(25) {
			t.Fatalf("item %d is at %v", i, body.Pos)
		}
		if seat := int(item.Holder) - 1; seat >= 0 {
			if d := s.Dolls[seat]; int(d.Holds) != i+1 || body.Pos != s.Bodies[seat].Pos.Add(d.Hand) {
				t.Fatalf("item %d at %v is held by %+v at %v", i, body.Pos, d, s.Bodies[seat].Pos)
			}
		}
	}
	for seat, d := range s.Dolls {
		if s.Bodies[seat].Pos.Y < pit || d.Holds != 0 && int(s.Items[d.Holds-1].Holder) != seat+1 {
			t.Fatalf("seat %d is %+v at %v", seat, d, s.Bodies[seat].Pos)
		}
	}
}

func TestBotsClimbHoldTheirKeysAndSeldomFall(t *testing.T) {
	const seconds = 120
	for _, bots := range []int{1, 8} {
		room, s := botMatch(1, bots, options{seconds, 99})
		var visited [len(ledges)]int
		var changes, throws, deaths, falls int
		for !ended(room) {
			before := s.Dolls
			room.Tick()
			for seat, d := range s.Dolls[:bots] {
				was := before[seat]
				visited[d.Ledge]++
				changes += count(d.Run != was.Run || d.Aim != was.Aim || d.Jump != was.Jump)
				throws += count(d.Holds == 0 && was.Holds != 0 && d.Deaths == was.Deaths)
				deaths += count(d.Deaths > was.Deaths)
				falls += count(d.Deaths > was.Deaths && d.Ghost == 0)
			}
		}
		t.Logf("%d bots: %d changes of keys, %d throws, %d deaths, %d falls, ticks by ledge %v", bots, changes, throws, deaths, falls, visited)
		if changes > 4*seconds*bots || throws < seconds/6*bots || falls > bots {
			t.Errorf("%d bots played badly", bots)
		}
		for i, ticks := range visited {
			if ticks == 0 && bots > 1 {
				t.Errorf("nobody stood on ledge %d", i)
			}
		}
		if ticks := room.Frame().Tick(); ticks != seconds*second {
			t.Errorf("%d bots: the match took %d ticks", bots, ticks)
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func BenchmarkTickWithEightBots(b *testing.B) {
	room, s := botMatch(1, 8, options{120, 99})
	for b.Loop() {
		s.Clock, s.Winner, s.Target = second, 0, 255
		room.Tick()
	}
}
