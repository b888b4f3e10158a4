package hub

import (
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// A connection may make playerReportBurst reports at once, and then one each playerReportEvery.
	playerReportBurst = 5
	playerReportEvery = time.Minute
	// maxWaitingChat bounds the messages of one player that wait to be moderated.
	maxWaitingChat = 5
)

// A chatQueue keeps a player's messages in order while they are moderated. The first is being worked on.
type chatQueue struct {
	mu      sync.Mutex
	waiting []control.Message
}

// moderateChat gives the session a chat message once the moderator has passed it. It never waits.
func (s *Session) moderateChat(m control.Message) {
	if utf8.RuneCountInString(strings.TrimSpace(m.Text)) > control.MaxSaid {
		s.driver.Post(session.Request{Message: m}) // The session refuses it, so the hook need not see it.
		return
	}
	moderator, q := s.hub.lobby.Moderator, &s.chat
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.waiting) == 0 && !moderator.ChatMayWait():
		text, problem := moderator.Mask(m.Text)
		s.passChat(m, text, problem)
	case len(q.waiting) == maxWaitingChat:
		s.passChat(m, "", control.Problemf(control.TooFast, "you are sending messages too fast"))
	default:
		q.waiting = append(q.waiting, m)
		if len(q.waiting) == 1 {
			s.hub.tasks.Go(func() { s.drainChat(m) })
		}
	}
}

func (s *Session) drainChat(m control.Message) {
	for more := true; more; {
		s.checkChat(m)
		m, more = s.chat.advance()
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

func (s *Session) checkChat(m control.Message) {
	ctx, cancel := s.hub.tasks.WithTimeout(s.life, lobbyTimeout)
	defer cancel()
	room := s.transcript.latestRoom()
	text, problem := s.hub.lobby.Moderator.Chat(ctx, s.visitor.Member.Player, room, m.Text)
	if room == "" || room != s.transcript.latestRoom() {
		problem = control.Problemf(control.BadRequest, "join a seat first")
	}
	s.passChat(m, text, problem)
}

func (s *Session) passChat(m control.Message, text string, problem *control.Problem) {
	if problem != nil {
		s.client.SendMessage(session.Refusal(m, problem))
		return
	}
	m.Text = text
	s.driver.Post(session.Request{Message: m})
}

// report stores a player's report about another, with the chat that they heard.
func (s *Session) report(m control.Message, now time.Time) {
	r, met := s.transcript.reportOn(m.Reported)
	r.Reporter, r.Reason = s.visitor.Member.Player, strings.TrimSpace(m.Text)
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	var problem *control.Problem
	switch {
	case !met || r.Reported.ID == r.Reporter.ID:
		problem = control.Problemf(control.NotFound, "you can report only another player of your latest match")
	case utf8.RuneCountInString(r.Reason) > control.MaxSaid || strings.ContainsFunc(r.Reason, isControl):
		problem = control.Problemf(control.BadRequest, "the reason must be one line of at most %d characters", control.MaxSaid)
	case !s.limits.reports.AllowN(now, 1):
		problem = control.Problemf(control.TooFast, "you are making reports too fast")
	}
	if problem != nil {
		s.client.SendMessage(session.Refusal(m, problem))
		return
	}
	s.hub.tasks.Go(func() {
		// The report is kept even if the player leaves at once.
		ctx, cancel := s.hub.tasks.WithTimeout(s.hub.life, lobbyTimeout)
		defer cancel()
		answer := control.Message{Type: control.Reported, ID: m.ID}
		if err := s.hub.config.Store.Records.Reports.Add(ctx, r); err != nil {
			answer = session.Refusal(m, s.hub.Report.Unavailable("store your report", err))
		}
		s.client.SendMessage(answer)
	})
}
