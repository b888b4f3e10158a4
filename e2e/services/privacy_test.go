package services

import (
	"context"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/studio"
)

func erase(o operator, player string) {
	o.t.Helper()
	erasure := decoded[adminapi.Erasure](o.expect(200, "POST", "/v1/players/"+player+"/erase", ""))
	expect.Equal(o.t, "whether the erasure is unfinished", erasure.FinishedAt.IsZero(), false)
}

func TestNothingThatAServiceHoldsBringsAnErasedPlayerBack(t *testing.T) {
	called, erased := make(chan string, 9), make(chan struct{})
	s := startStudio(t, studio.Spec[profile]{Result: func(_ context.Context, r studio.Result, p *profile) error {
		called <- r.Player.ID
		<-erased
		p.XP += 100
		return nil
	}}, nil)
	o := s.admin()
	ada, bo := s.player("ada"), s.player("bo")
	o.expect(201, "POST", "/v1/matches", `{"queue": "pair", "options": {"end_at": 60}, "players": [{"id": "ada"}, {"id": "bo"}]}`)
	id := must(s.play("pair", ada, bo)[0].Result()).ID
	testenv.Await(t, "both calls of the hook", func() bool { return len(called) >= 2 })
	late := read[control.Result](o, "/v1/matches/"+id)
	erase(o, "ada")
	close(erased)

	t.Log("a hook that was running")
	expect.Equal(t, "Bo's XP", s.profileOf(bo, id).XP, 100)
	expect.Equal(t, "Ada's profile", string(must(s.store.Records.Profiles.Get(s.ctx(), "ada")).Data), "")

	t.Log("a gateway that remembers whom Bo met")
	expect.Equal(t, "the error of a report", bo.Report(s.ctx(), "ada", ""), nil)
	expect.Equal(t, "the reports", len(read[adminapi.Page[adminapi.Report]](o, "/v1/reports").Items), 0)

	t.Log("a pod that reports a result late")
	late.ID = "late"
	expect.Equal(t, "the error of reporting", s.store.Records.Results.Report(s.ctx(), &late), nil)
	s.recorded(bo, late.ID)
	players := read[control.Result](o, "/v1/matches/late").Players()
	if len(players) != 1 || players[0] != "bo" {
		t.Errorf("the late result has the players %q, want only bo", players)
	}
}
