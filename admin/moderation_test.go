package admin

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// board returns a public leaderboard as text.
func (d desk) board(ladder string) (text string) {
	for _, r := range must(d.Store.Records.Ratings.Leaderboard(d.t.Context(), ladder, 0, 10, "")).Items {
		text += fmt.Sprintf("%d %s %.0f; ", r.Rank, r.Name, r.Mu)
	}
	return text
}

func TestABannedPlayerLeavesTheLeaderboardUntilTheBanEnds(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	d.play(ada, bo)
	d.ctl("players", "ban", ada.ID)
	d.play(ada, bo) // This match was running.
	expect.Equal(t, "the board", d.board("duel"), "1 <b>Bo</b> 21; ")

	restored := newDesk(t, testenv.RealRedis(t))
	restored.ctl("import", d.backup())
	expect.Equal(t, "the restored board", restored.board("duel"), "1 <b>Bo</b> 21; ")
	restored.ctl("players", "unban", ada.ID)
	expect.Equal(t, "the board after the unban", restored.board("duel"), "1 Ada Lovelace 29; 2 <b>Bo</b> 21; ")

	brief := cluster.Ban{Player: ada.ID, Until: time.Now().Add(300 * time.Millisecond)}
	must(d.Store.Records.Bans.Set(t.Context(), brief, true))
	d.check(d.enforceBans(t.Context(), brief))
	must(d.Store.Records.Bans.Set(t.Context(), cluster.Ban{Player: bo.ID}, true)) // as an earlier release would
	d.check(d.hideBanned(t.Context()))
	testenv.Await(t, "Ada to be alone on the board", func() bool {
		d.check(d.showUnbanned(t.Context()))
		return d.board("duel") == "1 Ada Lovelace 29; "
	})
}

func TestAGivenNameOutlastsResultsAndRestores(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	d.play(ada, bo)
	d.expectRefusal("control character", "players", "rename", bo.ID, "a\nb")
	d.ctl("players", "rename", bo.ID, "Robert")
	restored := newDesk(t, testenv.RealRedis(t))
	restored.ctl("import", d.backup())
	restored.play(ada, bo)
	expectText(t, restored.board("duel"), "Robert 21")
	restored.ctl("players", "rename", bo.ID, "--clear")
	restored.play(ada, bo)
	expectText(t, restored.board("duel"), "<b>Bo</b> 19")
}

func TestANameOfSpacesIsRefused(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	_, err := d.rename(t.Context(), &struct {
		part.Named
		Body adminapi.NewName
	}{part.Named{ID: bo.ID}, adminapi.NewName{Name: "  "}})
	expectText(t, fmt.Sprint(err), "only spaces")
}

func TestAPlayerWhoIsRenamedDuringTheirFirstMatchEntersTheLeaderboardSo(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	room := d.start(ada, bo)
	d.ctl("players", "rename", bo.ID, "Robert")
	d.finish(room)
	expect.Equal(t, "the board", d.board("duel"), "1 Ada Lovelace 27; 2 Robert 23; ")
}

func TestReportsStayTextAndAreErased(t *testing.T) {
	url := testenv.RedisCluster(t, nil)
	d := newDesk(t, url)
	const hostile = "\x1b[2J\u202e<img src=x>"
	chat := []control.ChatLine{{Player: ada.ID, Name: ada.Name, Text: "I am Lovelace"}, {Player: bo.ID, Name: bo.Name, Text: hostile}}
	for _, reporter := range []control.Player{ada, {ID: "cy", Name: "Cy"}} {
		d.check(d.Store.Records.Reports.Add(t.Context(), control.PlayerReport{Reporter: reporter, Reported: bo, Reason: hostile, Chat: chat}))
	}
	id := must(d.Store.Records.Reports.List(t.Context(), 0, 1))[0].ID
	for _, args := range [][]string{{"reports", "list"}, {"reports", "show", id}, {"reports", "list", "--json"}, {"players", "export", bo.ID}} {
		printed := d.ctl(args...)
		expectText(t, printed, `\u001b[2J\u202e`)
		expectNoText(t, printed, "\x1b", "\u202e")
	}
	expectNoText(t, d.ctl("players", "export", bo.ID), "Lovelace", `"cy"`)

	d.ctl("players", "rename", ada.ID, "Countess Lovelace")
	d.ctl("players", "erase", ada.ID, "--yes")
	expectAdaErased(t, url)
	expectText(t, d.ctl("reports", "list", "--json"), `"cy"`, "Erased player")
}

func TestAWordListIsTakenWholeOrNotAtAll(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	file := filepath.Join(t.TempDir(), "words.txt")
	d.check(os.WriteFile(file, []byte("\ufeffheck* # mild\r\n\r\ndarn\r\n"), 0o600))
	d.ctl("words", "set", file)
	d.check(os.WriteFile(file, []byte("fine\none, two\n"), 0o600))
	d.expectRefusal(`line 2: "one, two" is not a word or a phrase`, "words", "set", file)
	d.check(os.WriteFile(file, []byte("caf\xe9\n"), 0o600))
	d.expectRefusal("line 1: it is not UTF-8", "words", "set", file)
	d.check(os.WriteFile(file, nil, 0o600))
	d.expectRefusal("it has no words", "words", "set", file)
	expect.Equal(t, "the list", d.ctl("words", "list"), "darn\nheck*\n")
	d.ctl("words", "clear")
	expect.Equal(t, "the cleared list", d.ctl("words", "list"), "")
	d.expectRefusal(`there is no queue "dual"`, "chat", "off", "--queue", "dual")
	expectText(t, d.ctl("audit"), "set-words", "set-chat")
}
