package simulation

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A clientKind has the ways in which two released clients differ. Neither can run in virtual
// time, so this file and seat_test.go follow them. They must go on following the release
// even when today's clients change, because programs built against it keep playing.
type clientKind struct {
	name string
	// welcomeWithin bounds a dial with its hello.
	welcomeWithin time.Duration
	// A backoff starts at firstBackoff, and doubles up to longestBackoff.
	firstBackoff, longestBackoff time.Duration
	// answerWithin, unless it is 0, is how soon an unanswered request is sent again.
	answerWithin time.Duration
	// doubtSocketAfter, unless it is 0, is how long a socket may be mute in a match.
	doubtSocketAfter time.Duration
	// channelPatience is how long a data channel may go unused before another is offered.
	channelPatience time.Duration
	// resumesOnWelcome is set if it takes the seat that a welcome names.
	resumesOnWelcome bool
}

var (
	goClient = &clientKind{
		name: "Go", welcomeWithin: 20 * time.Second, firstBackoff: 200 * time.Millisecond, longestBackoff: 5 * time.Second,
		channelPatience: 15 * time.Second,
	}
	browser = &clientKind{
		name: "browser", welcomeWithin: 10 * time.Second, firstBackoff: 500 * time.Millisecond, longestBackoff: 5 * time.Second,
		answerWithin: 5 * time.Second, doubtSocketAfter: 3 * time.Second, channelPatience: 5 * time.Second, resumesOnWelcome: true,
	}
)

// A retry holds at most one pending attempt, and waits longer after each that fails.
type retry struct {
	client  *client
	ceiling time.Duration
	stop    func()
}

func (r *retry) after(wait time.Duration, attempt func()) {
	r.cancel()
	r.stop = r.client.AfterFunc(wait, attempt)
}

func (r *retry) backOff(attempt func()) {
	kind := r.client.kind
	r.ceiling = min(max(2*r.ceiling, kind.firstBackoff), kind.longestBackoff)
	r.after(r.client.cluster.Between(r.ceiling/2, r.ceiling), attempt)
}

// unlessAnswered repeats a request in a while, if the client is of a kind that does.
func (r *retry) unlessAnswered(attempt func()) {
	r.cancel()
	if wait := r.client.kind.answerWithin; wait != 0 {
		r.after(wait, attempt)
	}
}

func (r *retry) cancel() {
	if r.stop != nil {
		r.stop()
	}
}

func (r *retry) reset() {
	r.cancel()
	r.ceiling = 0
}

// A client is one run of a player's program, or one load of their page. It keeps a
// WebSocket to a gateway, and has at most one of a ticket and a seat.
type client struct {
	*virtual.Process
	cluster *testCluster
	player  *player
	kind    *clientKind

	socket  *socket // It is nil between attempts.
	redials retry

	queue    string // what the player is waiting for, or ""
	requeues retry
	seat     *seat // or nil

	// A welcome can still name a seat for a moment after its room has let it go.
	finishedRoom string
	finishedAt   time.Duration
}

// A socket is one attempt at a WebSocket. It implements [podlink.Receiver].
type socket struct {
	client   *client
	gateway  *gateway
	link     podlink.Link // It is nil until the dial has finished.
	welcomed bool
	heardAt  time.Duration
}

func newClient(p *player) *client {
	c := &client{Process: p.cluster.newProcess(p.id), cluster: p.cluster, player: p, kind: p.kind}
	c.redials.client, c.requeues.client = c, c
	c.Go(c.dial)
	return c
}

func (c *client) dial() {
	gateway := c.cluster.pickGateway()
	if gateway == nil {
		c.redial()
		return
	}
	s := &socket{client: c, gateway: gateway}
	c.socket = s
	c.redials.after(c.kind.welcomeWithin, c.redial)
	c.setLatencyTo(gateway.Process)
	link, err := c.cluster.webSockets.From(c.Process).Connect(context.Background(), gateway.address, s)
	switch {
	case err != nil:
		s.Closed(err)
	case c.socket != s:
		link.Close()
	default:
		s.link = link
		hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: c.player.token}
		if c.player.webRTC {
			hello.Capabilities = []string{control.CapabilityWebRTC}
		}
		link.Send(podlink.Frame{Kind: podlink.Message, Payload: hello.Encode()})
	}
}

