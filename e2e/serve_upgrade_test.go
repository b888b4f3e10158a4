//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/testenv"
)

// changedRules is the stock program with another build id for bumper.
const changedRules build = "changed-rules"

func compileChangedRules(t *testing.T) {
	if _, err := os.Stat(changedRules.bundles()); err == nil {
		return
	}
	rules := must(filepath.Abs("../games/bumper/bumper.go"))
	edited := writeConfig(t, string(must(os.ReadFile(rules)))+"\nconst changedRules = true\n")
	overlay := writeConfig(t, string(must(json.Marshal(map[string]any{"Replace": map[string]string{rules: edited}}))))
	succeed(t, exec.Command("go", "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-w", "-o", changedRules.program(), "../cmd/tickyard"))
	succeed(t, exec.Command(changedRules.program(), "bundle", changedRules.bundles()))
}

// keepConnecting requests a URL on one new connection after another. The function that it returns
// stops that, and fails the test if a request failed.
func keepConnecting(t *testing.T, url string) (finish func()) {
	ctx, stop := context.WithCancel(t.Context())
	client := http.Client{Timeout: testenv.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	failure := make(chan error, 1)
	requests := 0
	go func() {
		defer close(failure)
		for ; ctx.Err() == nil; requests++ {
			response, err := client.Get(url)
			if err != nil {
				failure <- err
				return
			}
			body, err := io.ReadAll(response.Body)
			response.Body.Close()
			if err != nil || response.StatusCode != http.StatusOK {
				failure <- errors.Join(err, fmt.Errorf("%s: %s", response.Status, body))
				return
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return func() {
		stop()
		if err := <-failure; err != nil {
			t.Errorf("request %d failed with %v, want every one answered", requests+1, err)
		}
		t.Logf("%d new connections were answered", requests)
	}
}

// roomsByPod counts the rooms of each pod that has any.
func (m *machine) roomsByPod() map[string]int {
	var page adminapi.Page[adminapi.Pod]
	decodeJSON(m.t, m.ctl("pods", "list", "--json"), &page)
	rooms := map[string]int{}
	for _, pod := range page.Items {
		if pod.Rooms > 0 {
			rooms[pod.ID] = pod.Rooms
		}
	}
	return rooms
}

// playAlone has a browser follow the redirect from HTTP, and play on WebRTC. The browser does not
// know pebble's root, which the bots check.
func playAlone(t *testing.T, b *tab) (room string) {
	devtools(b, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	b.do(chromedp.Navigate("http://" + servedDomain + "/?queue=solo"))
	b.awaitPlay("WebRTC")
	if got, want := eval[string](b, "location.origin"), "https://"+servedDomain; got != want {
		t.Errorf("the browser is at %s, want %s", got, want)
	}
	return eval[string](b, "probe.match.room")
}

// It follows docs/one-machine.md.
func TestServeGetsACertificateAndUpgradesUnderLoad(t *testing.T) {
	compileChangedRules(t)
	testenv.Isolate(t, func() {
		acme := startPebble(t, 80, 443)
		m := newMachine(t)
		m.address = "127.0.0.1:443"
		m.start(acme...).awaitLog("serving a certificate", 1)
		players := &chaos{t: t, game: servedBumper}
		players.join("https://" + servedDomain)
		players.awaitPlay("the start")
		browser := openTab(t, "about:blank")
		room := playAlone(t, browser)
		finishConnecting := keepConnecting(t, "https://"+servedDomain+"/readyz")

		players.survive("serve: a broken upgrade", 0, func() {
			m.upgradeTo(scriptAsProgram(t, "exit 3"))
			m.awaitLog("the upgrade failed, and the old program carries on", 1)
		})
		players.survive("serve: an upgrade", 0, func() {
			m.upgradeTo(stock.dir())
			m.awaitLog("the old program has exited", 1) // So the rooms have moved.
		})
		players.survive("serve: new rules", 0, func() {
			m.upgradeTo(changedRules.dir())
			m.awaitLog("the upgrade is done", 2)
			testenv.Await(t, "the old pod to drain", func() bool { return strings.Count(m.ctl("pods", "list"), "draining") == 1 })
		})
		expectPlayOnChannel(t, browser.traffic)
		if got := eval[string](browser, "probe.match.room"); got != room || room == "" {
			t.Errorf("the browser is in room %q, want it still in %q", got, room)
		}

		m.ctl("rooms", "close", room)
		playAlone(t, browser)
		testenv.Await(t, "matches on both programs", func() bool { return len(m.roomsByPod()) == 2 })
		for _, w := range players.bots {
			w.match.Leave()
		}
		m.awaitLog("the old program has exited", 2)
		expectPlayOnChannel(t, browser.traffic)
		finishConnecting()
		if got := strings.Count(m.stderr.String(), `status="exit status 0"`); got != 2 {
			t.Errorf("%d old programs exited cleanly, want 2", got)
		}
		m.terminate(t)
	})
}
