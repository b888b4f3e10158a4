package admin

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestPlayersAreFoundByNameAfterTheyHaveLeft(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	d.play(ada, bo)
	guest := control.Standing{Occupant: control.Occupant{Player: "guest-1", Name: "Unrated Love"}}
	must(d.Store.Records.Results.Import(t.Context(), time.Hour, control.Result{ID: "casual", EndedAt: time.Now(), Standings: []control.Standing{guest}}))
	found := d.ctl("players", "find", "LOVE")
	expectText(t, found, ada.ID, "guest-1")
	expectNoText(t, found, bo.Name)
}

func TestVoidingTakesBackOneMatchOnce(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	first := d.play(ada, bo)
	d.play(ada, bo)
	before := d.backup()
	for range 2 {
		d.ctl("matches", "void", first.ID)
	}
	d.check(d.Store.Records.Ratings.Void(t.Context(), first)) // as after a crash half way
	d.ctl("import", before)
	expect.Equal(t, "the board", d.board("duel"), "1 Ada Lovelace 27; 2 <b>Bo</b> 23; ")
	expectText(t, d.ctl("matches", "show", first.ID), "VOID")

	d.ctl("players", "rate", bo.ID, "duel", "--mu", "40")
	expect.Equal(t, "the board after a rating was set", d.board("duel"), "1 <b>Bo</b> 40; 2 Ada Lovelace 27; ")
	d.expectRefusal("check the id", "players", "rate", "typo", "duel", "--mu", "40")
}

func TestPastSeasonsAreReadBackedUpAndErased(t *testing.T) {
	url := testenv.RedisCluster(t, nil)
	d := newDesk(t, url)
	d.expectRefusal("lower-case letters", "seasons", "end", "duel", "Spring 27", "--yes")
	d.expectRefusal("nobody has a rating", "seasons", "end", "duel", "zero", "--yes")
	first := d.play(ada, bo)
	d.play(ada, bo)
	old := d.backup()
	d.ctl("seasons", "end", "duel", "spring", "--yes")
	d.play(bo, ada)
	d.expectRefusal("already has a season", "seasons", "end", "duel", "spring", "--yes")
	d.ctl("matches", "void", first.ID)
	d.ctl("import", old)

	restored := newDesk(t, testenv.RealRedis(t))
	restored.ctl("import", d.backup())
	for _, each := range []desk{d, restored} {
		expect.Equal(t, "this season", each.board("duel"), "1 <b>Bo</b> 27; 2 Ada Lovelace 23; ")
		expect.Equal(t, "the last season", each.board("duel@spring"), "1 Ada Lovelace 27; 2 <b>Bo</b> 23; ")
		expectNoText(t, each.ctl("seasons", "list"), "zero")
		expectText(t, each.ctl("queues", "leaderboard", "duel", "--season", "spring"), ada.Name)
	}
	d.ctl("players", "erase", ada.ID, "--yes")
	expectAdaErased(t, url)
}

func TestAResultCountsOnceInTheSeasonInWhichItEnded(t *testing.T) {
	d := newDesk(t, testenv.RedisCluster(t, nil))
	halfRecorded := d.end(d.start(ada, bo))
	d.rate(halfRecorded) // Its matchmaker then dies.
	waiting := d.end(d.start(ada, bo))
	testenv.Await(t, "the next millisecond", func() bool { return now().After(waiting.EndedAt) })
	d.ctl("seasons", "end", "duel", "spring", "--yes")
	for _, r := range []control.Result{halfRecorded, waiting, waiting} {
		d.record(r)
	}
	expect.Equal(t, "the last season", d.board("duel@spring"), "1 Ada Lovelace 29; 2 <b>Bo</b> 21; ")
	expect.Equal(t, "this season", d.board("duel"), "")

	d.ctl("matches", "void", waiting.ID)
	d.record(waiting) // A matchmaker that was frozen stores it again, without the mark.
	d.ctl("matches", "void", waiting.ID)
	expect.Equal(t, "the last season after a void", d.board("duel@spring"), "1 Ada Lovelace 27; 2 <b>Bo</b> 23; ")
}
