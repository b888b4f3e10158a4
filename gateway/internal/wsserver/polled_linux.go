package wsserver

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/transport/rawtcp"
)

// These bound the bytes that TLS takes for itself, which no other limit sees. They allow one record
// for each of the most packets that a client may send, but not a stream of key updates.
const (
	overheadPerSecond = 16 << 10
	overheadBurst     = 64 << 10
)

// A polledPump is the pump of a connection that a poller has taken over.
type polledPump struct {
	conn   *Conn
	socket *socket
	poller *poller

	// overhead is the bytes that have arrived less those that were delivered. It falls again when a
	// record is completed, so only what exceeds overheadCharged is new.
	overhead, overheadCharged int
	overheadLimit             *rate.Limiter

	// writeTimer runs while the socket is blocked. The socket's mutex guards it.
	writeTimer *time.Timer
}

func newPolledPump(c *Conn, s *socket, p *poller) *polledPump {
	return &polledPump{conn: c, socket: s, poller: p, overheadLimit: rate.NewLimiter(overheadPerSecond, overheadBurst)}
}

func (p *polledPump) flush() {
	c := p.conn
	if p.socket.blocked() {
		return
	}
	var err error
	if len(c.outbox.bytes) > 0 {
		_, err = c.stream.Write(c.outbox.bytes)
		c.outbox.clear()
	}
	if err != nil || (c.finished() && !p.socket.blocked()) {
		c.abort()
	}
}

// abort makes the poller see a hang-up. Only the poller closes the descriptor, so it never reads
// one that has since been given to another socket.
func (p *polledPump) abort() { _ = unix.Shutdown(p.socket.fd, unix.SHUT_RDWR) }

func (p *polledPump) onBlocked(blocked bool) {
	p.poller.watchWrites(p.socket.fd, blocked)
	if blocked {
		p.writeTimer = time.AfterFunc(p.conn.server.config.WriteTimeout, p.writeTimedOut)
	} else if p.writeTimer != nil {
		p.writeTimer.Stop()
	}
}

func (p *polledPump) writeTimedOut() {
	c := p.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abortSlowReader()
}

// serve acts on a socket's events, and reports false if the connection is over.
func (p *polledPump) serve(events uint32, buffers *readBuffers) bool {
	if events&unix.EPOLLOUT != 0 && !p.resumeWriting() {
		return false
	}
	n, err := rawtcp.Receive(p.socket.fd, buffers.raw[:])
	if !p.deliver(buffers.raw[:n], buffers.plain[:]) {
		return false
	}
	return events&unix.EPOLLHUP == 0 && (n > 0 || errors.Is(err, unix.EAGAIN))
}

func (p *polledPump) resumeWriting() bool {
	c := p.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.socket.sendUnsent() != nil {
		return false
	}
	p.flush()
	return true
}

// deliver passes what has arrived through TLS, if there is any, and on to the connection.
func (p *polledPump) deliver(arrived, buffer []byte) bool {
	p.socket.arrived = arrived
	p.overhead += len(arrived)
	for {
		n, err := p.conn.stream.Read(buffer)
		p.overhead -= n
		p.conn.receive(buffer[:n])
		if err != nil {
			return errors.Is(err, errDrained) && p.chargeOverhead()
		}
		if n < len(buffer) { // A full buffer may have left some of the record in TLS.
			p.socket.records.removeOne()
		}
		if p.socket.drained() {
			return p.chargeOverhead()
		}
	}
}

// chargeOverhead reports whether the client is within its limit.
func (p *polledPump) chargeOverhead() bool {
	due := p.overhead - p.overheadCharged
	if due <= 0 {
		return true
	}
	p.overheadCharged = p.overhead
	allowed := p.overheadLimit.AllowN(time.Now(), due)
	if !allowed {
		p.conn.server.config.Drop("flood")
	}
	return allowed
}
