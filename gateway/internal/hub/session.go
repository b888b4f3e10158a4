package hub

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/lobby"
	"github.com/tickyard/tickyard/gateway/internal/seat"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// lobbyTimeout bounds the work for one of the lobby's effects.
const lobbyTimeout = 8 * time.Second

// A Client is the sending half of a player's connection. None of its methods may block.
type Client interface {
	seat.Client
	// Close ends the connection, once what has been sent is delivered. It is called once.
	Close()
}

// A Session drives one connection's [session.Machine], and carries out its effects.
type Session struct {
	hub       *Hub
	client    Client
	driver    *sched.Driver[session.Event, session.Effect]
	visitor   *lobby.Visitor
	seat      *seat.Seat
	limits    inboundLimits
	heartbeat *heartbeat

	transcript *transcript
	chat       chatQueue

	life          context.Context
	endLife       context.CancelFunc
	stopListening func() // nil until the session listens for hints
}

// Open starts the session of a connection whose hello was accepted. guesses may be nil.
func (h *Hub) Open(id Identity, client Client, guesses lobby.GuessLimit) *Session {
	s := &Session{hub: h, client: client, limits: newInboundLimits()}
	s.life, s.endLife = h.tasks.WithCancel(h.life)
	s.driver = sched.NewDriver(h.tasks, session.New(), s.perform)
	s.chat.session = s
	s.transcript = &transcript{Client: client, now: h.tasks.Now}
	s.seat = h.pods.NewSeat(s.life, s.transcript, s.driver.Post)
	s.visitor = &lobby.Visitor{
		Services: h.lobby, Member: id.member, ConnectionID: token.NewID(), RenewedToken: id.renewedToken, Guesses: guesses,
		Transfer: id.transfer, IsGuest: id.isGuest,
	}
	s.heartbeat = startHeartbeat(h.tasks, client, s.HangUp)
	h.register(s)
	return s
}

// HangUp tells the session that its client has gone.
func (s *Session) HangUp() { s.driver.Post(session.HungUp{}) }

// perform never waits. It starts a task for whatever must, and the task posts the answer.
func (s *Session) perform(effect session.Effect) {
	switch e := effect.(type) {
	case session.Send:
		s.send(e.Message)
	case session.SeatEffect:
		s.seat.Perform(e)
	case session.LobbyEffect:
		s.hub.tasks.Go(func() {
			ctx, cancel := s.hub.tasks.WithTimeout(s.life, lobbyTimeout)
			defer cancel()
			s.driver.Post(s.visitor.Perform(ctx, e))
		})
	case session.Listen:
		s.listen()
	case session.Drop:
		s.hub.Report.Drop(e.Reason)
	case session.Report:
		s.hub.Report.Failure(e.Doing, e.Err)
	case session.Expelled:
		s.hub.Report.Drop("banned")
		s.hub.Report.Log.Info("turned a banned player away", "player", s.visitor.Member.ID)
	case session.Closed:
		s.close()
	default:
		panic(fmt.Sprintf("the session's driver has no case for %T", effect))
	}
}

func (s *Session) send(m control.Message) {
	if m.Type == control.Answer {
		m.ICEServers = s.hub.config.TURN.Admit(s.visitor.Member.ID, s.hub.tasks.Now())
	}
	s.transcript.SendMessage(m)
}

// listen passes on the player's hints. Without them, the session still reads Redis now and then.
func (s *Session) listen() {
	hinted := func() { s.driver.Post(session.Hinted{}) }
	stop, err := s.hub.config.Hints.OnHint(bus.Player(s.visitor.Member.ID), hinted)
	if err != nil {
		s.hub.Report.Failure("listen for a player's hints", err)
	}
	s.stopListening = stop
}

func (s *Session) close() {
	if s.stopListening != nil {
		s.stopListening()
	}
	s.heartbeat.stop()
	s.driver.Stop()
	s.endLife()
	s.client.Close()
	s.hub.unregister(s)
}
