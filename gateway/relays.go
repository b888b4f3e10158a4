package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

const dialTimeout = 3 * time.Second

// relays keeps one connection to each pod that players are using.
type relays struct {
	env     process.Env
	life    context.Context
	dialing singleflight.Group
	running sync.WaitGroup

	mu   sync.Mutex
	pods map[string]*podRelay // by address
}

func newRelays(life context.Context, env process.Env) *relays {
	return &relays{env: env, life: life, pods: map[string]*podRelay{}}
}

type podRelay struct {
	conn *podlink.Conn

	mu      sync.Mutex
	streams map[podlink.Stream]*stream // nil once the connection has ended
	lastID  podlink.Stream
}

// A stream is one client's share of a relay.
type stream struct {
	relay   *podRelay
	id      podlink.Stream
	room    string
	outbox  *outbox
	last    chan control.Message // gets the message that ends the stream
	news    chan control.Message // and those about a move, which the session acts on
	standby bool                 // it leads to the pod that the room is moving to
}

// open starts a stream to a room, whose packets and news go to outbox.
func (r *relays) open(ctx context.Context, address, room string, outbox *outbox, standby bool) (*stream, error) {
	found, err, _ := r.dialing.Do(address, func() (any, error) { return r.connect(address) })
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	p := found.(*podRelay)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streams == nil {
		return nil, errors.New("the relay has just closed")
	}
	p.lastID++
	st := &stream{p, p.lastID, room, outbox, make(chan control.Message, 1), make(chan control.Message, 8), standby}
	p.streams[st.id] = st
	return st, nil
}

func (r *relays) connect(address string) (*podRelay, error) {
	r.mu.Lock()
	p := r.pods[address]
	r.mu.Unlock()
	if p != nil {
		return p, nil
	}
	ctx, cancel := context.WithTimeout(r.life, dialTimeout)
	defer cancel()
	conn, err := podlink.Dial(ctx, address, process.Credentials(r.env.Keys))
	if err != nil {
		return nil, err
	}
	p = &podRelay{conn: conn, streams: map[podlink.Stream]*stream{}}
	r.mu.Lock()
	r.pods[address] = p
	r.mu.Unlock()

	r.running.Go(func() {
		err := conn.Run(r.life, p.handle)
		r.env.Log.Debug("a pod's relay ended", "address", address, "error", err)
		r.mu.Lock()
		delete(r.pods, address)
		r.mu.Unlock()
		p.detachAll()
	})
	return p, nil
}

// handle passes a frame to its client. It holds the lock throughout, so that
// nothing of a closed stream reaches a client that has moved on.
func (p *podRelay) handle(f podlink.Frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	st := p.streams[f.Stream]
	if st == nil {
		return
	}
	if f.Kind == podlink.Packet {
		st.outbox.packet(f.Payload)
		return
	}
	switch m, err := control.Decode(f.Payload); {
	case err != nil:
	case m.Type == control.Ended || m.Type == control.Left || m.Type == control.Detached:
		delete(p.streams, st.id)
		st.last <- m
	case m.Type == control.Moving || m.Type == control.Moved || (m.Type == control.Joined && st.standby):
		select {
		case st.news <- m:
		default: // the client finds its room silent, and joins again
		}
	default:
		st.outbox.message(m)
	}
}

func (p *podRelay) detachAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, st := range p.streams {
		st.last <- control.Message{Type: control.Detached, Room: st.room}
	}
	p.streams = nil
}

func (st *stream) send(packet []byte) bool {
	return st.relay.conn.Send(podlink.Frame{Kind: podlink.Packet, Stream: st.id, Payload: packet})
}

func (st *stream) tell(m control.Message) {
	st.relay.conn.Send(podlink.Frame{Kind: podlink.Message, Stream: st.id, Payload: m.Encode()})
}

func (st *stream) close() {
	st.relay.mu.Lock()
	delete(st.relay.streams, st.id)
	st.relay.mu.Unlock()
	st.relay.conn.Send(podlink.Frame{Kind: podlink.Close, Stream: st.id})
}
