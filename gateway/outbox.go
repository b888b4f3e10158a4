package gateway

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// What may wait for a client that reads slowly.
const (
	maxQueuedPackets  = 8
	maxQueuedMessages = 64
)

// An outbox holds what is waiting to be written to one WebSocket, in order.
// Adding never blocks, since one relay feeds many clients.
type outbox struct {
	wake chan struct{}
	drop func(reason string)

	mu       sync.Mutex
	frames   []outFrame
	packets  int  // how many of frames
	overflow bool // a control message did not fit, so the connection must end
}

type outFrame struct {
	packet bool
	data   []byte
}

// packet adds a copy of a game packet. When too many wait the oldest goes,
// because a newer snapshot supersedes it.
func (o *outbox) packet(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.packets == maxQueuedPackets {
		oldest := slices.IndexFunc(o.frames, func(f outFrame) bool { return f.packet })
		o.frames = slices.Delete(o.frames, oldest, oldest+1)
		o.packets--
		o.drop("slow_client")
	}
	o.packets++
	o.add(outFrame{true, bytes.Clone(data)})
}

func (o *outbox) message(m control.Message) {
	data := m.Encode()
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.frames)-o.packets == maxQueuedMessages {
		o.overflow = true
		return
	}
	o.add(outFrame{false, data})
}

func (o *outbox) add(f outFrame) {
	o.frames = append(o.frames, f)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// next takes the oldest frame, whose data is nil if there is none.
func (o *outbox) next() (f outFrame, overflow bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.frames) > 0 {
		f = o.frames[0] // apart from the Delete, which Go may otherwise run first
		o.frames = slices.Delete(o.frames, 0, 1)
	}
	if f.packet {
		o.packets--
	}
	return f, o.overflow
}
