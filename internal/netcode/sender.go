package netcode

import (
	"github.com/tickyard/tickyard/internal/bitio"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/wire"
)

// A sender turns a room's frames into snapshots for its clients.
type sender struct {
	game  *sim.Game
	epoch wire.Epoch
	every int
	send  func(seat int, via Links, packet []byte)

	wait   int // ticks until the next snapshot
	zero   sim.Frame
	frames frameRing
	events []sim.Event // the latest, oldest first

	// Clients with the same baseline share one coded body.
	bodies []codedBody
	coded  bitio.Writer
	packet bitio.Writer
}

type codedBody struct{ age, start, end int }

func newSender(c RoomConfig) sender {
	return sender{
		game: c.Game, epoch: c.Epoch, every: c.SnapshotEvery, send: c.Send,
		// Staggering rooms by their seeds spreads the work over the ticks.
		wait: int(c.Seed % uint64(c.SnapshotEvery)),
		zero: c.Game.NewFrame(), frames: newFrameRing(c.Game),
		bodies: make([]codedBody, 0, c.Game.Seats),
	}
}

// tick takes the frame and events of a tick, and sends what is due. The last
// frame of a match goes out at once and on every link.
func (s *sender) tick(frame sim.Frame, events []sim.Event, seats []seat, last bool) {
	for i := range seats {
		if p := seats[i].peer; p != nil {
			p.tick()
		}
	}
	s.events = append(s.events, events...)
	if s.wait--; s.wait >= 0 && !last {
		return
	}
	s.wait = s.every - 1
	s.frames.push(frame)
	s.trimEvents()
	s.bodies = s.bodies[:0]
	s.coded.Reset()

	hash := frame.Hash()
	for i := range seats {
		switch p := seats[i].peer; {
		case p == nil:
		case p.transfer.active:
			s.sendPieces(i, p, frame.Tick())
		case last:
			s.sendSnapshot(i, &seats[i], frame, hash, Direct|Relay)
		case p.flow.allow(frame.Tick()):
			s.sendSnapshot(i, &seats[i], frame, hash, p.links())
		}
	}
}

// trimEvents forgets the events that no snapshot could still need or carry.
func (s *sender) trimEvents() {
	keep := min(s.eventsSince(s.frames.oldest()), wire.MaxSnapshotEvents)
	if keep < len(s.events) {
		s.events = s.events[:copy(s.events, s.events[len(s.events)-keep:])]
	}
}

// eventsSince returns how many of the kept events came after a frame.
func (s *sender) eventsSince(f sim.Frame) int {
	return int(min(s.frames.newest().Header().Events-f.Header().Events, uint32(len(s.events))))
}

func (s *sender) sendSnapshot(i int, seat *seat, frame sim.Frame, hash uint32, via Links) {
	p, now := seat.peer, frame.Tick()
	snapshot := wire.Snapshot{Hash: hash}
	baseline, ok := s.baseline(p)
	if ok {
		snapshot.Age = now.Sub(baseline.Tick())
	}
	snapshot.Body = s.body(snapshot.Age, baseline, frame)
	seat.inbox.answer(&snapshot, now)

	s.begin(wire.KindSnapshot, p, now)
	snapshot.Write(&s.packet)
	fits := len(s.packet.Bytes()) <= wire.MaxPacket
	if p.flow.record(now, fits); fits {
		s.send(i, via, s.packet.Bytes())
		return
	}
	s.packet.Reset()
	snapshot.Write(&s.packet)
	p.transfer.start(s.game, frame, s.packet.Bytes())
	s.sendPieces(i, p, now)
}

// baseline returns the frame that a client has acknowledged, if both ends
// still hold it, and otherwise zeros.
func (s *sender) baseline(p *peer) (sim.Frame, bool) {
	if p.hasBaseline && p.flow.find(p.baseline) >= 0 {
		if f, ok := s.frames.find(p.baseline); ok {
			return f, true
		}
		if f := p.transfer.frame; f.Bytes != nil && f.Tick() == p.baseline {
			return f, true
		}
	}
	return s.zero, false
}

func (s *sender) body(age int, baseline, frame sim.Frame) []byte {
	for _, b := range s.bodies {
		if b.age == age {
			return s.coded.Bytes()[b.start:b.end]
		}
	}
	var events []sim.Event
	if age > 0 {
		events = s.events[len(s.events)-s.eventsSince(baseline):]
	}
	start := len(s.coded.Bytes())
	wire.WriteBody(&s.coded, s.game, baseline, frame, events)
	s.bodies = append(s.bodies, codedBody{age, start, len(s.coded.Bytes())})
	return s.coded.Bytes()[start:]
}

func (s *sender) sendPieces(i int, p *peer, now sim.Tick) {
	if p.sinceNewest > p.patience {
		return // a client that is listening also pings
	}
	for range piecesAtOnce {
		piece, ok := p.transfer.next(now, p.flow.floor+s.every)
		if !ok {
			return
		}
		s.begin(wire.KindPiece, p, now)
		piece.Write(&s.packet)
		s.send(i, p.links(), s.packet.Bytes())
	}
}

func (s *sender) begin(kind wire.Kind, p *peer, now sim.Tick) {
	s.packet.Reset()
	header := p.header(kind, s.epoch, now)
	header.Write(&s.packet)
}
