package admin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestImportRefusesBadTextWithItsLine(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	file := filepath.Join(t.TempDir(), "records.jsonl")
	write := func(queue, name string) {
		const text = `{"tickyard_records":1}
{"rating":{"queue":"duel","player":"first","name":"José","mu":1,"sigma":1,"matches":1}}
{"rating":{"queue":"%s","player":"p","name":"%s","mu":1,"sigma":1,"matches":1}}
{"count":2}`
		d.check(os.WriteFile(file, fmt.Appendf(nil, text, queue, name), 0o600))
	}
	write("duel", "Jos\xe9")
	d.expectRefusal("line 3: it is not UTF-8", "import", file)
	write("duel", `a\u001b[2J`)
	d.expectRefusal(`line 3: the name "a\x1b[2J" has a line break or another control character`, "import", file)
	write("dual", "Cy")
	d.expectRefusal(`line 3: this cluster has no queue "dual"; add it to the configuration, or pass --unknown-queues; nothing was imported`, "import", file)
	expect.Equal(t, "the board after three refusals", d.board("duel"), "")
	expectText(t, d.ctl("import", file, "--unknown-queues"), "Added 2.")
}

func TestAnExportWithARemovedQueueNeedsNoFlag(t *testing.T) {
	source := newDesk(t, testenv.RealRedis(t))
	source.play(ada, bo)
	withDuel := source.backup()
	target := newDesk(t, testenv.RealRedis(t))
	for _, d := range []desk{source, target} {
		d.check(d.Store.Config.Set(t.Context(), queue.Config{Queues: []queue.Queue{{Name: "other"}}, KeepResults: time.Hour}))
	}
	target.expectRefusal("--unknown-queues", "import", withDuel)
	target.ctl("import", source.backup())
	expect.Equal(t, "the removed queue's board", target.board("duel"), source.board("duel"))
}

func TestFilesFromWindowsReadAsCleanOnesDo(t *testing.T) {
	source := newDesk(t, testenv.RealRedis(t))
	source.play(control.Player{ID: "j", Name: "José"}, bo)
	export := string(must(os.ReadFile(source.backup())))
	file := filepath.Join(t.TempDir(), "saved")
	for name, save := range map[string]func(string) (string, error){
		"UTF-8 with a BOM": unicode.UTF8BOM.NewEncoder().String,
		"UTF-16":           unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		d := newDesk(t, testenv.RealRedis(t))
		write := func(text string) {
			d.check(os.WriteFile(file, []byte(must(save(strings.ReplaceAll(text, "\n", "\r\n")))), 0o600))
		}
		write(export)
		d.ctl("import", file)
		expect.Equal(t, "the board from "+name, d.board("duel"), source.board("duel"))
		write("dárn\ngo away\n")
		d.ctl("words", "set", file)
		expect.Equal(t, "the words from "+name, d.ctl("words", "list"), "dárn\ngo away\n")
	}
}

func TestABackupRestoresThePolicyAndTheReports(t *testing.T) {
	source := newDesk(t, testenv.RealRedis(t))
	source.check(source.Store.Policy.SetWords(t.Context(), []string{"darn", "go away"}))
	source.ctl("chat", "off", "--queue", "duel")
	source.ctl("maintenance", "start", "Back at six.")
	chat := []control.ChatLine{{At: now(), Player: ada.ID, Name: ada.Name, Text: "I am Lovelace"}}
	for _, reporter := range []control.Player{ada, {ID: "cy", Name: "Cy"}} {
		report := control.PlayerReport{At: now().Add(-time.Minute), Reporter: reporter, Reported: bo, Chat: chat}
		source.check(source.Store.Records.Reports.Add(t.Context(), report))
	}
	backup := source.backup()

	url := testenv.RealRedis(t)
	target := newDesk(t, url)
	expectText(t, target.ctl("import", backup), "Added 3.", "ctl maintenance end")
	expect.Equal(t, "the policy", target.ctl("policy", "--json"), source.ctl("policy", "--json"))
	expectText(t, target.ctl("reports", "list", "--json"), `"cy"`, "I am Lovelace")

	t.Log("what has been changed or erased since stays so")
	target.ctl("maintenance", "end")
	target.ctl("chat", "on", "--queue", "duel")
	target.ctl("players", "erase", ada.ID, "--yes")
	target.ctl("reports", "dismiss", must(target.Store.Records.Reports.List(t.Context(), 0, 1))[0].ID)
	expectText(t, target.ctl("import", backup), "Added 1.")
	expectNoText(t, target.ctl("policy", "--json"), "Back at six.", "duel")
	expectAdaErased(t, url)
}
