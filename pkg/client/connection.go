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

	"github.com/tickyard/tickyard/internal/protocol/control"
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
	var answer control.SignedIn
	body, _ := json.Marshal(control.SignIn{Name: name}) // a string always encodes
	if err := g.fetch(ctx, http.MethodPost, g.url.JoinPath("v1/guests"), body, &answer); err != nil {
		return "", fmt.Errorf("signing in: %w", err)
	}
	return answer.Token, nil
}

// fetch makes one HTTP request, and reads its JSON into answer.
func (g gateway) fetch(ctx context.Context, method string, u *url.URL, body []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // they are too rare to keep a connection for
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var problem control.Problem
	switch decoder := json.NewDecoder(io.LimitReader(response.Body, maxFrame)); {
	case response.StatusCode == http.StatusOK && decoder.Decode(answer) == nil:
		return nil
	case decoder.Decode(&problem) == nil && problem.Code != "":
		return asError(problem)
	}
	return fmt.Errorf("%s answered %s, and does not look like a gateway", g.url.Redacted(), response.Status)
}

// A connection is one WebSocket that has been welcomed. A nil one discards
// what it is given.
type connection struct {
	ws      *websocket.Conn
	welcome control.Message
	frames  chan frame
}

type frame struct {
	kind websocket.MessageType
	data []byte
}

func (g gateway) connect(ctx context.Context, o Options) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if o.FreshToken != nil {
		var err error
		if o.Token, err = o.FreshToken(ctx); err != nil {
			return nil, fmt.Errorf("getting a token: %w", err)
		}
	}
	ws, response, err := websocket.Dial(ctx, g.url.JoinPath("v1/connect").String(), nil) //nolint:bodyclose // the library owns the body
	if err != nil {
		var problem control.Problem
		if response != nil && response.Body != nil && json.NewDecoder(response.Body).Decode(&problem) == nil && problem.Code != "" {
			err = asError(problem)
		}
		return nil, fmt.Errorf("connecting: %w", err)
	}
	ws.SetReadLimit(maxFrame)
	welcome, err := greet(ctx, ws, o)
	if err != nil {
		_ = ws.CloseNow()
		return nil, err
	}
	return &connection{ws, welcome, make(chan frame, maxBacklog)}, nil
}

func greet(ctx context.Context, ws *websocket.Conn, o Options) (control.Message, error) {
	hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: o.Token}
	if !o.NoWebRTC {
		hello.Capabilities = []string{control.CapabilityWebRTC}
	}
	_ = ws.Write(ctx, websocket.MessageText, hello.Encode()) // the read fails too
	_, text, err := ws.Read(ctx)
	if err != nil {
		return control.Message{}, fmt.Errorf("connecting: %w", err)
	}
	switch m, _ := control.Decode(text); {
	case m.Type == control.Failed:
		return control.Message{}, asError(m.Problem)
	case m.Type != control.Welcome || m.Player == nil:
		return control.Message{}, fmt.Errorf("connecting: the gateway said %.80q in place of a welcome", text)
	default:
		return m, nil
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
