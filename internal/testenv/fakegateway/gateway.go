// Package fakegateway is a gateway and a room that a test controls. They use no socket,
// so the Go client can be tested against them in the virtual time of testing/synctest.
package fakegateway

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// URL is the address that clients should dial.
const URL = "http://gateway.test"

// A Conn is the gateway's end of one WebSocket.
type Conn struct {
	Region string // It is empty if there are no regions.
	ws     *websocket.Conn
}

// Send sends a control message. It does nothing once the connection is closed.
func (c *Conn) Send(m control.Message) { c.SendText(m.Encode()) }

// SendText sends a text frame as it is.
func (c *Conn) SendText(text []byte) {
	_ = c.ws.Write(context.Background(), websocket.MessageText, text)
}

// SendPacket sends a game packet.
func (c *Conn) SendPacket(packet []byte) {
	_ = c.ws.Write(context.Background(), websocket.MessageBinary, packet)
}

// Close breaks the connection.
func (c *Conn) Close() { _ = c.ws.CloseNow() }

// Serve passes on the client's frames until the connection closes.
func (c *Conn) Serve(onText, onPacket func([]byte)) {
	for {
		kind, data, err := c.ws.Read(context.Background())
		switch {
		case err != nil:
			return
		case kind == websocket.MessageText:
			onText(data)
		default:
			onPacket(data)
		}
	}
}

// GuestToken is what every guest is signed in with.
const GuestToken = "token1"

// Config says how the gateway answers.
type Config struct {
	// Serve is called on a goroutine of its own for each WebSocket.
	Serve func(*Conn)
	// SignIn, unless it is nil, is told of each guest and may refuse them.
	SignIn func(name string) *control.Problem
}

// Start runs a gateway at [URL]. It replaces [http.DefaultTransport] until the test ends, so
// the test cannot be parallel.
func Start(tb testing.TB, config Config) *Regions {
	regions := &Regions{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/regions", regions.serveList)
	routes.HandleFunc("GET /v1/latency", regions.serveProbe)
	routes.HandleFunc("POST /v1/guests", func(w http.ResponseWriter, r *http.Request) {
		var request control.SignIn
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			tb.Errorf("a sign-in is not JSON: %v", err)
		}
		var answer any = control.SignedIn{Token: GuestToken}
		if config.SignIn != nil {
			if refusal := config.SignIn(request.Name); refusal != nil {
				w.WriteHeader(http.StatusBadRequest)
				answer = refusal
			}
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
	routes.HandleFunc("GET /v1/connect", func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer ws.CloseNow()
		config.Serve(&Conn{regions.of(r).Name, ws})
	})
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: regions.guard(routes, tb.Context().Done())}
	go func() { _ = server.Serve(listener) }()

	original := http.DefaultTransport
	http.DefaultTransport = &http.Transport{DialContext: listener.dial}
	tb.Cleanup(func() {
		http.DefaultTransport = original
		_ = server.Close()
	})
	return regions
}

// A pipeListener accepts connections that exist only in memory.
type pipeListener struct {
	conns     chan net.Conn
	closed    chan struct{}
	closeOnce sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
