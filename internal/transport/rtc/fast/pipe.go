package fast

import (
	"bytes"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/transport/v5/deadline"

	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
)

// A pipe is the net.PacketConn between pion's handshake and the loop.
//
// It holds back the server's last flight, so that the loop has the keys before
// the peer can use them. It discards all that pion writes after that, such as
// its close_notify, because those records have the nonces that ours will have.
type pipe struct {
	inbox      <-chan []byte
	send       func(datagram []byte)
	lastFlight atomic.Pointer[[]byte]

	readBy    *deadline.Deadline
	closed    chan struct{}
	closeOnce sync.Once
}

func newPipe(inbox <-chan []byte, send func(datagram []byte)) *pipe {
	return &pipe{inbox: inbox, send: send, readBy: deadline.New(), closed: make(chan struct{})}
}

func (p *pipe) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case datagram := <-p.inbox:
		return copy(buffer, datagram), p.LocalAddr(), nil
	case <-p.readBy.Done():
		return 0, nil, os.ErrDeadlineExceeded
	case <-p.closed:
		return 0, nil, net.ErrClosed
	}
}

func (p *pipe) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	first, _, ok := record.Split(datagram)
	switch {
	case !ok || p.lastFlight.Load() != nil:
	case first.Type() == record.ChangeCipherSpec:
		p.lastFlight.Store(new(bytes.Clone(datagram)))
	default:
		p.send(bytes.Clone(datagram))
	}
	return len(datagram), nil
}

func (p *pipe) Close() error {
	p.closeOnce.Do(func() { close(p.closed) })
	return nil
}

// LocalAddr stands for both ends: only the loop knows the real addresses.
func (p *pipe) LocalAddr() net.Addr { return &net.UDPAddr{} }

func (p *pipe) SetDeadline(t time.Time) error { return p.SetReadDeadline(t) }

func (p *pipe) SetReadDeadline(t time.Time) error {
	p.readBy.Set(t)
	return nil
}

// SetWriteDeadline does nothing: a write ends when the handshake is cancelled.
func (p *pipe) SetWriteDeadline(time.Time) error { return nil }
