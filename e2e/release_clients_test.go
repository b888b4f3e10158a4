//go:build e2e && unix

package e2e

import (
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/testenv"
)

func TestReleaseBotsFinishMatchesOnTodaysServices(t *testing.T) {
	old := released(t)
	t.Parallel()
	front := testenv.FreeAddress(t)
	ops := testenv.FreeAddress(t)
	startDev(t, front, "--config", writeConfig(t, shortMatches), "--ops-listen", ops)

	// Between them, the two runs use both of the bots' WebRTC stacks.
	runs := map[string]*process{}
	for queue, stack := range map[string]string{"bumper": "light", "brawl": "pion"} {
		runs[queue] = start(t, loadtestOf(old, front, 4, "--queue", queue, "--stack", stack, "--websocket-share", "50%", "--duration", "10m"))
	}
	for queue := range runs {
		awaitMetric(t, ops, 8, "tickyard_matchmaker_queue_wait_seconds_count", queue) // each bot's second match
	}
	for _, link := range []string{"webrtc", "websocket"} {
		testenv.Await(t, "four bots on "+link, func() bool { return metric(t, ops, "tickyard_roomd_players", link) == 4 })
	}
	for queue, run := range runs {
		interrupt(t, run)
		r := finishLoadtest(t, run)
		if r.MatchesFinished == 0 || r.Checking != 4 {
			t.Errorf("in %s, %d matches finished and %d bots checked hashes, want some and 4", queue, r.MatchesFinished, r.Checking)
		}
	}
}

func TestReleaseBotsPlayBrawlThroughACrashOfTodaysPod(t *testing.T) {
	const bots = 8
	old := released(t)
	t.Parallel()
	back := startBacking(t)
	front := testenv.FreeAddress(t)
	admin := testenv.FreeAddress(t)
	back.service(t, "gateway", "--listen", front)
	back.service(t, "admin", "--listen", admin)
	back.service(t, "matchmaker", "--config", writeConfig(t, "queues: [{name: brawl, teams: 8, min_players: 8, options: {seconds: 180, score: 99}}]"))
	first, _ := back.service(t, "roomd", "--id", "first", "--listen", testenv.FreeAddress(t))

	// The release's load test does not report a silence that lasts until its end, so the pods are asked.
	run := start(t, loadtestOf(old, front, bots, "--queue", "brawl", "--websocket-share", "25%", "--rtt", "40ms", "--duration", "10m"))
	room := awaitInputsFrom(t, admin, bots, "first")
	back.service(t, "roomd", "--id", "second", "--listen", testenv.FreeAddress(t))
	first.kill()
	if restored := awaitInputsFrom(t, admin, bots, "second"); restored != room {
		t.Errorf("after the crash the bots are in room %s, want %s", restored, room)
	}
	interrupt(t, run)
	finishLoadtest(t, run)
}

// awaitInputsFrom waits until a pod has measured a round trip to each of some players,
// and has had most of their inputs for the last second. It returns the room of the first.
func awaitInputsFrom(t *testing.T, admin string, players int, pod string) (room string) {
	t.Helper()
	var listed adminapi.Page[adminapi.Sitter]
	testenv.Await(t, "everybody's inputs to reach the pod "+pod, func() bool {
		time.Sleep(200 * time.Millisecond) // each look starts a process
		decodeJSON(t, ctl(t, admin, "--json", "players", "list", "--pod", pod), &listed)
		playing := 0
		for _, player := range listed.Items {
			if player.RTTMS > 0 && player.Missed < 0.5 {
				playing++
			}
		}
		return playing == players
	})
	return listed.Items[0].Room
}

// The release's lobby and SDK get everything else from today's gateway, the game's WebAssembly included.
func TestReleaseSDKPlaysBrawlOnTodaysServicesThroughEachFailure(t *testing.T) {
	files := os.DirFS(filepath.Join(releasedSource(t), "web"))
	testenv.Isolate(t, func() {
		var servedSDK atomic.Bool
		playBrawlThroughFailures(t, func(gateway site) string {
			proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(gateway.url)))
			return serveBeside(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				name := path.Join(".", r.URL.Path)
				if _, err := fs.Stat(files, name); err != nil {
					proxy.ServeHTTP(w, r)
					return
				}
				if name == "sdk/tickyard.js" {
					servedSDK.Store(true)
				}
				http.FileServerFS(files).ServeHTTP(w, r)
			}))
		})
		if !servedSDK.Load() {
			t.Error("the page never loaded the release's sdk/tickyard.js")
		}
	})
}
