package match

import (
	"cmp"
	"fmt"

	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// How long a seat is held for a player who has no link.
const (
	holdUnclaimed = 30 * netcode.Second // That is enough to load the game on a slow phone.
	holdAway      = 90 * netcode.Second
)

func newChatLimit() *rate.Limiter { return rate.NewLimiter(control.ChatPerSecond, control.ChatBurst) }

// The names of the links, as operators see them.
const (
	linkWebRTC    = statslog.WebRTC
	linkWebSocket = statslog.WebSocket
)

var botNames = []string{"Bolt", "Cog", "Dynamo", "Flux", "Gizmo", "Pixel", "Rivet", "Widget"}

// botName differs for each seat of a room.
func botName(seat int) string {
	if seat < len(botNames) {
		return botNames[seat]
	}
	return fmt.Sprint(botNames[seat%len(botNames)], " ", 1+seat/len(botNames))
}

// A seat is one place in a match. It outlives its links.
type seat struct {
	control.Occupant // Player is empty unless a person has the seat.
	match            *Match

	ticket cluster.TicketID // It won the seat, and so names this stay in it.
	// formerTicket is that of the last player who left the seat.
	formerTicket cluster.TicketID
	late         bool // The player joined in mid-match.
	chat         *rate.Limiter
	// earlyResult is the number of the player's, or 0. It stays after they have left, until the seat is taken.
	earlyResult int

	session  string       // the client that plays the seat, or empty if none has on this timeline
	stream   *Stream      // its link through a gateway, or nil
	channel  *Channel     // its WebRTC link, open or opening, or nil
	holdLeft netcode.Time // how much longer the seat is held, or 0 while there is a link

	attendance attendance
	meter      linkMeter
	linkTotals LinkTotals
	log        *sessionLog
}

// holdFor gives the seat to a person who has yet to join.
func (s *seat) holdFor(planned cluster.MatchSeat) {
	m := s.match
	s.Player, s.Name, s.Bot = planned.ID, planned.Name, false
	s.ticket = planned.Ticket
	s.forgetFinisher()
	s.chat = newChatLimit()
	s.holdLeft = holdUnclaimed
	m.authority.Join(s.Seat, authority.Player{Team: uint8(s.Team), Data: m.playerData(planned.Member)})
	m.authority.SetAway(s.Seat, true)
	m.seatChangePending = true
}

func (s *seat) giveToBot() {
	m := s.match
	s.Bot, s.Name = true, botName(s.Seat)
	s.forgetFinisher()
	m.authority.Join(s.Seat, authority.Player{Team: uint8(s.Team), Bot: true, Data: m.playerData(cluster.Member{})})
}

// attach gives the seat to a stream. The newest connection always wins, since an older one
// can look alive long after its client has gone.
func (s *seat) attach(stream *Stream, j Join) {
	m := s.match
	replaced := m.left(control.Replaced, "this seat is now played from another window or device")
	switch {
	case j.Session == s.session && s.stream != nil:
		s.stream.end(m.detached())
	case j.Session == s.session:
	case j.Resume && s.session != "":
		stream.tell(replaced)
		return
	default:
		s.dismiss(replaced)
		s.startSession(j)
	}
	if j.Silent {
		m.authority.Resend(s.Seat)
	}
	s.stream, stream.seat = stream, s
	s.attendance.attached(stream)
	s.linksChanged()
	joined := m.joined(j.RenewedToken)
	joined.SeatFinished = s.finished()
	stream.tell(joined)
	m.hold.explain(stream)
	s.tellEarlyResult()
}

// startSession starts afresh with a client that the authority does not know.
func (s *seat) startSession(j Join) {
	m := s.match
	s.session = j.Session
	m.scorecard.attended = true
	if !s.attendance.joined && !s.late {
		s.attendance.toldOfMatch(m.age - netcode.Time(j.TokenAge.Microseconds()))
	}
	if !s.attendance.startSession(j.Resume) {
		m.scorecard.unrated = true
	}
	m.authority.Attach(s.Seat)
	s.startMeasuring()
	m.config.Host.SeatsChanged()
}

// dismiss closes the seat's links, with a last message for its client.
func (s *seat) dismiss(last control.Message) {
	if s.stream != nil {
		s.stream.end(last)
	}
	s.setChannel(nil)
	s.log.end(cmp.Or(string(last.Code), string(last.Type)))
	s.log = nil
}

func (s *seat) setChannel(c *Channel) {
	if s.channel != nil {
		s.channel.link.Close()
		s.channel.seat = nil
	}
	s.channel = c
	if c != nil {
		c.seat = s
	}
}

func (s *seat) channelOpen() bool { return s.channel != nil && s.channel.open }

func (s *seat) linked() bool { return s.stream != nil || s.channelOpen() }

// link names what the seat's player relies on, or is empty while they have nothing.
func (s *seat) link() string {
	switch {
	case s.Player == "" || s.holdLeft != 0:
		return ""
	case s.match.authority.Link(s.Seat) == netcode.Direct:
		return linkWebRTC
	}
	return linkWebSocket
}

// linksChanged starts or stops the wait for a player who has no link.
func (s *seat) linksChanged() {
	if s.linked() {
		s.holdLeft = 0
	} else if s.holdLeft == 0 {
		s.holdLeft = holdAway
	}
	s.match.authority.SetAway(s.Seat, !s.linked())
}

// beforeTick runs the seat's timers.
func (s *seat) beforeTick() {
	m := s.match
	if s.Player == "" || m.state != playing {
		return
	}
	if m.scorecard.rated() {
		m.scorecard.noteAttendance(s)
	}
	s.measure()
	switch {
	case s.holdLeft > m.tickLength:
		s.holdLeft -= m.tickLength
	case s.holdLeft != 0:
		m.scorecard.noteAbsence(s)
		s.vacate(m.seatLost(), withResult)
	}
}

func (s *seat) afterTick() {
	s.meter.ticks++
	if s.session != "" && s.match.authority.Covered(s.Seat) {
		s.meter.applied++
	}
}

// A resultPolicy says whether a player who loses their seat gets the result of their stay in an
// arena, or of their early finish.
type resultPolicy int

const (
	withResult    resultPolicy = iota
	withoutResult              // They have had one from another copy of the match.
)

// vacate takes the seat from its player for good. If they have a result of their own, that
// replaces the last message.
func (s *seat) vacate(last control.Message, policy resultPolicy) {
	m := s.match
	if result := m.scorecard.depart(s, policy); result != nil {
		last = cluster.Outcome{Result: result}.Message(m.id())
	}
	s.dismiss(last)
	*s = seat{match: m, Occupant: control.Occupant{Seat: s.Seat, Team: s.Team}, formerTicket: s.ticket, earlyResult: s.earlyResult}
	m.seatChangePending = true
	if m.wantsBot() && !m.Frame().Locked() {
		s.giveToBot()
	} else {
		m.authority.Leave(s.Seat)
	}
	m.rosterChanged()
}

// sendOff gives the seat's player their result, in an arena that is closing.
func (s *seat) sendOff(again bool) {
	if s.Player == "" || s.finished() {
		return
	}
	if result := s.match.scorecard.depart(s, withResult); result != nil {
		s.dismiss(control.Message{Type: control.Ended, Room: s.match.id(), Result: result, Again: again})
	}
}

// say passes a chat message to those who may hear it, and reports whether the player is
// within their allowance. It passes on a panic of the game's Chat.
func (s *seat) say(message control.Message) bool {
	m := s.match
	if !s.chat.AllowN(m.config.Host.Now(), 1) {
		return false
	}
	listeners, teamOnly := m.authority.Listeners(s.Seat), message.Type == control.SayToTeam
	said := control.Message{Type: control.Said, Room: m.id(), From: &s.Occupant, Text: message.Text, TeamOnly: teamOnly}
	for i := range m.seats {
		other := &m.seats[i]
		if other != s && other.stream != nil && listeners.Has(i) && (!teamOnly || other.Team == s.Team) {
			other.stream.tell(said)
		}
	}
	said.ID = message.ID
	s.stream.tell(said)
	return true
}

func (s *seat) receive(via netcode.Links, packet []byte) {
	m := s.match
	if m.state != playing || m.hold.active() {
		return // The client repeats what matters.
	}
	if err := m.authority.Receive(s.Seat, via, packet); err != nil {
		m.config.Host.Dropped(err.Error())
	}
}

func (s *seat) send(via netcode.Links, packet []byte) {
	if via&netcode.Direct != 0 && s.channelOpen() {
		s.channel.link.Send(packet)
		s.match.traffic.webRTC.add(packet)
	}
	if via&netcode.Relay != 0 && s.stream != nil && !s.stream.send(packet) {
		s.match.config.Host.Dropped(dropBacklog)
	}
}
