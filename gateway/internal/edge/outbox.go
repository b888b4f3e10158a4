package edge

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// These bound what may wait for a client that reads slowly.
const (
	maxQueuedPackets  = 8
	maxQueuedMessages = 64
)

// An outbox holds what is waiting to be written to one WebSocket, in order. Adding to it
// never blocks, since one link to a pod feeds many clients.
type outbox struct {
	wake chan struct{}
	drop func(reason string)

	mu         sync.Mutex
	frames     []outFrame
	packets    int  // how many of the frames are packets
	overflowed bool // A control message did not fit, so the connection must end.
}

type outFrame struct {
	isPacket bool
	data     []byte
}

func newOutbox(drop func(reason string)) *outbox {
	return &outbox{wake: make(chan struct{}, 1), drop: drop}
}

// SendPacket adds a copy of a game packet. When too many are waiting the oldest is dropped,
// because a newer snapshot supersedes it.
func (o *outbox) SendPacket(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.packets == maxQueuedPackets {
		oldest := slices.IndexFunc(o.frames, func(f outFrame) bool { return f.isPacket })
		o.frames = slices.Delete(o.frames, oldest, oldest+1)
		o.packets--
		o.drop("slow_client")
	}
	o.packets++
	o.add(outFrame{isPacket: true, data: bytes.Clone(data)})
}

// SendMessage adds a control message.
func (o *outbox) SendMessage(m control.Message) {
	data := m.Encode()
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.frames)-o.packets == maxQueuedMessages {
		o.overflowed = true
		return
	}
	o.add(outFrame{data: data})
}

func (o *outbox) add(f outFrame) {
	o.frames = append(o.frames, f)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// next takes the oldest frame, whose data is nil if there is none.
func (o *outbox) next() (f outFrame, overflowed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.frames) > 0 {
		f = o.frames[0]
		o.frames = slices.Delete(o.frames, 0, 1)
	}
	if f.isPacket {
		o.packets--
	}
	return f, o.overflowed
}
