//go:build e2e

package e2e

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// openIdleTab draws a few frames a second. At sixty, in software, it would starve the compiler.
func openIdleTab(t *testing.T, url string) *tab {
	t.Helper()
	b := openTab(t, "about:blank")
	devtools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: "globalThis.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 250)",
	})
	b.do(chromedp.Navigate(url))
	return b
}

// awaitBuild waits for dev to say some words once more, after an edit.
func (p *process) awaitBuild(t *testing.T, words string, edit func()) {
	t.Helper()
	times := func() int { return strings.Count(p.stdout.String()+p.stderr.String(), words) }
	before, began := times(), time.Now()
	edit()
	for times() == before {
		time.Sleep(10 * time.Millisecond)
		if time.Since(began) > compilePatience {
			t.Fatalf("dev did not say %q", words)
		}
	}
	t.Logf("%q came %s after the edit", words, time.Since(began).Round(100*time.Millisecond))
}

// awaitReload waits for a page that was marked as stale to be replaced by one that has loaded.
func (b *tab) awaitReload() {
	b.t.Helper()
	testenv.Await(b.t, "the page to reload", func() bool {
		ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
		defer cancel()
		fresh, err := chromedp.Run(ctx, chromedp.Evaluate[bool](`!globalThis.stale && document.getElementById("reload") !== null`))
		return err == nil && fresh // a script fails as its page goes
	})
}

// checkDev tries what the tutorial does not, on the game that it made.
func (d *tutorial) checkDev(t *testing.T) {
	game := filepath.Join(t.TempDir(), "coins.exe")
	succeed(t, offline(d.game, "go", "build", "-ldflags=-s -w", "-o", game, "."))

	t.Run("it keeps its addresses and its token, and leaves no child when killed", func(t *testing.T) {
		cmd := offline(d.game, game, "dev", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
		cmd.Env = append(cmd.Env, "TMPDIR="+t.TempDir())
		dev := start(t, cmd)
		testenv.Await(t, "the banner", func() bool { return strings.Contains(dev.stdout.String(), "Ctrl-C") })
		banner := regexp.MustCompile(`(?s)(http://\S+).*console is at (\S+)/#token=(\S+)`).FindStringSubmatch(dev.stdout.String())
		dev.awaitBuild(t, "Reloaded", func() { d.edit(t, "tickyard.yaml", `name: "coins"`, "name: renamed\n    game: coins") })
		ask := tickyard("ctl", "--url", banner[2], "queues", "list")
		ask.Env = append(ask.Env, "TICKYARD_ADMIN_TOKEN="+banner[3])
		if !strings.Contains(succeed(t, ask), "renamed") || !strings.Contains(must(get(banner[1]+"/v1/queues")), "renamed") {
			t.Error("the new build is not where the first was")
		}
		dev.kill()
		if _, err := get(banner[1]); err == nil {
			t.Error("the child is still serving")
		}
	})

	b := startBacking(t)
	for _, args := range [][]string{{"dev", "--no-reload"}, {"gateway", "--redis", b.redis, "--nats", b.nats}} {
		t.Run(args[0]+" "+args[1]+" does not reload", func(t *testing.T) {
			cmd := offline(d.game, append([]string{game}, args...)...)
			cmd.Env = append(cmd.Env, "TICKYARD_SECRET="+secret)
			start(t, cmd)
			var lobby string
			testenv.Await(t, "the lobby", func() bool { lobby, _ = get(tutorialURL); return strings.Contains(lobby, "lobby.js") })
			if _, err := get(tutorialURL + "/v1/dev/status"); err == nil || strings.Contains(lobby, "reload.js") {
				t.Error("the server has /v1/dev/status or reload.js, want neither")
			}
		})
	}
}
