package fast

import (
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

// An outbox gathers datagrams, and writes them when it has a full batch or is
// flushed.
type outbox struct {
	socket    udp.Socket
	dropped   func(reason string)
	count     int
	datagrams [udp.Batch]udp.Datagram
	buffers   [udp.Batch][udp.MaxSize]byte
}

// buffer returns space to build the next datagram in.
func (o *outbox) buffer() []byte { return o.buffers[o.count][:] }

// add queues data, which must not change until it has been written.
func (o *outbox) add(path udp.Path, data []byte) {
	o.datagrams[o.count] = udp.Datagram{Path: path, Data: data}
	o.count++
	if o.count == udp.Batch {
		o.flush()
	}
}

func (o *outbox) flush() {
	if o.count == 0 {
		return
	}
	for range o.socket.Write(o.datagrams[:o.count]) {
		o.dropped(rtc.DropUnsent)
	}
	o.count = 0
}
