package virtual

import "github.com/tickyard/tickyard/internal/cluster/bus"

// A Bus stands for NATS. A hint crosses the paths to and from the bus's process, and is
// lost if either is cut.
type Bus struct {
	*Process
	// Down makes every hint and event vanish.
	Down bool
	// OnEvent, if set, is called with each event that reaches the bus.
	OnEvent func(bus.Event)

	subscriptions map[bus.Topic][]*subscription
}

type subscription struct {
	process *Process
	hinted  func()
	stopped bool
}

// NewBus returns a bus that is up.
func (w *World) NewBus() *Bus {
	return &Bus{Process: w.NewProcess("nats"), subscriptions: map[bus.Topic][]*subscription{}}
}

// From returns the bus as one process uses it.
func (b *Bus) From(p *Process) bus.Hints { return busClient{b, p} }

// Reaches reports whether a message could pass between a process and the bus just now.
func (b *Bus) Reaches(p *Process) bool { return !b.Down && !b.world.Path(p, b.Process).Cut }

func (b *Bus) send(from, to *Process, arrive func()) {
	path := b.world.Path(from, to)
	if !b.Down && !from.dead && !path.Cut && !b.world.Chance(path.Loss) {
		b.world.after(b.world.latency(path), to, arrive).isTask = true
	}
}

type busClient struct {
	bus     *Bus
	process *Process
}

func (c busClient) Hint(topic bus.Topic) {
	b := c.bus
	b.send(c.process, b.Process, func() {
		for _, s := range b.subscriptions[topic] {
			b.send(b.Process, s.process, func() {
				if !s.stopped {
					s.hinted()
				}
			})
		}
	})
}

func (c busClient) OnHint(topic bus.Topic, hinted func()) (stop func(), err error) {
	s := &subscription{process: c.process, hinted: hinted}
	subscriptions := c.bus.subscriptions
	subscriptions[topic] = append(subscriptions[topic], s)
	return func() {
		s.stopped = true
		subscriptions[topic] = without(subscriptions[topic], s)
	}, nil
}

func (c busClient) Announce(e bus.Event) {
	if c.bus.OnEvent != nil {
		c.bus.send(c.process, c.bus.Process, func() { c.bus.OnEvent(e) })
	}
}
