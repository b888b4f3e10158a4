package gatewayclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// maxFrame is the largest message that is read. It holds the result of a full arena.
	maxFrame = 1 << 20
	// Game packets are dropped when packetBacklog frames wait to be written. The
	// rest of the queue, up to maxBacklog, is for control messages.
	packetBacklog = 8
	maxBacklog    = 64
	// A socket is dropped when it has been silent for this many heartbeats.
	missedHeartbeats = 3
)

// A socket is one WebSocket that a gateway has welcomed. None of its methods but serve
// waits, and a nil socket discards what it is given.
type socket struct {
	ws      *websocket.Conn
	welcome control.Message
	unread  []control.Message // They came before serve was called.
	outbox  chan frame
	closed  context.Context
	cancel  context.CancelFunc
}

type frame struct {
	kind websocket.MessageType
	data []byte
	last bool // The socket closes once it is written.
}

// timeouts bound an attempt to connect. Both count from its start.
type timeouts struct{ accept, welcome time.Duration }

func openSocket(ctx context.Context, to gateway, hello control.Message, limits timeouts) (*socket, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.welcome)
	defer cancel()
	accepting, cancel := context.WithTimeout(ctx, limits.accept)
	defer cancel()
	url := to.url.JoinPath("v1/connect").String()
	ws, response, err := websocket.Dial(accepting, url, &websocket.DialOptions{HTTPClient: to.http}) //nolint:bodyclose // The library owns the body.
	if err != nil {
		var problem control.Problem
		if response != nil && response.Body != nil {
			_ = json.NewDecoder(response.Body).Decode(&problem) // Only a gateway's refusal has a code.
		}
		if problem.Code != "" {
			err = &problem
		}
		return nil, fmt.Errorf("connecting: %w", err)
	}
	ws.SetReadLimit(maxFrame)
	welcome, err := handshake(ctx, ws, hello)
	if err != nil {
		_ = ws.CloseNow()
		return nil, err
	}
	s := &socket{ws: ws, welcome: welcome, outbox: make(chan frame, maxBacklog)}
	s.closed, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func handshake(ctx context.Context, ws *websocket.Conn, hello control.Message) (welcome control.Message, err error) {
	_ = ws.Write(ctx, websocket.MessageText, hello.Encode()) // If this fails, so does the read.
	_, text, err := ws.Read(ctx)
	if err != nil {
		return control.Message{}, fmt.Errorf("connecting: %w", err)
	}
	m, _ := control.Decode(text) // A message that cannot be decoded has no type.
	switch {
	case m.Type == control.Failed:
		return control.Message{}, &m.Problem
	case m.Type != control.Welcome || m.Player == nil:
		return control.Message{}, fmt.Errorf("connecting: the gateway said %.80q in place of a welcome", text)
	}
	return m, nil
}

// exchange sends a request on a socket that is not being served yet, and returns its answer.
func (s *socket) exchange(ctx context.Context, request control.Message) (control.Message, error) {
	_ = s.ws.Write(ctx, websocket.MessageText, request.Encode()) // If this fails, so does the read.
	for {
		_, text, err := s.ws.Read(ctx)
		if err != nil {
			return control.Message{}, err
		}
		m, err := control.Decode(text)
		switch {
		case err != nil, len(s.unread) == maxBacklog:
		case answers(m, request):
			return m, nil
		case m.Type != control.InParty: // The answer has newer news of the party.
			s.unread = append(s.unread, m)
		}
	}
}

// discard closes a socket that is not going to be served.
func (s *socket) discard() {
	if s != nil {
		_ = s.ws.CloseNow()
	}
}

// heartbeat returns how often the gateway pings.
func (s *socket) heartbeat() time.Duration {
	if s.welcome.HeartbeatMS > 0 {
		return time.Duration(s.welcome.HeartbeatMS) * time.Millisecond
	}
	return control.Heartbeat
}

// offersWebRTC reports whether the gateway passes on offers.
func (s *socket) offersWebRTC() bool {
	return s != nil && slices.Contains(s.welcome.Capabilities, control.CapabilityWebRTC)
}

// send queues a control message. If the queue is full, it closes the socket: the
// client repeats what matters on the next one.
func (s *socket) send(m control.Message) {
	s.enqueue(frame{kind: websocket.MessageText, data: m.Encode()})
}

// closeAfter is like send, and closes the socket once the message is written.
func (s *socket) closeAfter(m control.Message) {
	s.enqueue(frame{kind: websocket.MessageText, data: m.Encode(), last: true})
}

func (s *socket) enqueue(f frame) {
	if s == nil {
		return
	}
	select {
	case s.outbox <- f:
	default:
		s.close()
	}
}

// sendPacket queues a copy of a game packet, unless it would arrive stale.
func (s *socket) sendPacket(packet []byte) {
	if s == nil || len(s.outbox) >= packetBacklog {
		return
	}
	select {
	case s.outbox <- frame{kind: websocket.MessageBinary, data: bytes.Clone(packet)}:
	default:
	}
}

// close makes serve return.
func (s *socket) close() {
	if s != nil {
		s.cancel()
	}
}

// serve carries frames until the socket breaks, falls silent or is closed, or until ctx ends.
// If the gateway ended it with an error about the hello, as it does for a ban, that is returned.
func (s *socket) serve(ctx context.Context, onMessage func(control.Message), onPacket func([]byte)) error {
	var writer sync.WaitGroup
	writer.Go(s.writeFrames)
	defer writer.Wait()
	defer s.close()
	defer s.ws.CloseNow()
	stopWatching := context.AfterFunc(ctx, s.close)
	defer stopWatching()
	// Closing the connection ends a read or a write. The library would otherwise watch their
	// contexts anew for each frame, which is much of what a bot costs.
	context.AfterFunc(s.closed, func() { _ = s.ws.CloseNow() })

	for _, m := range s.unread {
		onMessage(m)
	}
	allowedSilence := missedHeartbeats * s.heartbeat()
	silence := time.AfterFunc(allowedSilence, s.close)
	defer silence.Stop()
	for {
		kind, data, err := s.ws.Read(context.Background())
		if err != nil {
			return err
		}
		silence.Reset(allowedSilence)
		if kind == websocket.MessageBinary {
			onPacket(data)
			continue
		}
		m, err := control.Decode(data)
		switch {
		case err != nil: // It may be from a later release.
		case m.Type == control.Failed && m.About == control.Hello:
			return &m.Problem
		default:
			onMessage(m)
		}
	}
}

func (s *socket) writeFrames() {
	defer s.close()
	for {
		select {
		case f := <-s.outbox:
			if err := s.ws.Write(context.Background(), f.kind, f.data); err != nil || f.last {
				return
			}
		case <-s.closed.Done():
			return
		}
	}
}
