package hub

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A connection may make playerReportBurst reports at once, and then one each playerReportEvery.
const (
	playerReportBurst = 5
	playerReportEvery = time.Minute
)

// reportPlayer stores a player's report about another, with the chat that they heard. It never waits.
func (s *Session) reportPlayer(m control.Message, now time.Time) {
	r, metAt := s.transcript.reportOn(m.Reported)
	r.Reporter = s.visitor.Player()
	r.Reason = strings.TrimSpace(m.Text)
	if problem := s.checkReport(r, now); problem != nil {
		s.client.SendMessage(session.Refusal(m, problem))
		return
	}
	s.hub.tasks.Go(func() {
		// The report is kept even if the player leaves at once.
		ctx, cancel := s.hub.tasks.WithTimeout(s.hub.life, lobbyTimeout)
		defer cancel()
		answer := control.Message{Type: control.Reported, ID: m.ID}
		if err := storeReport(ctx, s.hub.config.Store.Records, r, metAt); err != nil {
			answer = session.Refusal(m, s.hub.Report.Unavailable("store your report", err))
		}
		s.client.SendMessage(answer)
	})
}

func (s *Session) checkReport(r control.PlayerReport, now time.Time) *control.Problem {
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	switch {
	case r.Reported.ID == "" || r.Reported.ID == r.Reporter.ID:
		return control.Problemf(control.NotFound, "you can report only another player of your latest match")
	case utf8.RuneCountInString(r.Reason) > control.MaxSaid || strings.ContainsFunc(r.Reason, isControl):
		return control.Problemf(control.BadRequest, "the reason must be one line of at most %d characters", control.MaxSaid)
	case !s.limits.reports.AllowN(now, 1):
		return control.Problemf(control.TooFast, "you are making reports too fast")
	}
	return nil
}

// storeReport leaves out the players who have been erased since the reporter met them. If that is
// either of the two, it drops the report, as their erasure would have.
func storeReport(ctx context.Context, records store.Records, r control.PlayerReport, metAt time.Time) error {
	erased, err := records.Erasures.Get(ctx, r.Players()...)
	if err != nil || erased.Covers(r.Reporter.ID, metAt) || erased.Covers(r.Reported.ID, metAt) {
		return err
	}
	erased.AnonymizeChat(r.Chat)
	return records.Reports.Add(ctx, r)
}
