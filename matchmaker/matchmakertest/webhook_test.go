package matchmakertest

import (
	"net/http"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// refuseOnce has the webhook refuse one result, and then reports another.
func (s *stage) refuseOnce(refusal webhook.Refusal) (refused, later *control.Result) {
	s.refusal = refusal
	refused = s.duel("ada", "bob")
	s.report(refused)
	s.await("the first try", 5*time.Second, func() bool { return len(s.deliveries[refused.ID]) > 0 })
	s.refusal = nil
	later = s.duel("cy", "di")
	s.report(later)
	return refused, later
}

func TestAWebhookGetsNothingUntilItsRetryAfterIsOver(t *testing.T) {
	s := newStage(t, 1)
	refused, later := s.refuseOnce(webhook.Refusal{Status: http.StatusTooManyRequests, RetryAfter: 20 * time.Second})
	s.Run(19 * time.Second)
	expect(t, "tries of the refused result during the pause", len(s.deliveries[refused.ID]), 1)
	expect(t, "tries of a later result during the pause", len(s.deliveries[later.ID]), 0)
	s.Run(5 * time.Second)
	expect(t, "tries of the refused result", len(s.deliveries[refused.ID]), 2)
	expect(t, "tries of the later result", len(s.deliveries[later.ID]), 1)
}

func TestAWebhookThatIsGoneGetsNothingAndItsResultsGoToTheNextURL(t *testing.T) {
	s := newStage(t, 1)
	refused, later := s.refuseOnce(webhook.Refusal{Status: http.StatusGone})
	s.Run(20 * time.Second)
	expect(t, "tries of the refused result at the old URL", len(s.deliveries[refused.ID]), 1)
	expect(t, "tries of a later result at the old URL", len(s.deliveries[later.ID]), 0)
	s.config.Webhook = "http://127.0.0.1/another"
	ok(s.store.Config.Set(s.ctx, s.config))
	s.Run(20 * time.Second)
	expect(t, "tries of the refused result", len(s.deliveries[refused.ID]), 2)
	expect(t, "tries of the later result", len(s.deliveries[later.ID]), 1)
}

func TestNoMatchmakerTriesAResultAgainBeforeItsRetryAfter(t *testing.T) {
	s := newStage(t, 3)
	refused, _ := s.refuseOnce(webhook.Refusal{Status: http.StatusServiceUnavailable, RetryAfter: 20 * time.Second})
	s.Run(19 * time.Second)
	expect(t, "tries during the pause", len(s.deliveries[refused.ID]), 1)
	s.Run(5 * time.Second)
	expect(t, "tries after it", len(s.deliveries[refused.ID]), 2)
}
