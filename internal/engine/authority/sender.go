package authority

import (
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A sender turns a room's frames into snapshots for its clients.
type sender struct {
	game          *sim.Game
	epoch         wire.Epoch
	snapshotEvery int
	send          func(seat int, via netcode.Links, packet []byte)

	ticksToSnapshot int
	zero            sim.Frame
	frames          netcode.FrameRing
	encoder         encoder
	packet          bitio.Writer
}

func newSender(c Config) sender {
	return sender{
		game: c.Game, epoch: c.Epoch, snapshotEvery: c.SnapshotEvery, send: c.Send,
		// Staggering rooms by their seeds spreads the work over the ticks.
		ticksToSnapshot: int(c.Seed % uint64(c.SnapshotEvery)),
		zero:            c.Game.NewFrame(), frames: netcode.NewFrameRing(c.Game), encoder: newEncoder(c.Game),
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
	s.encoder.events = append(s.encoder.events, events...)
	s.ticksToSnapshot--
	if s.ticksToSnapshot >= 0 && !last {
		return
	}
	s.ticksToSnapshot = s.snapshotEvery - 1
	s.frames.Push(frame)
	s.encoder.reset(s.frames.Oldest().Tick())

	now, hash := frame.Tick(), frame.Hash()
	for i := range seats {
		p := seats[i].peer
		if p == nil {
			continue
		}
		if p.desync.evidenceDue {
			s.startEvidence(&seats[i], now)
		}
		p.transfer.expire(now)
		switch {
		case p.transfer.active:
			s.sendPieces(i, p, now)
		case last:
			s.sendSnapshot(i, &seats[i], frame, hash, netcode.Direct|netcode.Relay)
		case p.flow.allow(now):
			s.sendSnapshot(i, &seats[i], frame, hash, p.sendLinks())
		}
	}
}

func (s *sender) snapshot(seat *seat, frame sim.Frame, hash uint32) wire.Snapshot {
	p := seat.peer
	n := bodyKey{eventsAfter: frame.Tick(), stateOnly: p.desync.reported}
	baseline, ok := s.baseline(p)
	if ok {
		n.age = frame.Tick().Sub(baseline.Tick())
	}
	if p.hadBaseline {
		n.eventsAfter = p.baseline
	}
	snapshot := wire.Snapshot{Age: n.age, Hash: hash}
	snapshot.Body, snapshot.Records = s.encoder.body(n, baseline, frame)
	if seat.taken { // A spectator has no inputs to report on.
		seat.inbox.reportMissed(&snapshot, frame.Tick())
	}
	return snapshot
}

func (s *sender) sendSnapshot(i int, seat *seat, frame sim.Frame, hash uint32, via netcode.Links) {
	p, now, snapshot := seat.peer, frame.Tick(), s.snapshot(seat, frame, hash)
	s.beginPacket(wire.KindSnapshot, p, now)
	snapshot.Write(&s.packet)
	if len(s.packet.Bytes()) <= wire.MaxPacket {
		p.flow.record(now, true)
		s.sendPacket(i, p, via)
		return
	}
	s.startTransfer(p, frame, &snapshot)
	s.sendPieces(i, p, now)
}

// startEvidence sends a client the frame that it got wrong, so that it can name the field. The
// frame goes in pieces whatever its size, because pieces are repeated until they arrive.
func (s *sender) startEvidence(seat *seat, now sim.Tick) {
	p := seat.peer
	p.desync.evidenceDue = false
	if frame, ok := s.frames.Find(p.desync.tick); ok && !p.hasBaseline {
		snapshot := s.snapshot(seat, frame, frame.Hash())
		s.startTransfer(p, frame, &snapshot)
		p.transfer.evidence = true
		p.transfer.deadline = now.Add(evidenceTimeout.Ticks(s.game.TickRate))
	}
}

func (s *sender) startTransfer(p *peer, frame sim.Frame, snapshot *wire.Snapshot) {
	s.packet.Reset()
	snapshot.Write(&s.packet)
	p.flow.record(frame.Tick(), false)
	p.transfer.start(s.game, frame, s.packet.Bytes())
}

// baseline returns the frame that a client has acknowledged, if both ends
// still hold it, and otherwise zeros.
func (s *sender) baseline(p *peer) (sim.Frame, bool) {
	if p.hasBaseline && p.flow.find(p.baseline) >= 0 {
		if f, ok := s.frames.Find(p.baseline); ok {
			return f, true
		}
		if f := p.transfer.frame; f.Bytes != nil && f.Tick() == p.baseline {
			return f, true
		}
	}
	return s.zero, false
}

func (s *sender) sendPieces(i int, p *peer, now sim.Tick) {
	if !p.listening() {
		return
	}
	for range piecesAtOnce {
		piece, ok := p.transfer.next(now, p.flow.baseDelay+s.snapshotEvery)
		if !ok {
			return
		}
		s.beginPacket(wire.KindPiece, p, now)
		piece.Write(&s.packet)
		s.sendPacket(i, p, p.sendLinks())
	}
}

func (s *sender) beginPacket(kind wire.Kind, p *peer, now sim.Tick) {
	s.packet.Reset()
	header := p.header(kind, s.epoch, now)
	header.Write(&s.packet)
}

func (s *sender) sendPacket(i int, p *peer, via netcode.Links) {
	p.serial++
	p.meter.CountSent(len(s.packet.Bytes()))
	s.send(i, via, s.packet.Bytes())
}
