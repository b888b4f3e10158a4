package virtual

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// dialTimeout bounds a dial whose context does not.
const dialTimeout = 30 * time.Second

// A Network gives processes addresses, at which they answer calls and take links.
type Network struct {
	// PingEvery is how often each end of a link asks whether the other is still there. At
	// first it is that of a [podlink.Conn].
	PingEvery time.Duration

	listeners map[string]listener
	nobody    listener // It stands for every address that no process has had.
}

type listener struct {
	process *Process
	server  podlink.Server
}

// NewNetwork returns a network on which nobody listens yet.
func (w *World) NewNetwork() *Network {
	nobody := w.NewProcess("nobody")
	nobody.Kill()
	return &Network{PingEvery: pingEvery, listeners: map[string]listener{}, nobody: listener{process: nobody}}
}

// Listen has a process serve an address until it dies, or another takes the address.
func (n *Network) Listen(p *Process, address string, s podlink.Server) {
	n.listeners[address] = listener{p, s}
}

// From returns the network as one process uses it.
func (n *Network) From(p *Process) podlink.Network { return dialer{n, p} }

func (n *Network) lookUp(address string) listener {
	if l, ok := n.listeners[address]; ok {
		return l
	}
	return n.nobody
}

type dialer struct {
	network *Network
	process *Process
}

func (d dialer) Call(ctx context.Context, address, name string, request []byte, timeout time.Duration) error {
	l := d.network.lookUp(address)
	refusal, err := Ask(ctx, d.process, l.process, timeout, func(ctx context.Context) error {
		return l.server.Answer(ctx, name, request)
	})
	if refusal != nil {
		err = podlink.Refusal(refusal.Error())
	}
	d.process.world.Tracef("%v called %s on %v: %v", d.process, name, l.process, err)
	return err
}

func (d dialer) Connect(ctx context.Context, address string, r podlink.Receiver) (podlink.Link, error) {
	l := d.network.lookUp(address)
	near, far := newLink(d.process, l.process, d.network.PingEvery)
	_, err := Ask(ctx, d.process, l.process, dialTimeout, func(context.Context) struct{} {
		far.start(l.server.Accept(far))
		return struct{}{}
	})
	if err != nil {
		near.end(err)
		return nil, err
	}
	near.start(r)
	return near, nil
}
