package lab

import (
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A Scene is what the lab's page draws over the game at one moment. It is a
// plain type, which JavaScript reads in place.
type Scene struct {
	Figures
	RoomTick, ClientTick, SnapshotTick uint32
	InFlight                           uint16 // inputs that the client awaits an answer for

	// The Figures' means cover the whole run. These follow a change of the settings.
	RecentInputDelay, RecentMargin Recent

	// The first player's pawn: as drawn, as the room has it now, and as in the
	// newest snapshot, which the client reconciles to.
	Shown, Server, Ghost Pawn

	Keys        [128]Key // the latest ticks' inputs, oldest first
	Packets     [96]Packet
	PacketCount uint8
}

// A Pawn is a body's place and shape. With no radius and no size it is absent.
type Pawn struct {
	Pos, Size fixed.Vec
	Radius    fixed.Num
}

// A Key is one tick's input.
type Key struct {
	Tick    uint32
	Fate    Fate
	Replays uint8 // how often it has been simulated again
	Changed bool  // it differs from the one before
}

// A Fate is what has become of an input, as far as the client knows.
type Fate uint8

// The fates.
const (
	Unissued Fate = iota
	InFlight
	Acked
	Missed
	Misconfirmed
)

// A Packet is on its way between the first player and the room.
type Packet struct {
	Progress fixed.Num // from 0 to 1
	Bytes    uint16
	Up       bool // toward the room
	Lost     bool // it will not arrive
}

// Describe fills in the scene as it is now.
func (l *Lab) Describe(s *Scene) {
	w, c := l.match.monitor, l.match.clients[0]
	*s = Scene{Figures: l.Figures(), RoomTick: uint32(w.room.Frame().Tick()), ClientTick: uint32(w.present)}
	s.RecentInputDelay = l.totals.inputDelay.recent()
	s.RecentMargin = l.totals.margin.recent()
	l.addPackets(s, c.up, true)
	l.addPackets(s, c.down, false)
	if !c.Ready() {
		return
	}
	s.SnapshotTick = uint32(c.Confirmed().Tick())
	s.Shown = pawnOf(w.screen.pawn(w.screen.drawn))
	s.Server = pawnOf(w.screen.pawn(w.room.Frame()))
	s.Ghost = pawnOf(w.screen.pawn(c.Confirmed()))
	for i := range s.Keys {
		if e := w.find(w.present.Add(i + 1 - len(s.Keys))); e != nil {
			s.Keys[i] = e.Key
			if e.Fate == InFlight {
				s.InFlight++
			}
		}
	}
}

func pawnOf(b *physics.Body) Pawn { return Pawn{b.Pos, b.Size, b.Radius} }

// addPackets adds the packets on one path. Each direction may fill half of the scene's array.
func (l *Lab) addPackets(s *Scene, path *netsim.Path, up bool) {
	flying := path.Flying()
	for _, p := range flying[:min(len(flying), len(s.Packets)/2)] {
		progress := fixed.Ratio(int(l.now-p.Sent), max(int(p.Arrival-p.Sent), 1))
		s.Packets[s.PacketCount] = Packet{min(progress, fixed.One), uint16(len(p.Data)), up, p.Lost}
		s.PacketCount++
	}
}
