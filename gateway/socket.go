package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// What a client may send. Honest ones send a packet a tick, and a handful of
// messages a match.
const (
	helloTimeout      = 10 * time.Second
	messagesPerSecond = 20
	messageBurst      = 40
	packetsPerSecond  = 500
	offersPerSecond   = 1 // each costs a pod a handshake
	offerBurst        = 10
	// Messages, and packets past their limits, also use up an allowance of bytes, of
	// which each takes at least leastBytes. A client that runs out is cut off.
	bytesPerSecond = 8 << 10
	byteBurst      = 512 << 10
	leastBytes     = 128
)

// farewellTimeout is how long a closing socket waits for its client.
const farewellTimeout = time.Second

// A socket is one client's WebSocket. Its reader forwards game packets itself,
// so that they never wait behind a request that waits for Redis.
type socket struct {
	ws       *websocket.Conn
	drop     func(reason string)
	outbox   outbox
	requests chan control.Message
	stream   atomic.Pointer[stream] // where game packets go, or nil
	standby  atomic.Pointer[stream] // and during a move, where else
}

func (g *gateway) connect(w http.ResponseWriter, r *http.Request) {
	g.sockets.Add(1)
	defer g.sockets.Done()
	from := g.sourceOf(r)
	if !g.limits.sockets.take(from) {
		g.drop("too_many_connections")
		reply(w, http.StatusTooManyRequests, control.Problemf(control.TooFast, tooManyConnections))
		return
	}
	defer g.limits.sockets.give(from)
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the origin has been checked
	if err != nil {
		return
	}
	defer ws.CloseNow()
	g.connections.Inc()
	defer g.connections.Dec()
	ws.SetReadLimit(control.MaxMessage)

	member, renewed, ok := g.greet(g.life, ws)
	if !ok {
		return
	}
	s := &socket{
		ws: ws, drop: g.drop, requests: make(chan control.Message, messageBurst),
		outbox: outbox{wake: make(chan struct{}, 1), drop: g.drop},
	}
	// The socket outlasts its session by a moment, so that a stopping gateway
	// delivers what it has, such as the end of a match.
	open, hangUp := context.WithCancel(context.WithoutCancel(g.life))
	defer hangUp()
	ctx, endSession := context.WithCancelCause(g.life)
	defer endSession(nil)
	ended := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() { defer endSession(nil); defer hangUp(); s.read(open, hangUp) })
	wg.Go(func() { defer hangUp(); s.write(open, ended) })
	(&session{
		gateway: g, socket: s, id: token.NewID(), member: member, from: from,
		end: endSession, kicked: make(chan *control.Problem, 1), offers: rate.NewLimiter(offersPerSecond, offerBurst),
	}).run(ctx, renewed)
	close(ended)
	defer time.AfterFunc(farewellTimeout, hangUp).Stop()
	wg.Wait()
}

// greet reads the hello, and refuses the connection unless all is well. It returns
// the player, and a token to replace theirs if that is due.
func (g *gateway) greet(ctx context.Context, ws *websocket.Conn) (_ cluster.Member, renewed string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	_, frame, err := ws.Read(ctx)
	if errors.Is(err, websocket.ErrMessageTooBig) {
		g.drop("oversized_message")
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		g.drop("no_hello")
	}
	if err != nil {
		return cluster.Member{}, "", false
	}
	var problem *control.Problem
	switch hello, _ := control.DecodeRequest(frame); {
	case hello.Type != control.Hello:
		problem = control.Problemf(control.BadRequest, "the first message must be a hello")
	case hello.Protocol != control.Protocol:
		problem = control.Problemf(control.BadProtocol, "the client speaks protocol %d and this server speaks %d", hello.Protocol, control.Protocol)
	default:
		var member cluster.Member
		if member, problem = g.identify(ctx, hello.Token); problem == nil {
			return member, g.Keys.RenewPlayer(hello.Token), true
		}
	}
	g.drop("bad_hello")
	_ = ws.Write(ctx, websocket.MessageText, refusal(control.Message{Type: control.Hello}, problem).Encode())
	_ = ws.Close(websocket.StatusPolicyViolation, string(problem.Code))
	return cluster.Member{}, "", false
}

func refusal(request control.Message, p *control.Problem) control.Message {
	about := control.Type(fmt.Sprintf("%.32s", request.Type))
	return control.Message{Type: control.Failed, About: about, ID: request.ID, Problem: *p}
}

// read takes frames until the connection ends, or falls silent.
func (s *socket) read(ctx context.Context, giveUp func()) {
	silence := time.AfterFunc(control.Patience, giveUp)
	defer silence.Stop()
	messages, packets := rate.NewLimiter(messagesPerSecond, messageBurst), rate.NewLimiter(packetsPerSecond, packetsPerSecond)
	allowance := rate.NewLimiter(bytesPerSecond, byteBurst)
	for {
		kind, frame, err := s.ws.Read(ctx)
		if errors.Is(err, websocket.ErrMessageTooBig) {
			s.drop("oversized_message")
		}
		if err != nil {
			return
		}
		silence.Reset(control.Patience)
		usual := kind == websocket.MessageBinary && len(frame) <= wire.MaxPacket && packets.Allow()
		switch st := s.stream.Load(); {
		case !usual && !allowance.AllowN(time.Now(), max(len(frame), leastBytes)):
			s.drop("flood")
			defer time.AfterFunc(farewellTimeout, giveUp).Stop()
			_ = s.ws.Close(websocket.StatusPolicyViolation, string(control.TooFast))
			return
		case kind == websocket.MessageText:
			s.readMessage(frame, messages.Allow())
		case len(frame) > wire.MaxPacket:
			s.drop("oversized_packet")
		case !usual:
			s.drop("too_many_packets")
		case st == nil:
			s.drop("no_seat")
		case !st.send(frame):
			s.drop("relay_backlog")
		default:
			if next := s.standby.Load(); next != nil {
				next.send(frame)
			}
		}
	}
}

func (s *socket) readMessage(frame []byte, allowed bool) {
	m, err := control.DecodeRequest(frame)
	if err != nil {
		s.drop("malformed")
		s.outbox.message(refusal(m, control.Problemf(control.BadRequest, "%v", err)))
		return
	}
	if allowed {
		select {
		case s.requests <- m:
			return
		default:
		}
	}
	s.drop("too_many_messages")
	s.outbox.message(refusal(m, control.Problemf(control.TooFast, "more than %d messages a second", messagesPerSecond)))
}

// write sends the outbox and the heartbeats, until the session has ended.
func (s *socket) write(ctx context.Context, ended <-chan struct{}) {
	heartbeat := time.NewTicker(control.Heartbeat)
	defer heartbeat.Stop()
	for s.flush(ctx) {
		select {
		case <-s.outbox.wake:
		case <-heartbeat.C:
			s.outbox.message(control.Message{Type: control.Ping})
		case <-ended:
			if s.flush(ctx) {
				_ = s.ws.Close(websocket.StatusGoingAway, "")
			}
			return
		case <-ctx.Done():
			return
		}
	}
}

// flush empties the outbox, and reports whether the client is keeping up.
func (s *socket) flush(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, control.Patience)
	defer cancel()
	for {
		f, overflow := s.outbox.next()
		if overflow {
			s.drop("slow_reader")
		}
		if f.data == nil || overflow {
			return !overflow
		}
		kind := websocket.MessageText
		if f.packet {
			kind = websocket.MessageBinary
		}
		if s.ws.Write(ctx, kind, f.data) != nil {
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				s.drop("slow_reader")
			}
			return false
		}
	}
}
