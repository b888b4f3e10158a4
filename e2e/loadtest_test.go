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
	t.Parallel()
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			t.Parallel()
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
			r := finishLoadtest(t, run)
			if r.Transports["webrtc"] != 6 || r.Checking != 4 {
				t.Errorf("%d bots were on WebRTC and %d checked hashes, want 6 and 4", r.Transports["webrtc"], r.Checking)
			}
			if r.Missed > 0.5 {
				t.Errorf("the room missed %.2f of the inputs, want at most half", r.Missed)
			}
			for _, link := range []string{"webrtc", "websocket"} {
				if quick := metric(t, ops, "tickyard_roomd_rtt_seconds_bucket", link, `le="0.075"`); quick > 0 {
					t.Errorf("on %s, %v round trips took under 75 ms, want none", link, quick)
				}
				if metric(t, ops, "tickyard_roomd_lost_packets_total", link) == 0 {
					t.Errorf("on %s no packet was lost, want some", link)
				}
			}
		})
	}
}

func TestChurningBotsComeBackAsNewGuestsAndAMissedLimitFailsTheRun(t *testing.T) {
	t.Parallel()
	address, ops := testenv.FreeAddress(t), testenv.FreeAddress(t)
	config := writeConfig(t, "queues: [{name: bumper, wait: 0s}]")
	page := filepath.Join(t.TempDir(), "report.html")
	startDev(t, address, "--config", config, "--ops-listen", ops)
	run := startLoadtest(t, address, 4, "--duration", "10m", "--churn", "500ms", "--max-gap", "1ms", "--html", page)
	testenv.Await(t, "many arrivals", func() bool { return metric(t, ops, "tickyard_matchmaker_queue_wait_seconds_count") >= 20 })
	interrupt(t, run)
	run.expectExit(t, 1)
	expectText(t, "the report", run.stdout.String(), `"joined":4,"failed":0,"dropped":0`)
	expectText(t, "the report's page", string(must(os.ReadFile(page))), "Missed: the longest snapshot gap")
}
