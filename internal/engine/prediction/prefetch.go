package prediction

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
)

// Survey lists what a predictor that only skims needs for a tick.
func (p *Predictor) Survey(f *prefetch.Footprint) {
	b := p.outbox
	f.Add( // what lies between the rings
		prefetch.Between(&p.config, &p.clock.sentAt), prefetch.Between(&p.clock.next, &p.receiver.frames),
		prefetch.Head(&p.receiver.frames, unsafe.Sizeof(0)), prefetch.Between(&p.receiver.doubted, &p.predicted), prefetch.Between(&p.basis, &p.packet),
		prefetch.Between(&b.game, &b.keys), prefetch.Of(&b.newest), prefetch.Between(&b.commands, &b.inputs),
	)
}
