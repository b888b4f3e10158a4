//go:build e2e

package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

// A crowd is a load test that runs here, outside the cluster.
type crowd struct {
	queue          string
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

type report struct {
	Players, Joined, Failed, Dropped, Desyncs int

	Finished   int `json:"matches_finished"`
	Transports map[string]int
	Join       map[string]int `json:"join_ms"`
	Gap        map[string]int `json:"snapshot_gap_ms"`
}

// startCrowd plays until it is stopped.
func (s *site) startCrowd(t *testing.T, program, queue string, players int, flags ...string) *crowd {
	args := []string{"loadtest", "--json", "--url", s.gateway, "--queue", queue, "--players", strconv.Itoa(players), "--duration", "15m"}
	c := &crowd{queue: queue, cmd: exec.CommandContext(t.Context(), program, append(args, flags...)...)}
	c.cmd.Stdout, c.cmd.Stderr = &c.stdout, &c.stderr
	check(t, c.cmd.Start())
	return c
}

// stop has the bots leave, and fails the test unless every one had joined and was still there.
func (c *crowd) stop(t *testing.T) (r report) {
	t.Helper()
	_ = c.cmd.Process.Signal(os.Interrupt) // if it has ended, its report says why
	defer time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() }).Stop()
	err := c.cmd.Wait()
	if err != nil || json.Unmarshal(c.stdout.Bytes(), &r) != nil || r.Joined != r.Players || r.Failed+r.Dropped+r.Desyncs > 0 {
		t.Fatalf("the bots in %s: %v\n%s%s", c.queue, err, &c.stdout, &c.stderr)
	}
	t.Logf("%s: %+v", c.queue, r)
	return r
}

// underLoad does something while 36 bots fill three pods' 48 seats. Some are in long matches,
// which must all be there afterwards. The rest finish matches and queue again all the while.
func (s *site) underLoad(t *testing.T, program string, do func(long []room)) {
	t.Helper()
	const steady, restless = 24, 12
	long := s.startCrowd(t, program, "long", steady)
	s.awaitPlayers(t, steady, "long")
	brief := s.startCrowd(t, program, "brief", restless)
	s.awaitPlayers(t, restless, "brief")
	s.awaitFleet(t, 3)
	before := s.awaitPlayers(t, steady, "long")

	do(before)

	after := s.awaitPlayers(t, steady, "long")
	for _, r := range before {
		if !slices.ContainsFunc(after, func(now room) bool { return now.ID == r.ID }) {
			t.Errorf("room %s, once on %s, is gone", r.ID, r.Pod)
		}
	}
	// Matchmaking still works, and every match is ticking.
	earlier := s.rooms(t, "long", "brief")
	await(t, "play to go on", func() bool {
		now := s.rooms(t, "long", "brief")
		stalled := slices.ContainsFunc(now, func(r room) bool { return slices.Contains(earlier, r) })
		fresh := slices.ContainsFunc(now, func(r room) bool {
			return !slices.ContainsFunc(earlier, func(old room) bool { return old.ID == r.ID })
		})
		return fresh && !stalled
	})
	if r := long.stop(t); r.Transports["webrtc"] <= steady/2 { // on a busy machine, a few may be between links
		t.Error("the bots were left on the WebSocket")
	}
	brief.stop(t)
	s.awaitPlayers(t, 0, "long", "brief")
}

// keepSigningIn has a new player connect five times a second, with no second try, until
// the function that it returns is called.
func (s *site) keepSigningIn(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var arriving sync.WaitGroup
	arriving.Go(func() {
		for count := 0; ; count++ {
			select {
			case <-ctx.Done():
				t.Logf("%d players signed in meanwhile", count)
				return
			case <-time.After(200 * time.Millisecond):
			}
			if c, err := client.Dial(ctx, s.gateway, client.Options{}); err == nil {
				c.Close()
			} else if ctx.Err() == nil {
				t.Errorf("a new player was turned away: %v", err)
			}
		}
	})
	stop = func() { cancel(); arriving.Wait() }
	t.Cleanup(stop)
	return stop
}

// expectDuel has two players meet in a queue, and play for two seconds on a link.
func (s *site) expectDuel(t *testing.T, queue string, webRTC bool) {
	t.Helper()
	var matches []*client.Match
	for _, seated := range []func() *client.Match{s.join(t, queue, webRTC), s.join(t, queue, webRTC)} {
		m := seated()
		defer m.Leave()
		matches = append(matches, m)
	}
	await(t, fmt.Sprintf("both to play, with WebRTC %t", webRTC), func() bool {
		return !slices.ContainsFunc(matches, func(m *client.Match) bool {
			stats := m.Stats()
			return stats.WebRTC != webRTC || stats.Snapshots < 60 || stats.Desyncs > 0
		})
	})
}

// join queues one player of the stock build, who stands still. Its function waits for the seat.
func (s *site) join(t *testing.T, queue string, webRTC bool) func() *client.Match {
	c, err := client.Dial(t.Context(), s.gateway, client.Options{Games: []*game.Game{bumper.Game}, NoWebRTC: !webRTC})
	check(t, err)
	t.Cleanup(c.Close)
	var match *client.Match
	var queued sync.WaitGroup
	queued.Go(func() {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		match, err = c.Play(ctx, queue, client.PlayOptions{})
	})
	return func() *client.Match {
		t.Helper()
		queued.Wait()
		check(t, err)
		return match
	}
}

// A tab is a page of the lobby in Chromium.
type tab struct{ ctx context.Context }

func (s *site) openTab(t *testing.T, queue string) tab {
	if !testenv.Isolated() {
		testenv.Skip(t, "a browser runs only in a closed network, such as that of .ci/kube")
	}
	b := tab{browser.Chromium(t, "about:blank")}
	b.do(t, chromedp.EmulateViewport(320, 240), chromedp.Navigate(s.gateway+"/?queue="+queue)) // it is drawn in software
	return b
}

func (b tab) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(t, chromedp.Do(ctx, steps...))
}

// reloadAfresh leaves the page nothing cached, so that its bundle must be served again.
func (b tab) reloadAfresh(t *testing.T) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, network.ClearBrowserCache, cdp.Empty{})
	check(t, err)
	b.do(t, chromedp.Reload())
}

// read returns the value of some JavaScript, as text.
func (b tab) read(t *testing.T, script string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("String(%s)", script)))
	check(t, err)
	return value
}

func (b tab) await(t *testing.T, script string) {
	t.Helper()
	await(t, script, func() bool { return b.read(t, script) == "true" })
}

// expectPlay waits for WebRTC, and then for a key to move the player in the room's own state.
// It returns the room, the seat and the bundle.
func (b tab) expectPlay(t *testing.T) string {
	t.Helper()
	b.await(t, `globalThis.tickyard?.match?.stats().link === "webrtc" && document.querySelector("canvas") !== null`)
	const y = "tickyard.match.confirmed().state.players[tickyard.match.seat].pos.y"
	from := b.read(t, y)
	key := fmt.Sprintf(`{code: %s > 0 ? "ArrowUp" : "ArrowDown"}`, from)
	b.read(t, `dispatchEvent(new KeyboardEvent("keydown", `+key+`))`)
	b.await(t, fmt.Sprintf("Math.abs(%s - (%s)) > 1", y, from))
	b.read(t, `dispatchEvent(new KeyboardEvent("keyup", `+key+`))`)
	if desyncs := b.read(t, "tickyard.match.stats().desyncs"); desyncs != "0" {
		t.Errorf("the browser saw %s desyncs", desyncs)
	}
	return b.read(t, "[tickyard.match.room, tickyard.match.seat, tickyard.match.bundle]")
}
