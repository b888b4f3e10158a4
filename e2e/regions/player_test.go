package regions

import (
	"context"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A player speaks the protocol as the clients do. One with no latencies is a client of the first
// release, which goes nowhere by itself.
type player struct {
	stage     *stage
	process   *virtual.Process
	id        string
	latencies control.Latencies
	// travelTime is how long it takes them to connect to another region.
	travelTime time.Duration

	region   string
	link     podlink.Link
	welcomed bool
	pending  control.Message // the request that is repeated after each welcome, or zero

	party    *control.Party
	parties  []*control.Party // all that they have been told
	heard    []string         // in the party's chat
	queued   control.Message  // the latest
	seat     *control.Assignment
	refusal  control.Message
	moves    []string // each region that they were sent to, and why
	transfer string   // the latest
}

// connect returns a player who has been welcomed in a region.
func (s *stage) connect(id, region string, latencies control.Latencies) *player {
	s.t.Helper()
	p := &player{stage: s, process: s.NewProcess(id), id: id, latencies: latencies}
	p.goTo(region, "")
	s.await(id+"'s welcome", time.Second, func() bool { return p.welcomed })
	return p
}

func (p *player) goTo(region, transfer string) {
	if p.link != nil {
		p.link.Close()
	}
	p.region, p.link, p.welcomed = region, nil, false
	p.process.AfterFunc(p.travelTime, func() {
		c := &connection{player: p}
		c.link = must(p.stage.network.From(p.process).Connect(context.Background(), region, c))
		p.link = c.link
		token := p.stage.keys.SignPlayer(control.Player{ID: p.id, Name: p.id})
		p.send(control.Message{Type: control.Hello, Protocol: control.Protocol, Token: token, Transfer: transfer})
	})
}

func (p *player) send(m control.Message) {
	p.link.Send(podlink.Frame{Kind: podlink.Message, Payload: m.Encode()})
}

func (p *player) ask(request control.Message) *player {
	request.LatencyMS = p.latencies
	p.pending, p.refusal = request, control.Message{}
	p.send(request)
	return p
}

func (p *player) queue(name string) *player {
	return p.ask(control.Message{Type: control.Queue, Queue: name})
}

// call makes a request, and waits until it has been granted or refused.
func (p *player) call(request control.Message) {
	p.stage.t.Helper()
	p.ask(request)
	p.awaitAnswer(3 * time.Second)
}

func (p *player) awaitAnswer(limit time.Duration) {
	p.stage.t.Helper()
	p.stage.await("the answer to "+p.id, limit, func() bool { return p.pending.Type == "" })
}

func (p *player) expectMoves(want ...string) {
	p.stage.t.Helper()
	expect.Equal(p.stage.t, p.id+"'s moves", strings.Join(p.moves, ", "), strings.Join(want, ", "))
}

func (p *player) expectRefusal(code control.Code, words string) {
	p.stage.t.Helper()
	p.awaitAnswer(5 * time.Second)
	if p.refusal.Code != code || !strings.Contains(p.refusal.Message, words) {
		p.stage.t.Errorf("%s: got %s, want a refusal %s that says %q", p.id, p.refusal.Encode(), code, words)
	}
}

type connection struct {
	*player
	link podlink.Link
}

func (*connection) Closed(error) {}

func (c *connection) Receive(f podlink.Frame) {
	if c.link == c.player.link {
		c.handle(must(control.Decode(f.Payload)))
	}
}

func (p *player) handle(m control.Message) {
	switch m.Type {
	case control.Ping:
		p.send(control.Message{Type: control.Pong})
	case control.Welcome:
		p.welcomed = true
		p.setParty(m.Party)
		if m.Assignment != nil {
			p.seat = m.Assignment
		}
		if p.pending.Type != "" {
			p.send(p.pending)
		}
	case control.InParty:
		p.setParty(m.Party)
		if p.pending.Type != control.Queue {
			p.pending = control.Message{}
		}
	case control.SaidToParty:
		p.heard = append(p.heard, m.Player.Name+": "+m.Text)
		if m.ID != 0 {
			p.pending = control.Message{}
		}
	case control.Queued:
		p.queued = m
	case control.Assigned:
		p.seat, p.pending = m.Assignment, control.Message{}
	case control.Redirect:
		p.moves = append(p.moves, m.Region+" "+string(m.Reason))
		p.transfer = m.Transfer
		p.goTo(m.Region, m.Transfer)
	case control.Failed:
		p.refused(m)
	}
}

func (p *player) setParty(party *control.Party) {
	p.party = party
	p.parties = append(p.parties, party)
}

func (p *player) refused(m control.Message) {
	if m.Code != control.WrongRegion || p.latencies == nil {
		p.refusal, p.pending = m, control.Message{}
		return
	}
	p.moves = append(p.moves, m.Region+" asked")
	p.pending.Redirected = true
	p.goTo(m.Region, "")
}