func (c *client) setLatencyTo(server *virtual.Process) {
	c.cluster.Path(c.Process, server).Delay = c.player.latency
	c.cluster.Path(server, c.Process).Delay = c.player.latency
}

// redial hangs up, and connects again after a while.
func (c *client) redial() {
	if c.socket != nil && c.socket.link != nil {
		c.socket.link.Close()
	}
	c.socket = nil
	c.requeues.reset()
	if c.seat != nil {
		c.seat.detach()
	}
	c.redials.backOff(c.dial)
}

func (c *client) connected() bool { return c.socket != nil && c.socket.welcomed }

// send drops the message unless the client is connected. Each welcome says again what matters.
func (c *client) send(m control.Message) {
	if c.connected() {
		c.cluster.traceMessage(c.player, "sends", m)
		c.socket.link.Send(podlink.Frame{Kind: podlink.Message, Payload: m.Encode()})
	}
}

func (s *socket) Receive(f podlink.Frame) {
	c := s.client
	if c.socket != s {
		return
	}
	s.heardAt = c.cluster.Elapsed()
	if f.Kind == podlink.Packet {
		if c.seat != nil {
			c.seat.receiveRelayed(f.Payload)
		}
		return
	}
	m, err := control.Decode(f.Payload)
	if err != nil {
		c.cluster.violate("%s got a malformed message: %v", c.player.id, err)
		return
	}
	c.cluster.traceMessage(c.player, "hears", m)
	c.handle(m)
}

func (s *socket) Closed(cause error) {
	if c := s.client; c.socket == s {
		c.cluster.Tracef("%s lost the gateway: %v", c.player.id, cause)
		c.redial()
	}
}

func (c *client) handle(m control.Message) {
	switch {
	case m.Type == control.Ping:
		c.send(control.Message{Type: control.Pong})
	case m.Type == control.Welcome:
		c.welcomed(m)
	case m.Type == control.Failed && m.About == control.Hello:
		c.refused(m, c.redial)
	case c.seat != nil:
		c.seat.handle(m)
	case m.Type == control.Assigned:
		c.take(*m.Assignment)
	case m.Type == control.Queued:
		c.player.stay().requeued = true
		c.requeues.reset()
	case m.Type == control.Failed && m.About == control.Queue:
		c.refused(m, func() { c.requeues.backOff(c.ask) })
	}
}

// refused tries again, as a client does after a refusal that may be temporary. After any
// other the player sees an error, and has to start afresh.
func (c *client) refused(m control.Message, tryAgain func()) {
	if isTemporary(m.Code) {
		tryAgain()
		return
	}
	c.queue = ""
	c.requeues.reset()
	c.player.wasRefused(m)
}

func isTemporary(code control.Code) bool {
	return code == control.Unavailable || code == control.TooFast
}

func (c *client) welcomed(m control.Message) {
	c.socket.welcomed = true
	c.redials.reset()
	c.watchSocket()
	a := m.Assignment
	stale := a != nil && a.Room == c.finishedRoom && c.cluster.Elapsed()-c.finishedAt < c.kind.answerWithin
	switch {
	case c.seat != nil:
		c.seat.join()
	case a != nil && c.kind.resumesOnWelcome && !stale:
		c.take(*a)
	default:
		c.ask()
	}
}

// watchSocket replaces a socket on which not even the gateway's pings come.
func (c *client) watchSocket() {
	left := c.socket.heardAt + control.Patience - c.cluster.Elapsed()
	if left > 0 {
		c.redials.after(left, c.watchSocket)
	} else {
		c.redial()
	}
}

// play asks for a match, and goes on asking until there is a seat.
func (c *client) play(queue string) {
	if c.seat == nil {
		c.queue = queue
		c.ask()
	}
}

func (c *client) ask() {
	if c.queue != "" {
		c.send(control.Message{Type: control.Queue, Queue: c.queue})
		c.requeues.unlessAnswered(c.ask)
	}
}

func (c *client) take(a control.Assignment) {
	c.queue = ""
	c.requeues.reset()
	c.seat = newSeat(c, a, c.player.wasAssigned(a))
}

// release ends the client's seat. last is the cluster's word, or empty if it gave up waiting.
func (c *client) release(last control.Message) {
	s := c.seat
	c.seat, c.finishedRoom, c.finishedAt = nil, s.stay.room, c.cluster.Elapsed()
	s.close()
	c.player.lostSeat(s.stay, last)
}
