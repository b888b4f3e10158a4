package matchmakertest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/store"
)

func TestABacklogIsRecordedQuicklyFromAcrossAnOcean(t *testing.T) {
	const backlog, roundTrip = 3000, 250 * time.Millisecond
	s := newStage(t, 0)
	records, p := s.NewRedis(), s.NewProcess("matchmaker")
	s.Path(p, records.Process).Delay = roundTrip / 2
	s.Path(records.Process, p).Delay = roundTrip / 2
	s.store = store.NewRegional(s.redis.Direct(), records.Direct(), "")
	for i := range backlog {
		ok(s.store.Outbox.Results.Report(s.ctx, s.duel(fmt.Sprint("winner", i), fmt.Sprint("loser", i))))
	}
	deliveries := 0
	Start(Config{
		Scheduler: p, Store: store.NewRegional(s.redis.Client(p), records.RecordsClient(p), ""),
		Network: s.network.From(p), Hints: s.nats.From(p), Log: p.Logger(), Config: s.config,
		Webhook: func(context.Context, string, []byte) error {
			deliveries++
			return nil
		},
	})
	s.await("every result to reach the webhook", 15*time.Second, func() bool { return deliveries == backlog })
	expect(t, "the last winner's matches", s.matchesOf(fmt.Sprint("winner", backlog-1)), 1)
}
