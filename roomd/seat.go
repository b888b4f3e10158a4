package roomd

import (
	"cmp"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// How long a seat is held for a player who has no link.
const (
	holdUnclaimed = 30 * netcode.Second // enough to load the game on a slow phone
	holdAway      = 90 * netcode.Second
)

// How much a player may chat.
const (
	saidPerSecond = 1
	saidBurst     = 5
)

func newChatLimit() *rate.Limiter { return rate.NewLimiter(saidPerSecond, saidBurst) }

var botNames = []string{"Bolt", "Cog", "Dynamo", "Flux", "Gizmo", "Pixel", "Rivet", "Widget"}

// botName differs for each seat of a room.
func botName(seat int) string {
	if seat < len(botNames) {
		return botNames[seat]
	}
	return fmt.Sprint(botNames[seat%len(botNames)], " ", 1+seat/len(botNames))
}

// A seat outlives its links. It belongs to its room's loop.
type seat struct {
	control.Occupant // Player is empty unless a person has the seat
	room             *room

	session   string       // the client that plays it, or empty before the first
	stream    *stream      // its relay link, or nil
	channel   *channel     // its WebRTC link, open or opening, or nil
	heldUntil netcode.Time // 0 while there is a link
	chat      *rate.Limiter
	late      bool // its player joined in mid-match
	gauge     gauge
	diary     *diary
}

// watch starts to measure a session.
func (s *seat) watch() {
	reading, _ := s.room.core.Read(s.Seat)
	s.gauge = gauge{at: s.room.loop.now, traffic: reading.Traffic}
	s.diary = newDiary(s)
}

func (s *seat) holdFor(m cluster.Member) {
	s.Player, s.Name, s.Bot, s.chat = m.ID, m.Name, false, newChatLimit()
	s.room.core.Join(s.Seat, authority.Player{Team: uint8(s.Team), Data: s.room.playerData(m)})
	s.room.core.SetAway(s.Seat, true)
	s.room.unticked = true
	s.heldUntil = s.room.loop.now + holdUnclaimed
}

func (s *seat) giveToBot() {
	s.Bot, s.Name = true, botName(s.Seat)
	s.room.core.Join(s.Seat, authority.Player{Team: uint8(s.Team), Bot: true, Data: s.room.playerData(cluster.Member{})})
}

// attach gives the seat to a stream. The newest connection always wins, since
// an older one can look alive long after its client has gone.
func (s *seat) attach(st *stream, join control.Message, token string) {
	session, resume := join.Session, join.Resume && s.session != "" // a restored room knows no sessions
	replaced := left(s.room.record.Room, control.Replaced, "this seat is now played from another window or device")
	switch {
	case resume && session != s.session:
		st.tell(replaced)
		return
	case !resume && session != s.session:
		s.dismiss(replaced)
		s.session, s.room.attended, s.room.saveAt = session, true, 0
		s.room.core.Attach(s.Seat)
		s.watch()
		s.room.log.Debug("player joined", "player", s.Player, "seat", s.Seat)
	case s.stream != nil:
		s.stream.end(s.room.detached())
	}
	s.stream, st.seat = st, s
	s.linksChanged()
	st.tell(s.room.joined(token))
}

func left(room string, code control.Code, why string) control.Message {
	return control.Message{Type: control.Left, Room: room, Problem: control.Problem{Code: code, Message: why}}
}

// dismiss closes the seat's links, with a last word to its client.
func (s *seat) dismiss(last control.Message) {
	if s.stream != nil {
		s.stream.end(last)
	}
	s.setChannel(nil)
	s.diary.end(cmp.Or(string(last.Code), string(last.Type)))
	s.diary = nil
}

func (s *seat) setChannel(c *channel) {
	if s.channel != nil {
		s.channel.link.Close()
		s.channel.seat = nil
	}
	if s.channel = c; c != nil {
		c.seat = s
	}
}

// linksChanged starts or stops the wait for a player who has no link.
func (s *seat) linksChanged() {
	away := s.stream == nil && (s.channel == nil || !s.channel.open)
	if !away {
		s.heldUntil = 0
	} else if s.heldUntil == 0 {
		s.heldUntil = s.room.loop.now + holdAway
	}
	s.room.core.SetAway(s.Seat, away)
}

func (s *seat) checkHold() {
	if s.heldUntil != 0 && s.room.loop.now >= s.heldUntil && s.room.outcome == nil {
		s.vacate(seatLost(s.room.record.Room))
	}
}

func seatLost(room string) control.Message {
	return left(room, control.SeatLost, "your seat in this match was given up")
}

// vacate takes the seat from its player for good.
func (s *seat) vacate(last control.Message) {
	r := s.room
	r.log.Debug("player left", "player", s.Player, "why", last.Code)
	if result := r.depart(s); result != nil {
		last = cluster.Outcome{Result: result}.Message(r.record.Room)
	}
	s.dismiss(last)
	r.pod.unseat(r, s.Player)
	r.unticked = true
	*s = seat{room: r, Occupant: control.Occupant{Seat: s.Seat, Team: s.Team}}
	if r.record.Queue.Bots {
		s.giveToBot()
	} else {
		r.core.Leave(s.Seat)
	}
	r.rosterChanged()
}

// say passes a chat message to everybody in the room, and reports whether the
// player is within their allowance.
func (s *seat) say(m control.Message) bool {
	r := s.room
	if !s.chat.AllowN(r.loop.origin.Add(time.Duration(r.loop.now)*time.Microsecond), 1) {
		return false
	}
	for _, other := range r.seats {
		said := control.Message{Type: control.Said, Room: r.record.Room, From: &s.Occupant, Text: m.Text}
		if other.Seat == s.Seat {
			said.ID = m.ID
		}
		if other.stream != nil {
			other.stream.tell(said)
		}
	}
	return true
}

func (s *seat) receive(via netcode.Links, packet []byte) {
	if !s.room.ticking {
		return // the client repeats what matters
	}
	if err := s.room.core.Receive(s.Seat, via, packet); err != nil {
		s.room.pod.metrics.drop(err.Error())
	}
}

func (s *seat) send(via netcode.Links, packet []byte) {
	if via&netcode.Direct != 0 && s.channel != nil && s.channel.open {
		s.channel.link.Send(packet)
	}
	if via&netcode.Relay != 0 && s.stream != nil && !s.stream.send(packet) {
		s.room.pod.metrics.drop("relay_backlog")
	}
}
