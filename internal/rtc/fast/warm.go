package fast

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/rtc"
	"github.com/tickyard/tickyard/internal/udp"
	"github.com/tickyard/tickyard/internal/warm"
)

// How many bytes at the start of each a packet touches.
const (
	hotLink        = unsafe.Offsetof(link{}.bindings)
	hotAssociation = 384
)

// warm readies the cache for a batch, one step of the links' pointers at a time.
func (e *endpoint) warm(batch []udp.Datagram) {
	var space [udp.Batch]*binding
	bindings := space[:0]
	for _, d := range batch {
		if b := e.byAddress[d.Remote]; b != nil {
			bindings = append(bindings, b)
		}
	}
	for _, b := range bindings {
		warm.Of(b.link, hotLink).Touch()
	}
	for _, b := range bindings {
		if l := b.link; l.cipher != nil {
			warm.Of(l.cipher, warm.All).Touch()
			warm.Of(l.association, hotAssociation).Touch()
		}
	}
	for _, b := range bindings {
		if b.link.cipher != nil {
			b.link.cipher.Warm()
		}
	}
	for step := range rtc.WarmSteps {
		for _, b := range bindings {
			if w := b.link.warmer; w != nil {
				w.Warm(step)
			}
		}
	}
}
