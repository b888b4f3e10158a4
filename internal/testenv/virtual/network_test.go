package virtual

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A recorder is a server and a receiver that notes what reaches it.
type recorder struct {
	calls    int
	payloads string
	closed   error
}

func (r *recorder) Answer(_ context.Context, name string, _ []byte) error {
	r.calls++
	if name == "refuse" {
		return errors.New("no")
	}
	return nil
}

func (r *recorder) Accept(podlink.Link) podlink.Receiver { return r }
func (r *recorder) Receive(f podlink.Frame)              { r.payloads += string(f.Payload) }
func (r *recorder) Closed(cause error)                   { r.closed = cause }

type pair struct {
	*World
	gateway, pod     *Process
	network          podlink.Network
	atGateway, atPod recorder
}

func newPair(t *testing.T) *pair {
	w := newWorld(t)
	p := &pair{World: w, gateway: w.NewProcess("gateway"), pod: w.NewProcess("pod")}
	network := w.NewNetwork()
	network.Listen(p.pod, "pod:1", &p.atPod)
	p.network = network.From(p.gateway)
	return p
}

func (p *pair) connect(t *testing.T) podlink.Link {
	link, err := p.network.Connect(t.Context(), "pod:1", &p.atGateway)
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestACallShowsWhatBecameOfItsPod(t *testing.T) {
	timedOut := func(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
	for name, c := range map[string]struct {
		fault func(*pair)
		want  func(error) bool
		calls int
	}{
		"healthy":    {func(*pair) {}, func(err error) bool { return err == nil }, 1},
		"refuse":     {func(*pair) {}, func(err error) bool { return errors.Is(err, podlink.Refusal("no")) }, 1},
		"dead":       {func(p *pair) { p.pod.Kill() }, podlink.NobodyListens, 0},
		"frozen":     {func(p *pair) { p.pod.Freeze() }, timedOut, 0},
		"cut off":    {func(p *pair) { p.Partition(p.pod, p.gateway) }, timedOut, 0},
		"reply lost": {func(p *pair) { p.Path(p.pod, p.gateway).Loss = 1 }, timedOut, 1},
		"lands late": {func(p *pair) { p.Path(p.gateway, p.pod).Delay = 5 * time.Second }, timedOut, 1},
	} {
		p := newPair(t)
		c.fault(p)
		err := p.network.Call(t.Context(), "pod:1", name, nil, time.Second)
		p.Run(time.Minute)
		if !c.want(err) {
			t.Errorf("%s: the call gave the wrong error: %v", name, err)
		}
		if p.atPod.calls != c.calls {
			t.Errorf("%s: the pod answered %d calls, want %d", name, p.atPod.calls, c.calls)
		}
	}
}

func TestALinkKeepsItsOrderThroughJitterAndAShortPartition(t *testing.T) {
	p := newPair(t)
	link := p.connect(t)
	p.Path(p.gateway, p.pod).Jitter = 100 * time.Millisecond
	const want = "abcdefghij"
	for i := range want {
		link.Send(podlink.Frame{Kind: podlink.Message, Payload: []byte(want[i : i+1])})
		p.Run(time.Millisecond)
	}
	heal := p.Partition(p.gateway, p.pod)
	p.Run(4 * time.Second)
	if !link.Stalled() {
		t.Error("the link has not stalled after 4s of a partition")
	}
	heal()
	link.Close()
	p.Run(time.Second)
	if p.atPod.payloads != want || p.atPod.closed == nil {
		t.Errorf("the pod got %q and was closed by %v, want %q and the link's end", p.atPod.payloads, p.atPod.closed, want)
	}
}

func TestALinkEndsAtOnceWithADeadPodAndLaterWithAFrozenOne(t *testing.T) {
	for name, c := range map[string]struct {
		fault       func(*Process)
		least, most time.Duration
	}{
		"dead":   {(*Process).Kill, 0, maxLatency},
		"frozen": {(*Process).Freeze, pongTimeout, pongTimeout + pingEvery},
	} {
		p := newPair(t)
		p.connect(t)
		p.Run(time.Minute + time.Second)
		began := p.Elapsed()
		c.fault(p.pod)
		p.RunUntil(time.Minute, func() bool { return p.atGateway.closed != nil })
		if took := p.Elapsed() - began; took < c.least || took > c.most {
			t.Errorf("%s: the link ended after %v, want from %v to %v", name, took, c.least, c.most)
		}
	}
}

func TestAHintReachesItsSubscribersUnlessTheBusIsDown(t *testing.T) {
	w := newWorld(t)
	b := w.NewBus()
	sender, hints := b.From(w.NewProcess("sender")), 0
	stop, _ := b.From(w.NewProcess("subscriber")).OnHint(bus.NewTickets, func() { hints++ })
	hint := func(topic bus.Topic) {
		sender.Hint(topic)
		w.Run(time.Second)
	}
	hint(bus.NewTickets)
	hint(bus.Notices)
	b.Down = true
	hint(bus.NewTickets)
	b.Down = false
	stop()
	hint(bus.NewTickets)
	if hints != 1 {
		t.Errorf("got %d hints, want only the first", hints)
	}
}
