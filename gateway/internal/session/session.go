// Package session is what a gateway does for one signed-in connection, as a state machine
// with no I/O. Events go in, and effects for a driver to carry out come back.
//
// A session has two parts. The lobby has the player's party and ticket, and the seat has
// their streams to pods. Each part serves its own requests in order and never waits for
// the other, so a slow Redis does not hold up a move. Game packets do not pass through the
// machine: it only says where they go, with [Route].
//
// docs/gateway.md draws the states, and this package's tests read as transcripts of them.
package session

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// maxBacklog bounds the requests that wait for each part of a session.
	maxBacklog = 40
	// CloseTimeout is how long a closing session may spend on its last writes to Redis.
	CloseTimeout = time.Second
)

// A phase is a stage in a session's life, which only moves forward.
type phase int

const (
	greeting phase = iota // The welcome is being prepared, and nothing may be sent before it.
	open
	closing // The last writes to Redis are under way.
	closed
)

// A Machine is one session. Its first event is [Connected], and its last effect is [Closed].
type Machine struct {
	phase   phase
	early   []Event   // what came while greeting
	closeBy time.Time // while closing

	out   *output
	lobby *lobby
	seat  *seat
}

// New returns a session that has yet to greet its player.
func New() *Machine {
	out := &output{}
	lobby := &lobby{out: out}
	return &Machine{out: out, lobby: lobby, seat: newSeat(out, lobby.seatReleased)}
}

// Step applies one event.
func (m *Machine) Step(now time.Time, event Event) []Effect {
	if m.phase == closed {
		return nil
	}
	m.dispatch(now, event)
	return m.advance(now)
}

// Tick acts on the deadlines that have passed.
func (m *Machine) Tick(now time.Time) []Effect {
	if m.phase == closed {
		return nil
	}
	m.lobby.tick(now)
	m.seat.tick(now)
	return m.advance(now)
}

// Deadline returns when Tick next has something to do, or the zero time for never.
func (m *Machine) Deadline() time.Time {
	if m.phase >= closing {
		return m.closeBy
	}
	return deadlines.Earliest(m.lobby.refreshAt, m.seat.deadline())
}

func (m *Machine) dispatch(now time.Time, event Event) {
	switch e := event.(type) {
	case Connected:
		m.lobby.start(resuming, Greet{})
	case Greeted:
		m.greeted(now, e)
	case HungUp:
		m.close(now, byPlayer)
	case Stopping:
		m.close(now, byCluster)
	case Banned:
		m.expel(now, e.Why)
	case lobbyResult:
		m.lobby.handle(e)
	case seatResult:
		m.seat.handle(now, e)
	default:
		m.receive(now, e)
	}
}

// receive takes a request or a notice.
func (m *Machine) receive(now time.Time, event Event) {
	if m.phase == greeting {
		m.early = m.out.postpone(m.early, event)
	}
	if m.phase != open {
		return
	}
	switch e := event.(type) {
	case Announced:
		if e.Room == "" || e.Room == m.seat.room() {
			m.out.send(control.Message{Type: control.Announced, Text: e.Text})
		}
	case Join:
		m.join(now, e)
	case Request:
		m.request(now, e)
	case Hinted:
		m.lobby.hinted()
	default:
		m.lobby.request(e)
	}
}

func (m *Machine) join(now time.Time, j Join) {
	switch {
	case j.Invalid != nil:
		m.out.refuse(j.Message, j.Invalid)
	case !m.lobby.isAutomaticDecline(j):
		m.seat.request(now, j)
	}
}

func (m *Machine) request(now time.Time, r Request) {
	switch r.Type {
	case control.Pong:
	case control.Offer, control.Leave, control.Say, control.SayToTeam:
		m.seat.request(now, r)
	case control.Queue, control.Cancel, control.Watch, control.PartyCreate, control.PartyJoin, control.PartyLeave, control.PartySetup,
		control.PartyRename, control.PartyRemove, control.SayToParty:
		m.lobby.request(r)
	default:
		m.out.refuse(r.Message, control.Problemf(control.BadRequest, "there is no request of type %.32q", r.Type))
	}
}

func (m *Machine) greeted(now time.Time, e Greeted) {
	m.lobby.resume(e)
	if e.Ban != nil {
		m.expel(now, e.Ban)
	}
	if m.phase != greeting {
		return
	}
	m.phase = open
	m.out.send(e.Welcome)
	for _, event := range m.early {
		m.receive(now, event)
	}
	m.early = nil
}

// close ends the session. The player keeps their seat and their party for their return,
// unless they asked to leave just before.
func (m *Machine) close(now time.Time, why cause) {
	if m.phase >= closing {
		return
	}
	m.phase = closing
	m.closeBy = now.Add(CloseTimeout)
	m.seat.close(why)
	m.lobby.close(why, m.early)
	m.early = nil
}

// expel ends the session of a banned player, who keeps nothing.
func (m *Machine) expel(now time.Time, why *control.Problem) {
	if m.phase >= closing {
		return
	}
	m.out.add(Expelled{})
	m.out.refuse(control.Message{Type: control.Hello}, why)
	m.seat.leave() // The seat may have been given just after the pods heard of the ban.
	m.close(now, byBan)
}

// advance starts the work that was waiting its turn, and returns all of the step's effects.
func (m *Machine) advance(now time.Time) []Effect {
	m.seat.advance(now)
	m.lobby.advance(now)
	finished := m.seat.state == noSeat && m.lobby.task == noTask
	if m.phase == closing && (finished || deadlines.Due(m.closeBy, now)) {
		m.seat.released() // A last word waits for Redis no longer.
		m.phase = closed
		m.closeBy = time.Time{}
		m.out.add(Closed{})
	}
	return m.out.take()
}

// A cause says whose doing it is that a session or a stream ends.
type cause int

const (
	byPlayer cause = iota
	byCluster
	byBan
	byMatchEnd
)
