//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/testenv"
)

func TestTheStatsLogSetsTheTwoLinksSideBySide(t *testing.T) {
	t.Parallel()
	address, log := testenv.FreeAddress(t), filepath.Join(t.TempDir(), "stats.jsonl")
	if err := os.WriteFile(log, []byte(`{"v":1,"event":"sta`), 0o644); err != nil { // as a crash would leave it
		t.Fatal(err)
	}
	dev := startDev(t, address, "--stats-log", log)
	flags := []string{"--queue", "duel", "--duration", "6s", "--rtt", "80ms"} // loopback's own may round to 0
	direct := startLoadtest(t, address, 1, flags...)
	finishLoadtest(t, startLoadtest(t, address, 1, append(flags, "--transport", "websocket")...))
	finishLoadtest(t, direct)
	interrupt(t, dev)
	dev.wait(t)

	text := string(must(os.ReadFile(log)))
	for event, want := range map[string]int{"session_start": 2, "webrtc_ready": 1, "session_end": 2} {
		if got := strings.Count(text, `"event":"`+event+`"`); got != want {
			t.Errorf("%d lines of %s, not %d:\n%s", got, event, want, text)
		}
	}
	var report struct{ Items []statslog.Summary }
	p := start(t, tickyard("stats", "--json", log))
	p.expectExit(t, 0)
	expectText(t, "the warning", p.stderr.String(), "skipped 1 line")
	decodeJSON(t, p.stdout.String(), &report)
	if len(report.Items) != 2 || report.Items[0].Negotiation == nil {
		t.Fatalf("stats printed %s, want two links, the first with its negotiation", p.stdout.String())
	}
	for _, s := range report.Items {
		if s.Sent.Bytes == 0 || s.Received.Packets == 0 || s.Cadence == 0 || s.RTT.P99 < 50 {
			t.Errorf("a summary is %+v, want traffic each way, a cadence and round trips of at least 50 ms", s)
		}
	}
	table := succeed(t, tickyard("stats", log, log))
	if n := strings.Count(table, "websocket"); n != 2 {
		t.Errorf("the table of two files names the WebSocket %d times, want 2:\n%s", n, table)
	}
}
