package netcode

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/warm"
)

// This file says what memory the hot paths touch. It leans on the order of fields, but
// nothing except speed depends on it.

// Survey lists what [Room.Receive] needs for a seat.
func (r *Room) Survey(i int, f *warm.Footprint) {
	const hotReader = 256 // bytes, which a packet of a few inputs fills
	s := &r.seats[i]
	f.Add(warm.Head(r, unsafe.Offsetof(r.reader)+hotReader), warm.Of(&r.sender.epoch), warm.Of(r.frame.Header()),
		warm.Of(s), warm.Of(s.peer), warm.Slice(s.inbox.stored), warm.Slice(s.inbox.held))
}

// Warm asks for what the next [Room.Tick] needs, beyond what its packets have touched.
func (r *Room) Warm() {
	s, c := &r.sender, &r.sender.coder
	warm.Fetch(warm.Slice(r.frame.Bytes), warm.Of(r.record), warm.Of(r.runner), warm.Of(c), warm.Of(&s.packet),
		warm.Of(&s.frames.frames[s.frames.count%baselines]), warm.Of(&c.journal.records[c.journal.count%len(c.journal.records)]), warm.Slice(r.record.Seats))
	if s.wait == 0 && s.frames.count > 0 {
		warm.Fetch(warm.Slice(s.frames.frames[s.frames.count%baselines].Bytes), warm.Slice(s.frames.newest().Bytes),
			warm.Slice(c.made), warm.Slice(c.bytes), warm.Slice(c.events))
	}
}

// Survey lists what a predictor that only skims needs for a tick.
func (p *Predictor) Survey(f *warm.Footprint) {
	b := p.outbox
	f.Add( // what lies between the rings
		warm.Between(&p.config, &p.clock.sentAt), warm.Between(&p.clock.next, &p.receiver.frames),
		warm.Between(&p.receiver.frames.count, &p.predicted), warm.Between(&p.basis, &p.packet),
		warm.Between(&b.game, &b.keys), warm.Of(&b.newest), warm.Between(&b.commands, &b.inputs),
	)
}
