// Package gatewaytest starts a gateway's real sessions on a given scheduler, for tests and
// for the cluster's simulation. Only HTTP and the WebSocket are left out.
package gatewaytest

import (
	"context"
	"errors"
	"log/slog"

	"github.com/tickyard/tickyard/gateway/internal/hub"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// Config is what a gateway runs on.
type Config struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Network   podlink.Network
	Hints     bus.Hints
	Keys      *token.Keys
	Log       *slog.Logger
	Studio    hooks.Studio
	Region    string // or empty

	// Signal, if set, takes offers to the pods that lack OffersOnStream, as NATS does.
	Signal func(ctx context.Context, pod string, offer bus.SignalRequest) (bus.SignalReply, error)
	// Dropped, if set, is told of each thing that the gateway refuses or discards.
	Dropped func(reason string)
	// Exited, if set, is called when the gateway has finished stopping.
	Exited func()
}

// A Gateway is a [podlink.Server] whose links stand for its players' WebSockets. A frame of
// kind [podlink.Message] is a text frame, one of kind [podlink.Packet] is a binary frame, and
// a frame's stream is not used. A client first sends a hello, with a guest's token.
type Gateway struct {
	config Config
	hub    *hub.Hub
}

// Start starts a gateway. It does not wait.
func Start(c Config) *Gateway {
	if c.Signal == nil {
		c.Signal = func(context.Context, string, bus.SignalRequest) (bus.SignalReply, error) {
			return bus.SignalReply{}, errors.New("this gateway cannot send offers through NATS")
		}
	}
	if c.Dropped == nil {
		c.Dropped = func(string) {}
	}
	h := hub.New(hub.Config{
		Scheduler: c.Scheduler, Store: c.Store, Network: c.Network, Hints: c.Hints, Signal: c.Signal,
		Keys: c.Keys, Log: c.Log, Drop: c.Dropped, Studio: c.Studio, Region: c.Region,
	})
	c.Scheduler.Go(h.Start)
	return &Gateway{config: c, hub: h}
}

// Stop has the gateway stop, as SIGTERM does. It does not wait.
func (g *Gateway) Stop() {
	g.config.Scheduler.Go(func() {
		g.hub.Stop()
		if g.config.Exited != nil {
			g.config.Exited()
		}
	})
}

// Answer refuses every call, since a gateway takes none.
func (*Gateway) Answer(context.Context, string, []byte) error {
	return errors.New("this is a gateway, not a pod")
}

// Accept takes a client's connection. The gateway sends on link and closes it, and the caller
// passes the client's frames and its hang-up to the receiver. None of those calls waits.
func (g *Gateway) Accept(link podlink.Link) podlink.Receiver {
	return &connection{hub: g.hub, client: client{link}}
}

// A connection takes a client's frames.
type connection struct {
	hub     *hub.Hub
	client  client
	session *hub.Session // nil until the hello has been accepted
	refused bool
}

func (c *connection) Receive(f podlink.Frame) {
	var err error
	switch {
	case c.refused:
	case c.session == nil:
		c.hello(f.Payload)
	case f.Kind == podlink.Packet:
		err = c.session.ReceivePacket(f.Payload)
	default:
		err = c.session.ReceiveMessage(f.Payload)
	}
	if err != nil {
		c.refused = true
		c.session.HangUp()
	}
}

func (c *connection) hello(frame []byte) {
	identity, problem := c.hub.Hello(context.Background(), frame)
	if problem != nil {
		c.refused = true
		c.client.SendMessage(session.Refusal(control.Message{Type: control.Hello}, problem))
		c.client.Close()
		return
	}
	c.session = c.hub.Open(identity, c.client, nil)
}

func (c *connection) Closed(error) {
	if c.session != nil {
		c.session.HangUp()
	}
}

// A client is a [hub.Client] on a link.
type client struct{ podlink.Link }

func (c client) SendMessage(m control.Message) {
	c.Send(podlink.Frame{Kind: podlink.Message, Payload: m.Encode()})
}

func (c client) SendPacket(packet []byte) {
	c.Send(podlink.Frame{Kind: podlink.Packet, Payload: packet})
}
