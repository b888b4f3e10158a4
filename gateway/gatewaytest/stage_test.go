package gatewaytest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

const (
	roomID   = "room"
	playerID = "ada"
)

// A stage is one real gateway in a virtual world, among scripted pods and clients.
type stage struct {
	t       *testing.T
	world   *virtual.World
	redis   *virtual.Redis
	bus     *virtual.Bus
	network *virtual.Network
	store   *store.Store // It meets no delay and no fault.
	keys    *token.Keys

	gateway *Gateway
	process *virtual.Process // the gateway's
	exited  bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStage(t *testing.T) *stage {
	w := virtual.New(1)
	t.Cleanup(w.Close)
	s := &stage{
		t: t, world: w, redis: w.NewRedis(), bus: w.NewBus(), network: w.NewNetwork(), process: w.NewProcess("gateway"),
		keys: must(token.NewKeys(strings.Repeat("s", token.MinSecret))),
	}
	s.store = store.New(s.redis.Direct())
	s.gateway = Start(Config{
		Scheduler: s.process, Store: store.New(s.redis.Client(s.process)), Network: s.network.From(s.process),
		Hints: s.bus.From(s.process), Keys: s.keys, Log: s.process.Logger(), Exited: func() { s.exited = true },
	})
	s.network.Listen(s.process, "gateway", s.gateway)
	return s
}

func (s *stage) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// await lets time pass until something has happened.
func (s *stage) await(what string, limit time.Duration, happened func() bool) {
	s.t.Helper()
	if !s.world.RunUntil(limit, happened) {
		s.t.Fatalf("waited %v for %s", limit, what)
	}
}

// startRoom records an arena as running on a pod.
func (s *stage) startRoom(p *pod) {
	arena := queue.Queue{Name: "arena", Teams: 2, TeamSize: 1, MaxPlayers: 2, Backfill: true}
	match := cluster.Match{ID: roomID, Room: roomID, Queue: arena}
	site := must(s.store.Rooms.Place(s.t.Context(), cluster.Placement{Match: match, Pod: p.record}))[0]
	must(s.store.Rooms.Start(s.t.Context(), roomID, site.Owner))
}

// seatPlayer gives the player a seat in the running room, as a matchmaker would.
func (s *stage) seatPlayer() cluster.MatchSeat {
	ctx := s.t.Context()
	member := cluster.Member{Player: control.Player{ID: playerID, Name: "Ada"}}
	ticket := cluster.Ticket{ID: cluster.Terms{Size: 1}.NewID(), Queue: "arena", Members: []cluster.Member{member}}
	must(s.store.Queues.Enqueue(ctx, ticket, cluster.Asker{ID: "elsewhere", New: true}))
	seat := cluster.MatchSeat{Seat: 1, Ticket: ticket.ID, Member: member}
	late := cluster.Match{Room: roomID, Late: true, Seats: []cluster.MatchSeat{seat}}
	must(s.store.Rooms.SetAside(ctx, late))
	s.check(s.store.Players.Seat(ctx, late))
	return seat
}

// play starts the room on a pod, and returns a client that has joined it.
func (s *stage) play(p *pod) *player {
	s.t.Helper()
	s.startRoom(p)
	s.seatPlayer()
	c := s.connect()
	c.join = control.Message{Type: control.Join, Token: c.expect(control.Welcome).Assignment.Token, Session: "session"}
	c.send(c.join)
	c.expect(control.Joined)
	return c
}

// nameHeirs stands for a matchmaker. It names an heir for the room once its pod's lease is over.
func (s *stage) nameHeirs(heir *pod) {
	process := s.world.NewProcess("matchmaker")
	sweep := func() {
		ctx := context.Background()
		room := must(s.store.Rooms.Get(ctx, roomID))
		if !s.hasLease(room.Pod) {
			must(s.store.Rooms.NameHeir(ctx, room, heir.record.ID))
		}
	}
	must(s.bus.From(process).OnHint(bus.PodResigned, sweep))
	process.Go(func() {
		for process.Sleep(context.Background(), 250*time.Millisecond) {
			sweep()
		}
	})
}

func (s *stage) hasLease(id string) bool {
	pods := must(s.store.Fleet.Pods(context.Background()))
	return slices.ContainsFunc(pods, func(p cluster.Pod) bool { return p.ID == id && p.Live() })
}

// A pod takes every join, answers every offer, echoes packets, and records what it is sent.
type pod struct {
	podlink.Handlers
	process *virtual.Process
	record  cluster.Pod

	link     podlink.Link // the latest
	stream   podlink.Stream
	messages []control.Message
	closes   []string // the payload of each
}

func (s *stage) newPod(id string) *pod {
	p := &pod{
		Handlers: podlink.Handlers{}, process: s.world.NewProcess(id),
		record: cluster.Pod{ID: id, Instance: id + "1", Address: id, MaxSeats: 10, OffersOnStream: true},
	}
	podlink.Alive.Handle(p.Handlers, func(context.Context, string) error { return nil })
	podlink.Inherit.Handle(p.Handlers, func(ctx context.Context, id string) error {
		room := must(s.store.Rooms.Get(ctx, id))
		if room.Pod != p.record.ID && !must(s.store.Rooms.Transfer(ctx, room.Next(p.record), room.Owner)) {
			return errors.New("the room has gone elsewhere")
		}
		return nil
	})
	s.network.Listen(p.process, id, p)
	must(s.store.Fleet.Heartbeat(s.t.Context(), p.record))
	p.process.Go(func() {
		for p.process.Sleep(context.Background(), time.Second) {
			must(s.store.Fleet.Heartbeat(context.Background(), p.record))
		}
	})
	return p
}

func (p *pod) Accept(link podlink.Link) podlink.Receiver {
	p.link = link
	return p
}

func (p *pod) Closed(error) {}

func (p *pod) Receive(f podlink.Frame) {
	p.stream = f.Stream
	switch f.Kind {
	case podlink.Packet:
		p.link.Send(f)
	case podlink.Close:
		p.closes = append(p.closes, string(f.Payload))
	case podlink.Message:
		p.answer(must(control.Decode(f.Payload)))
	}
}

func (p *pod) answer(m control.Message) {
	p.messages = append(p.messages, m)
	switch {
	case m.Type == control.Join:
		p.say(control.Message{Type: control.Joined, Room: m.Room, Host: p.record.Instance, Token: m.Token})
	case m.Type == control.Offer && m.SDP == "":
		p.say(control.Message{Type: control.Failed, About: control.Offer, ID: m.ID, Problem: control.Problem{Code: control.BadRequest}})
	case m.Type == control.Offer:
		p.say(control.Message{Type: control.Answer, ID: m.ID, SDP: "answer to " + m.SDP})
	}
}

func (p *pod) say(m control.Message) {
	p.link.Send(podlink.Frame{Kind: podlink.Message, Stream: p.stream, Payload: m.Encode()})
}

// A player speaks the protocol by hand.
type player struct {
	stage *stage
	link  podlink.Link
	join  control.Message

	unread  []control.Message
	packets []string
	closed  bool
}

func (s *stage) connect() *player {
	c := &player{stage: s}
	c.link = must(s.network.From(s.world.NewProcess(playerID)).Connect(s.t.Context(), "gateway", c))
	c.send(control.Message{Type: control.Hello, Protocol: control.Protocol, Token: s.keys.SignPlayer(control.Player{ID: playerID})})
	return c
}

func (c *player) send(m control.Message) {
	c.link.Send(podlink.Frame{Kind: podlink.Message, Payload: m.Encode()})
}

func (c *player) Closed(error) { c.closed = true }

func (c *player) Receive(f podlink.Frame) {
	if f.Kind == podlink.Packet {
		c.packets = append(c.packets, string(f.Payload))
		return
	}
	c.unread = append(c.unread, must(control.Decode(f.Payload)))
}

// expect returns the next message, which must be of a type and come within a second.
func (c *player) expect(want control.Type) control.Message {
	c.stage.t.Helper()
	return c.expectWithin(time.Second, want)
}

func (c *player) expectWithin(limit time.Duration, want control.Type) control.Message {
	c.stage.t.Helper()
	c.stage.await("the message "+string(want), limit, func() bool { return len(c.unread) > 0 })
	m := c.unread[0]
	c.unread = c.unread[1:]
	if m.Type != want {
		c.stage.t.Fatalf("got %s, want a message of type %s", m.Encode(), want)
	}
	return m
}
