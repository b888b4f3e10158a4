package edge

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/gateway/internal/hub"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// closeTimeout is how long a closing socket waits for its client.
const closeTimeout = time.Second

// A socketHandler takes WebSockets, and gives each a session.
type socketHandler struct {
	hub    *hub.Hub
	limits *limits
	gauge  prometheus.Gauge
	open   sync.WaitGroup

	// greeting ends when the gateway stops, and with it each wait for a hello.
	greeting     context.Context
	stopGreeting context.CancelFunc
}

func newSocketHandler(h *hub.Hub, l *limits, gauge prometheus.Gauge) *socketHandler {
	handler := &socketHandler{hub: h, limits: l, gauge: gauge}
	handler.greeting, handler.stopGreeting = context.WithCancel(context.Background())
	return handler
}

func (h *socketHandler) connect(w http.ResponseWriter, r *http.Request) {
	h.open.Add(1)
	defer h.open.Done()
	from := h.limits.sourceOf(r)
	if !h.limits.sockets.acquire(from) {
		h.hub.Report.Drop("too_many_connections")
		reply(w, http.StatusTooManyRequests, errTooManyConnections)
		return
	}
	defer h.limits.sockets.release(from)

	// The originGuard has checked the origin.
	ws, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered the request.
	}
	defer ws.CloseNow()
	h.gauge.Inc()
	defer h.gauge.Dec()
	ws.SetReadLimit(control.MaxMessage)

	identity, ok := h.readHello(ws)
	if !ok {
		return
	}
	s := &socket{ws: ws, drop: h.hub.Report.Drop, outbox: newOutbox(h.hub.Report.Drop), closed: make(chan struct{})}
	s.run(h.hub.Open(identity, s, h.limits.guessesOf(from)))
}

// readHello returns who the player is. If it reports false, it has refused the connection.
func (h *socketHandler) readHello(ws *websocket.Conn) (_ hub.Identity, ok bool) {
	ctx, cancel := context.WithTimeout(h.greeting, hub.HelloTimeout)
	defer cancel()
	_, frame, err := ws.Read(ctx)
	if err != nil {
		if errors.Is(err, websocket.ErrMessageTooBig) {
			h.hub.Report.Drop("oversized_message")
		} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			h.hub.Report.Drop("no_hello")
		}
		return hub.Identity{}, false
	}
	identity, problem := h.hub.Hello(ctx, frame)
	if problem != nil {
		refusal := session.Refusal(control.Message{Type: control.Hello}, problem)
		_ = ws.Write(ctx, websocket.MessageText, refusal.Encode()) // The connection ends either way.
		_ = ws.Close(websocket.StatusPolicyViolation, string(problem.Code))
		return hub.Identity{}, false
	}
	return identity, true
}

// A socket is one client's WebSocket, and its session's [hub.Client].
type socket struct {
	*outbox
	ws     *websocket.Conn
	drop   func(reason string)
	closed chan struct{} // The session has ended.
}

// Close implements [hub.Client].
func (s *socket) Close() { close(s.closed) }

// run carries frames both ways. The socket outlasts its session by a moment, so that a
// stopping gateway delivers what it has, such as the end of a match.
func (s *socket) run(session *hub.Session) {
	ctx, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	var halves sync.WaitGroup
	halves.Go(func() {
		defer session.HangUp()
		defer disconnect()
		err := s.read(ctx, session)
		if errors.Is(err, hub.ErrFlood) {
			timer := time.AfterFunc(closeTimeout, disconnect)
			defer timer.Stop()
			_ = s.ws.Close(websocket.StatusPolicyViolation, string(control.TooFast))
		}
	})
	halves.Go(func() {
		defer disconnect()
		s.write(ctx)
	})
	<-s.closed
	timer := time.AfterFunc(closeTimeout, disconnect)
	defer timer.Stop()
	halves.Wait()
}

// read gives the session each frame, and returns why it stopped.
func (s *socket) read(ctx context.Context, session *hub.Session) error {
	for {
		kind, frame, err := s.ws.Read(ctx)
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			s.drop("oversized_message")
		case err != nil:
		case kind == websocket.MessageBinary:
			err = session.ReceivePacket(frame)
		default:
			err = session.ReceiveMessage(frame)
		}
		if err != nil {
			return err
		}
	}
}

// write sends what is in the outbox, until the session or the connection has ended.
func (s *socket) write(ctx context.Context) {
	for s.flush(ctx) {
		select {
		case <-s.wake:
		case <-s.closed:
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
		frame, overflowed := s.next()
		if overflowed {
			s.drop("slow_reader")
			return false
		}
		if frame.data == nil {
			return true
		}
		kind := websocket.MessageText
		if frame.isPacket {
			kind = websocket.MessageBinary
		}
		if err := s.ws.Write(ctx, kind, frame.data); err != nil {
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				s.drop("slow_reader")
			}
			return false
		}
	}
}
