package hub

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// maxWaitingChat bounds the messages of one player that wait to be moderated.
const maxWaitingChat = 5

var (
	errNoSeat      = control.Problemf(control.BadRequest, "join a seat first")
	errChatTooFast = control.Problemf(control.TooFast, "you are sending messages too fast")
)

// A chatQueue keeps a player's messages in order while they are moderated. The first is being worked on.
type chatQueue struct {
	session *Session

	mu      sync.Mutex
	waiting []control.Message
}

// add gives the session a chat message once the moderator has passed it. It never waits.
func (q *chatQueue) add(m control.Message) {
	s := q.session
	if utf8.RuneCountInString(strings.TrimSpace(m.Text)) > control.MaxSaid {
		s.driver.Post(session.Request{Message: m}) // The session refuses it, so the hook need not see it.
		return
	}
	moderator := s.hub.lobby.Moderator
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.waiting) == 0 && !moderator.ChatMayWait():
		text, problem := moderator.Mask(m.Text)
		q.pass(m, text, problem)
	case len(q.waiting) == maxWaitingChat:
		q.pass(m, "", errChatTooFast)
	default:
		q.waiting = append(q.waiting, m)
		if len(q.waiting) == 1 {
			s.hub.tasks.Go(func() { q.drain(m) })
		}
	}
}

// addForParty is add for a message to the player's party, which has no pod to limit its rate. It notes
// which party that is, so that no other hears the message, and whose queue's switch applies.
func (q *chatQueue) addForParty(m control.Message, now time.Time) {
	s := q.session
	party := s.transcript.latestParty()
	switch {
	case party == nil:
		q.pass(m, "", session.ErrNotInParty)
	case !s.limits.partyChat.AllowN(now, 1):
		s.hub.Report.Drop("too_much_chat")
		q.pass(m, "", errChatTooFast)
	default:
		m.PartyCode = party.Code
		m.Queue = party.Queue
		q.add(m)
	}
}

func (q *chatQueue) drain(m control.Message) {
	for more := true; more; {
		q.check(m)
		m, more = q.advance()
	}
}

func (q *chatQueue) advance() (next control.Message, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = q.waiting[1:]
	if len(q.waiting) == 0 {
		return next, false
	}
	return q.waiting[0], true
}

func (q *chatQueue) check(m control.Message) {
	s := q.session
	ctx, cancel := s.hub.tasks.WithTimeout(s.life, lobbyTimeout)
	defer cancel()
	if m.Type == control.SayToParty {
		text, problem := s.hub.lobby.Moderator.Chat(ctx, s.visitor.Player(), m.Text, func() (string, error) { return m.Queue, nil })
		q.pass(m, text, problem)
		return
	}
	room := s.transcript.latestRoom()
	if room == "" {
		q.pass(m, "", errNoSeat)
		return
	}
	findQueue := func() (string, error) { return q.queueOf(ctx, room) }
	text, problem := s.hub.lobby.Moderator.Chat(ctx, s.visitor.Player(), m.Text, findQueue)
	if room != s.transcript.latestRoom() { // The message was not meant for the player's new room.
		problem = errNoSeat
	}
	q.pass(m, text, problem)
}

// queueOf returns a room's queue. It asks Redis only once, and only about a seat that was assigned
// over another connection, so that chat goes on while Redis is down.
func (q *chatQueue) queueOf(ctx context.Context, room string) (string, error) {
	s := q.session
	if queue := s.transcript.queueOf(room); queue != "" {
		return queue, nil
	}
	listings, err := s.hub.config.Store.Rooms.Listings(ctx, room)
	if err != nil {
		return "", err
	}
	if listings[0].Queue == "" {
		return "", errors.New("its room is not in the directory")
	}
	s.transcript.noteQueue(room, listings[0].Queue)
	return listings[0].Queue, nil
}

func (q *chatQueue) pass(m control.Message, text string, problem *control.Problem) {
	if problem != nil {
		q.session.client.SendMessage(session.Refusal(m, problem))
		return
	}
	m.Text = text
	q.session.driver.Post(session.Request{Message: m})
}
