package gateway

import (
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A connection that is turned away is told why, if few enough are being told.
const (
	maxRefusing = 64
	refuseFor   = 250 * time.Millisecond
)

// A door is a listener that bounds connections before they cost anything, since one
// that never sends a request reaches no handler.
type door struct {
	net.Listener
	gateway        *gateway
	gauge          prometheus.Gauge
	open, refusing atomic.Int64
}

func (d *door) Accept() (net.Conn, error) {
	g := d.gateway
	for {
		conn, err := d.Listener.Accept()
		if err != nil {
			return nil, err
		}
		var from source
		if peer := parseAddress(conn.RemoteAddr().String()); !within(g.settings.TrustedProxies, peer) {
			from = g.sourceAt(peer)
		}
		switch {
		case d.open.Load() >= int64(g.settings.MaxConnections):
			g.drop("gateway_full")
			d.refuse(conn, "503 Service Unavailable", control.Unavailable, "this gateway is full; try again")
		case !g.limits.connections.take(from):
			g.drop("too_many_connections")
			d.refuse(conn, "429 Too Many Requests", control.TooFast, tooManyConnections)
		default:
			d.count(1)
			return &admitted{conn, sync.OnceFunc(func() { d.count(-1); g.limits.connections.give(from) })}, nil
		}
	}
}

func (d *door) count(more int64) {
	d.open.Add(more)
	d.gauge.Add(float64(more))
}

const tooManyConnections = "too many connections from your address"

func (d *door) refuse(conn net.Conn, status string, code control.Code, why string) {
	if d.gateway.settings.TLS != nil || d.refusing.Load() >= maxRefusing {
		_ = conn.Close()
		return
	}
	d.refusing.Add(1)
	go func() {
		defer d.refusing.Add(-1)
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(refuseFor))
		body := fmt.Sprintf(`{"code":%q,"message":%q}`, code, why)
		_, _ = conn.Read(make([]byte, 4<<10)) // a client may not expect an answer before its request
		fmt.Fprintf(conn, "HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nRetry-After: 5\r\nConnection: close\r\n\r\n%s", status, len(body), body)
		_, _ = io.CopyN(io.Discard, conn, 16<<10) // closing with some unread could lose the answer
	}()
}

type admitted struct {
	net.Conn
	release func()
}

func (c *admitted) Close() error {
	c.release()
	return c.Conn.Close()
}
