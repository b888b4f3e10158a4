package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/control"
)

const (
	dialTimeout = 20 * time.Second
	maxFrame    = 1 << 20 // a result for a full arena
	// Game packets are dropped when this many frames wait to be written. The
	// rest of the queue is for control messages.
	packetBacklog = 8
	maxBacklog    = 64
)

type gateway struct{ url *url.URL }

func parseGateway(raw string) (gateway, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return gateway{}, fmt.Errorf("%q is not a gateway's URL; write it as http://HOST:PORT", raw)
	}
	u.RawQuery, u.Fragment = "", ""
	return gateway{u}, nil
}

func (g gateway) onLoopback() bool {
	address, err := netip.ParseAddr(g.url.Hostname())
	return g.url.Hostname() == "localhost" || (err == nil && address.IsLoopback())
}

func (g gateway) signIn(ctx context.Context, name string) (token string, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	body, _ := json.Marshal(control.SignIn{Name: name}) // a string always encodes
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url.JoinPath("v1/guests").String(), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // there will be no other request
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("signing in: %w", err)
	}
	defer response.Body.Close()
	var answer struct {
		control.SignedIn
		control.Problem
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxFrame)).Decode(&answer); {
	case err == nil && answer.Token != "":
		return answer.Token, nil
	case err == nil && answer.Code != "":
		return "", asError(answer.Problem)
	}
	return "", fmt.Errorf("signing in: %s answered %s, and does not look like a gateway", g.url.Redacted(), response.Status)
}

// A connection is one WebSocket that has been welcomed. A nil one discards
// what it is given.
type connection struct {
	ws     *websocket.Conn
	player control.Player
	frames chan frame
}

type frame struct {
	kind websocket.MessageType
	data []byte
}

func (g gateway) connect(ctx context.Context, o Options) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	ws, _, err := websocket.Dial(ctx, g.url.JoinPath("v1/connect").String(), nil) //nolint:bodyclose // the library owns the body
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	ws.SetReadLimit(maxFrame)
	player, err := greet(ctx, ws, o)
	if err != nil {
		_ = ws.CloseNow()
		return nil, err
	}
	return &connection{ws, player, make(chan frame, maxBacklog)}, nil
}

func greet(ctx context.Context, ws *websocket.Conn, o Options) (control.Player, error) {
	hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: o.Token}
	if !o.NoWebRTC {
		hello.Capabilities = []string{control.CapabilityWebRTC}
	}
	_ = ws.Write(ctx, websocket.MessageText, hello.Encode()) // the read fails too
	_, text, err := ws.Read(ctx)
	if err != nil {
		return control.Player{}, fmt.Errorf("connecting: %w", err)
	}
	switch m, _ := control.Decode(text); {
	case m.Type == control.Failed:
		return control.Player{}, asError(m.Problem)
	case m.Type != control.Welcome || m.Player == nil:
		return control.Player{}, fmt.Errorf("connecting: the gateway said %.80q in place of a welcome", text)
	default:
		return *m.Player, nil
	}
}

// tell queues a message. A connection with no room for one is as good as
// broken, and the next will say again what matters.
func (c *connection) tell(m control.Message) {
	if c == nil {
		return
	}
	select {
	case c.frames <- frame{websocket.MessageText, m.Encode()}:
	default:
		go c.ws.CloseNow()
	}
}

func (c *connection) send(packet []byte) {
	if c == nil || len(c.frames) >= packetBacklog {
		return
	}
	select {
	case c.frames <- frame{websocket.MessageBinary, bytes.Clone(packet)}:
	default:
	}
}

// run carries frames until the connection breaks or falls silent, or ctx ends.
func (c *connection) run(ctx context.Context, onMessage func(control.Message), onPacket func([]byte)) {
	ctx, cancel := context.WithCancel(ctx)
	var writer sync.WaitGroup
	defer writer.Wait()
	defer cancel()
	defer c.ws.CloseNow()
	writer.Go(func() { defer cancel(); c.write(ctx) })

	silence := time.AfterFunc(control.Patience, cancel)
	defer silence.Stop()
	for {
		kind, data, err := c.ws.Read(ctx)
		if err != nil {
			return
		}
		silence.Reset(control.Patience)
		if kind == websocket.MessageBinary {
			onPacket(data)
		} else if m, err := control.Decode(data); m.Type == control.Ping {
			c.tell(control.Message{Type: control.Pong})
		} else if err == nil {
			onMessage(m)
		}
	}
}

func (c *connection) write(ctx context.Context) {
	for {
		select {
		case f := <-c.frames:
			if c.ws.Write(ctx, f.kind, f.data) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}
