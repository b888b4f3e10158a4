//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestLightBotsPlayEitherStackThroughABadNetworkAndAMove(t *testing.T) {
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			address, admin, ops := testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
			startDev(t, address, "--webrtc", stack, "--admin-listen", admin, "--ops-listen", ops)
			run := startLoadtest(t, address, 8, "--duration", "10m", "--checking", "50%", "--websocket-share", "25%", "--rtt", "120ms", "--loss", "5%")
			// measured waits until the pods have so many more round trips of each link.
			measured := func() {
				rtts := func(link string) float64 { return metric(t, ops, "tickyard_roomd_rtt_seconds_count", link) }
				direct, relayed := rtts("webrtc"), rtts("websocket")
				testenv.Await(t, "round trips", func() bool { return rtts("webrtc") > direct+18 && rtts("websocket") > relayed+6 })
			}
			measured()
			ctl(t, admin, "rooms", "move", strings.Fields(strings.Split(ctl(t, admin, "rooms", "list"), "\n")[1])[0])
			measured()
			interrupt(t, run)
			if r := finishLoadtest(t, run); r.Transports["webrtc"] != 6 || r.Checking != 4 || r.Missed > 0.5 {
				t.Errorf("%+v", r)
			}
			for _, link := range []string{"webrtc", "websocket"} {
				if quick := metric(t, ops, "tickyard_roomd_rtt_seconds_bucket", link, `le="0.075"`); quick > 0 || metric(t, ops, "tickyard_roomd_lost_packets_total", link) == 0 {
					t.Errorf("on %s, %v round trips were too quick, or nothing was lost", link, quick)
				}
			}
		})
	}
}

func TestChurningBotsComeBackAsNewGuestsAndAMissedLimitFailsTheRun(t *testing.T) {
	address, ops, dir := testenv.FreeAddress(t), testenv.FreeAddress(t), t.TempDir()
	config, page := filepath.Join(dir, "queues.yaml"), filepath.Join(dir, "report.html")
	if err := os.WriteFile(config, []byte("queues: [{name: bumper, wait: 0s}]"), 0o644); err != nil {
		t.Fatal(err)
	}
	startDev(t, address, "--config", config, "--ops-listen", ops)
	run := startLoadtest(t, address, 4, "--duration", "10m", "--churn", "500ms", "--max-gap", "1ms", "--html", page)
	testenv.Await(t, "many arrivals", func() bool { return metric(t, ops, "tickyard_matchmaker_queue_wait_seconds_count") >= 20 })
	interrupt(t, run)
	if run.wait(t) != 1 || !strings.Contains(run.stdout.String(), `"joined":4,"failed":0,"dropped":0`) || !strings.Contains(string(must(os.ReadFile(page))), "Missed: the longest snapshot gap") {
		t.Error("it did not fail for the gap alone")
	}
}
