package lobby

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

func TestAPartysRecordsTakeOneRoundTripAndAreRememberedForAnOutage(t *testing.T) {
	const roundTrip = 300 * time.Millisecond
	ctx, w := context.Background(), virtual.New(1)
	defer w.Close()
	own, far, p := w.NewRedis(), w.NewRedis(), w.NewProcess("gateway")
	w.Path(p, far.Process).Delay = roundTrip
	stored := store.New(far.Direct()).Records
	err := errors.Join(
		stored.Renames.Set(ctx, map[string]string{"ada": "Ada", "bo": "Bo"}),
		stored.Ratings.Set(ctx, "duel", "ada", "Ada", rating.Rating{Mu: 40, Sigma: 1}),
		stored.Profiles.Update(ctx, "ada", func(json.RawMessage) (json.RawMessage, error) { return json.RawMessage(`{"coins":1}`), nil }),
	)
	expect.Equal(t, "the error of storing the records", err, nil)
	s := &Services{
		Scheduler: p, Store: store.NewRegional(own.Client(p), far.RecordsClient(p), "us"),
		Report: report.New(p.Logger(), func(string) {}, p.Now),
	}
	p.Go(func() { s.Store.WatchRecords(ctx, p, p.Logger()) })
	records := NewRecords(s)
	lookUp := func(players ...string) (found []store.PlayerRecord, took time.Duration) {
		began := w.Elapsed()
		p.Go(func() { found, _ = records.lookUp(ctx, store.Lookup{Players: players, Ladder: "duel", Profiles: true}) })
		if !w.RunUntil(time.Minute, func() bool { return found != nil }) {
			t.Fatalf("the lookup of %v failed", players)
		}
		return found, w.Elapsed() - began
	}

	found, took := lookUp("ada", "bo", "cy")
	expect.Between(t, "the time for three players", took, roundTrip, roundTrip+5*time.Millisecond)
	expect.Equal(t, "Ada's profile", string(found[0].Profile), `{"coins":1}`)

	w.Partition(p, far.Process)
	_, took = lookUp("ada")
	expect.AtMost(t, "the time as an outage begins", took, recordsPatience)
	w.Run(2 * time.Second)
	records.Note(cluster.Notice{Kick: true, Player: "bo"})
	found, took = lookUp("ada", "bo", "di")
	expect.Equal(t, "the time once the outage is known", took, 0)
	expect.Equal(t, "Ada's name", found[0].Rename, "Ada")
	expect.Equal(t, "Ada's skill", found[0].Skill, 40)
	expect.Equal(t, "the error for Ada's profile", found[0].ProfileErr, store.ErrRecordsAway)
	expect.Equal(t, "the name of a player who may have been erased", found[1].Rename, "")
	expect.Equal(t, "a stranger's skill", found[2].Skill, rating.New().Mu)
}
