package client

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/impair"
)

const (
	// After silentAfter without a snapshot, the client asks where its room is, every
	// quarter to half of that, or less often once it has been a while.
	silentAfter = netcode.Second
	giveUpAfter = 30 * netcode.Second
)

// A Match is a client's seat in a running match. It is safe for concurrent use.
type Match struct {
	client     *Client
	game       *sim.Game
	assignment control.Assignment
	options    PlayOptions
	session    string
	origin     time.Time
	playing    chan struct{} // closed at the first snapshot

	life context.Context // its cause says why the match is over
	end  context.CancelCauseFunc

	// The client's mutex guards the rest.
	predictor *prediction.Predictor // nil until the first join is answered
	attached  bool                  // the relay reaches the room
	rejoinAt  netcode.Time          // or 0
	rejoins   backoff
	leaving   bool
	hosts     []*host
	offers    int    // so far
	token     string // the seat's newest
	again     bool
	bot       *sim.Bot                           // or nil
	detours   [netcode.Direct + 1]*impair.Detour // by link; nil outside load tests
	roster    []control.Occupant
	result    *control.Result

	updatedAt, snapshotAt, joinedAt netcode.Time
}

// newMatch joins a seat. The caller holds the client's mutex.
func newMatch(c *Client, g *sim.Game, a control.Assignment, o PlayOptions) *Match {
	m := &Match{client: c, game: g, assignment: a, token: a.Token, options: o, session: rand.Text(), origin: time.Now(), playing: make(chan struct{})}
	m.life, m.end = context.WithCancelCause(c.life)
	if o.Bot {
		m.bot = g.NewBot(a.Seat, mathrand.Uint64())
	}
	m.join()
	if c.rig.Beat != nil {
		m.joinBeat()
	} else {
		c.running.Go(m.run)
	}
	return m
}

func (m *Match) now() netcode.Time { return m.clock(time.Now()) }

func (m *Match) clock(t time.Time) netcode.Time { return netcode.Time(t.Sub(m.origin).Microseconds()) }

func (m *Match) ready() bool { return m.predictor != nil && m.predictor.Ready() }

func (m *Match) join() {
	m.attached, m.rejoinAt, m.joinedAt = false, 0, m.now()+mathrand.N(silentAfter/4)
	m.client.conn.tell(control.Message{
		Type: control.Join, Token: m.token, Build: m.game.Build, Session: m.session,
		Resume: m.predictor != nil, Silent: m.now()-m.snapshotAt > silentAfter,
	})
}

func (m *Match) finish(cause error) {
	m.end(cause)
	if m.client.match == m {
		m.client.match = nil
	}
}

func (m *Match) handle(message control.Message) (callback func()) {
	if message.Room != "" && message.Room != m.assignment.Room {
		return nil
	}
	switch refused := message.Type == control.Failed; {
	case message.Type == control.Joined:
		m.joined(message)
	case message.Type == control.Moving:
		m.reach(message.Host, true)
	case message.Type == control.Moved:
		m.token = message.Token
		m.reach(message.Host, false)
	case message.Type == control.Closing && m.options.OnClosing != nil:
		return func() { m.options.OnClosing(time.Duration(message.InMS) * time.Millisecond) }
	case message.Type == control.Roster:
		m.roster = message.Roster
	case message.Type == control.Detached, refused && message.About == control.Join && passing(message.Code):
		m.attached, m.rejoinAt = false, m.now()+netcode.Time(m.rejoins.next().Microseconds())
	case message.Type == control.Ended && message.Result != nil:
		m.result, m.again = message.Result, message.Again
		m.finish(nil)
	case message.Type == control.Left, refused && message.About == control.Join:
		m.finish(asError(message.Problem))
	case message.Type == control.Answer, refused && message.About == control.Offer:
		m.answer(message)
	case message.Type == control.Said && message.From != nil && m.options.OnSaid != nil:
		return func() { m.options.OnSaid(asPlayer(*message.From), message.Text) }
	}
	return nil
}

func (m *Match) joined(message control.Message) {
	m.attached, m.roster, m.rejoins = true, message.Roster, backoff{}
	if m.leaving {
		m.client.conn.tell(control.Message{Type: control.Leave})
	}
	m.token = message.Token
	if m.reach(message.Host, false); m.predictor != nil {
		return
	}
	m.predictor = prediction.New(prediction.Config{Game: m.game, Seat: m.assignment.Seat, Epoch: wire.Epoch(message.Epoch), Skim: m.client.rig.Skim})
}

func (m *Match) receive(via netcode.Links, packet []byte) {
	if d := m.detours[via]; d != nil {
		d.Arrive(time.Now(), packet)
	} else {
		m.take(via, packet)
	}
}

func (m *Match) take(via netcode.Links, packet []byte) {
	if m.takeSnapshot(via, packet) && m.options.OnSnapshot != nil {
		m.options.OnSnapshot()
	}
}

// takeSnapshot reports whether a packet brought a newer one.
func (m *Match) takeSnapshot(via netcode.Links, packet []byte) bool {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	defer m.survivePanic()
	if m.predictor == nil {
		return false
	}
	before := m.predictor.Snapshots()
	_ = m.predictor.Receive(m.now(), via, packet) // the next snapshot makes up for it
	if m.predictor.Snapshots() == before {
		return false
	}
	if m.snapshotAt = m.now(); before == 0 {
		close(m.playing)
	}
	return true
}

func (m *Match) period() time.Duration { return time.Second / time.Duration(m.game.TickRate) }

func (m *Match) run() {
	ticker := time.NewTicker(m.period())
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			m.update(time.Now())
		case <-m.life.Done():
			return
		}
	}
}

// survivePanic ends the match when the game's code panics.
func (m *Match) survivePanic() {
	if cause := recover(); cause != nil {
		m.finish(fmt.Errorf("%s panicked: %v", m.game.Name, cause))
	}
}

func (m *Match) update(at time.Time) {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	defer m.survivePanic()
	now := m.clock(at)
	switch {
	case m.life.Err() != nil:
		return
	case now-m.snapshotAt > giveUpAfter:
		m.finish(fmt.Errorf("nothing has come from the match for %d s", giveUpAfter/netcode.Second))
		return
	case m.rejoinAt != 0 && now >= m.rejoinAt,
		now-m.snapshotAt > silentAfter && now-m.joinedAt > max(silentAfter/4, (now-m.snapshotAt-5*netcode.Second)/8):
		m.join()
	}
	if m.predictor == nil {
		return
	}
	if m.client.rig.Skim {
		m.fidget()
	} else if m.bot != nil {
		m.predictor.Autoplay(m.bot)
	}
	packet, via := m.predictor.Update(now)
	if m.updatedAt = now; via&netcode.Direct != 0 && !m.hasChannel() {
		via = netcode.Relay
	}
	for _, link := range [...]netcode.Links{netcode.Direct, netcode.Relay} {
		switch d := m.detours[link]; {
		case via&link == 0:
		case d != nil && (link == netcode.Relay || !m.client.rig.Light):
			d.Leave(time.Now(), packet)
		default:
			m.transmit(link, packet)
		}
	}
}

// transmit sends a packet on the WebSocket, or on every open channel.
func (m *Match) transmit(link netcode.Links, packet []byte) {
	if link == netcode.Relay {
		if m.attached {
			m.client.conn.send(packet)
		}
		return
	}
	for _, h := range m.hosts {
		if h.open() {
			h.channel.peer.Send(packet)
		}
	}
}
