package prediction

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
)

// Survey adds to f the memory that a predictor with [Config].Skim touches in a tick.
func (p *Predictor) Survey(f *prefetch.Footprint) {
	b := p.outbox
	f.Add( // These are the fields between the large arrays.
		prefetch.Between(&p.config, &p.clock.sentAt), prefetch.Between(&p.clock.next, &p.receiver.frames),
		prefetch.Head(&p.receiver.frames, unsafe.Sizeof(0)), prefetch.Between(&p.receiver.desynced, &p.predicted), prefetch.Between(&p.basis, &p.packet),
		prefetch.Between(&b.game, &b.issued), prefetch.Of(&b.newest), prefetch.Between(&b.commands, &b.scratch),
	)
}
