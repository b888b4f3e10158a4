//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

const (
	consoleReader                = "a-readers-own-token"
	consoleStudioKey             = "a studio's key of at least thirty-two bytes"
	consoleGateway, consoleAdmin = "127.0.0.1:8080", "127.0.0.1:8081"
)

// A console is a tab on a fresh cluster's console, whose ways to admin and to Redis can be cut.
type console struct {
	*tab
	admin, redis *tcpProxy
	store        *store.Store
}

// openConsole must run inside [testenv.Isolate]. It fails the test at its end if the
// browser logged any error but that of a failed request.
func openConsole(t *testing.T, view ...chromedp.EmulateViewportOption) console {
	return openConsoleWith(t, "testdata/browser/queues.yaml", view...)
}

func openConsoleWith(t *testing.T, config string, view ...chromedp.EmulateViewportOption) console {
	redis := testenv.RealRedis(t)
	c := console{
		admin: newTCPProxy(t, testenv.ServerIP, consoleAdmin), // not on loopback, so with no secure context
		redis: newTCPProxy(t, loopback, strings.TrimPrefix(redis, "redis://")), store: must(store.Open(t.Context(), redis)),
	}
	t.Cleanup(c.store.Close)
	dev := tickyard("dev", "--listen", consoleGateway, "--config", config, "--admin-listen", consoleAdmin,
		"--redis", "redis://"+c.redis.address, "--jwt-issuer", "studio", "--jwt-audience", "game")
	dev.Env = append(dev.Env, "TICKYARD_ADMIN_READ_TOKEN="+consoleReader, "TICKYARD_JWT_KEY="+consoleStudioKey)
	start(t, dev).awaitReady(t, consoleGateway)
	c.tab = openTab(t, "about:blank", view...)
	if len(view) == 0 {
		c.do(chromedp.EmulateViewport(1280, 800))
	}
	ctx, cancel := context.WithCancel(c.ctx)
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for m, err := range messages {
			request := strings.HasPrefix(m.Text, "Failed to load resource") && strings.Contains(m.URL, "/v1/")
			if err == nil && m.Type == "error" && !request {
				t.Errorf("the browser logged %v", m)
			}
		}
	})
	t.Cleanup(func() { cancel(); reading.Wait() })
	return c
}

func (c console) url() string { return "http://" + c.admin.address + "/" }

func (c console) visit(page, text string) {
	c.t.Helper()
	c.click("header nav a[href='#" + page + "']")
	c.await("document.title.startsWith(%q)", page)
	c.awaitText(text)
}

// press clicks the button that a screen reader would call by a name.
func (c console) press(name string) {
	c.t.Helper()
	c.await("[...document.querySelectorAll('button')].find((b) => b.ariaLabel === %q && (b.focus(), b === document.activeElement))", name)
	c.enter()
}

// confirm answers the dialog, and waits for some text in what the page then says.
func (c console) confirm(outcome string) {
	c.t.Helper()
	c.click("dialog .actions button:last-child")
	c.await("(document.querySelector('dialog[open] .problem') ?? document.querySelector('#toast')).textContent.includes(%q)", outcome)
}

func (c console) choose(selector, value string) {
	c.t.Helper()
	c.await("((s) => s && (s.value = %q, s.dispatchEvent(new Event('input', {bubbles: true}))))(document.querySelector(%q))", value, selector)
}

// play seats a studio's player in a queue's next match.
func (c console) play(queue, id, name string, options client.Options) *client.Match {
	claims := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": id, "name": name, "exp": time.Now().Add(time.Hour).Unix()}
	options.Token, options.Games = must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(consoleStudioKey))), []*game.Game{bumper.Game}
	ctx, cancel := context.WithTimeout(c.t.Context(), testenv.Patience)
	defer cancel()
	player := must(client.Dial(ctx, "http://"+consoleGateway, options))
	c.t.Cleanup(player.Close)
	return must(player.Play(ctx, queue, client.PlayOptions{Bot: true}))
}

func (c console) awaitEnd(m *client.Match, why string) {
	c.t.Helper()
	select {
	case <-m.Done():
	case <-time.After(testenv.Patience):
		c.t.Fatalf("the match did not end with %q", why)
	}
	if _, err := m.Result(); err == nil || !strings.Contains(err.Error(), why) {
		c.t.Errorf("the match ended with %v, want %q", err, why)
	}
}

func TestAnOperatorSeesAndSteersFromTheConsole(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const oddID, oddName, spelled = "a/../b?c=#d%2F \u202e<i>", "=1+1 🎮 مرحبا", `a/../b?c=#d%2F \u202e<i>`
		c, heard := openConsole(t), make(chan string, 8)
		c.play("brief", "finisher", "Finisher", client.Options{})
		odd := c.play("solo", oddID, oddName, client.Options{})
		kicked := c.play("solo", "kicked", hostileName, client.Options{NoWebRTC: true})
		closed := c.play("solo", "closed", "Ada", client.Options{OnAnnouncement: func(text string) { heard <- text }})

		t.Log("a link signs in, and its token leaves the address")
		c.do(chromedp.Navigate(c.url() + "#token=" + adminToken))
		c.awaitText("2 of 2")
		if address := eval[string](c.tab, "location.href"); address != c.url() {
			t.Errorf("the address is %s, want %s", address, c.url())
		}

		t.Log("names stay text, and each player's link is shown")
		c.visit("players", "Ada")
		c.await(`["WebRTC", "Relay"].every((link) => document.querySelector("tbody").innerText.includes(link))`)
		for _, text := range []string{oddName, spelled, hostileName} {
			c.await("[...document.querySelectorAll('td bdi')].some((e) => e.textContent === %q)", text)
		}
		c.picture("players")

		t.Log("refreshes leave the focus, typed text and the selection alone")
		c.fill("input[name=name]", "ad")
		c.await("document.querySelectorAll('tbody tr').length === 1")
		c.fill("input[name=id]", "half an i")
		c.play("solo", "late", "Adele", client.Options{})
		c.awaitText("Adele")
		c.await(`document.activeElement.value === "half an i" && document.querySelector("input[name=name]").value === "ad"`)
		c.await(`(getSelection().selectAllChildren(document.querySelector("tr[data-key$=closed] bdi")), true)`)
		c.play("solo", "later", "Adrian", client.Options{})
		c.awaitText("Adrian")
		c.await(`String(getSelection()) === "Ada"`)

		t.Log("a kick, a ban and its lifting")
		c.visit("players", hostileName)
		c.press("Kick " + hostileName)
		c.fill("dialog [name=reason]", "cool off")
		c.confirm("is being removed")
		c.awaitEnd(kicked, "cool off")
		c.click("a[href^='#player?id=a%2F']")
		c.awaitText("no rated match")
		c.press("Ban " + oddName)
		c.fill("dialog [name=reason]", "\x1b[31m<b>red")
		c.picture("ban")
		c.confirm("is banned")
		c.awaitEnd(odd, "<b>red")
		c.visit("bans", `\u001b[31m<b>red`)
		c.press("Unban " + oddID)
		c.confirm("no longer banned")
		c.awaitText("Nobody is banned")

		t.Log("a room is told something, moved and closed")
		c.visit("rooms", closed.Room())
		c.click("a[href='#room?id=" + closed.Room() + "']")
		c.awaitText("Restores")
		c.press("Announce")
		c.fill("dialog [name=text]", "back soon")
		c.confirm("on its way")
		testenv.Await(t, "the announcement", func() bool { return len(heard) > 0 && <-heard == "back soon" })
		from := must(c.store.Rooms.Get(t.Context(), closed.Room())).Pod
		c.press("Move " + closed.Room())
		c.confirm("is on pod")
		if must(c.store.Rooms.Get(t.Context(), closed.Room())).Pod == from {
			t.Error("the room did not move")
		}
		c.picture("room")
		c.press("Close " + closed.Room())
		c.confirm("is closed")
		c.awaitEnd(closed, "an operator closed")

		t.Log("Escape calls a change off, and a paused queue is pointed out")
		c.visit("overview", "Queue waits")
		c.press("Pause solo")
		c.do(chromedp.KeyEvent(kb.Escape))
		c.await(`document.activeElement.ariaLabel === "Pause solo"`)
		c.press("Pause pair")
		c.confirm("is paused")
		c.awaitText("pair is paused, with 0 players waiting")
		c.press("Drain " + from)
		c.confirm("is draining")
		c.awaitText("1 of 2")
		c.press("Undrain " + from)
		c.awaitText("2 of 2")
		c.await(`document.querySelector(".graph path.series-0").getBBox().height > 0`)

		t.Log("a refusal is shown in the API's words, and a retry keeps its key")
		c.visit("queues", "Usual wait")
		c.press("Create a match")
		c.choose("dialog [name=queue]", "pair")
		c.fill("dialog .entrant [name=id]", "one")
		c.fill("dialog .entrant + .entrant [name=id]", "two")
		c.confirm("The queue pair is paused")
		c.picture("create")
		c.choose("dialog [name=queue]", "doubles")
		c.await(`(fetch = ((real) => (url, init) => init.method ? real(url, init).then(() => { fetch = real; throw 0 }) : real(url, init))(fetch))`)
		c.confirm("Trying again is safe")
		c.confirm("The match is in room")
		c.press("Resume pair")
		c.awaitText("starts matches again")

		c.visit("audit", "resume-queue")
		want := strings.Fields("resume-queue create-match create-match undrain-pod drain-pod pause-queue close-room move-room announce unban-player ban-player kick-player")
		if got := c.texts("td[data-label=Action]"); !slices.Equal(got, want) {
			t.Errorf("the audit log has %q, want %q", got, want)
		}
		c.visit("matches", "Finisher")
		c.click("td a[href^='#match?']")
		c.awaitText("Standings")
		c.picture("match")
		c.visit("events", "following")
		c.awaitText(c.play("solo", "last", "Last", client.Options{}).Room())

		t.Log("a report stays text, and goes when its player is erased")
		const markup = "<img src=x onerror=alert(1)>"
		reported := control.Player{ID: "reported", Name: hostileName}
		report := control.PlayerReport{Reporter: control.Player{ID: "r"}, Reported: reported, Reason: markup}
		report.Chat = []control.ChatLine{{Player: reported.ID, Name: reported.Name, Text: markup + "!"}}
		if err := c.store.Records.Reports.Add(t.Context(), report); err != nil {
			t.Fatal(err)
		}
		c.visit("reports", markup)
		c.click("td a[href^='#report?']")
		c.awaitText(markup + "!")
		c.await(`document.querySelector("main img") === null`)
		c.picture("report")
		c.click("td a[href='#player?id=reported']")
		c.press("Erase reported")
		c.confirm("is erased")
		c.visit("reports", "No such report")
		c.visit("moderation", "Blocked words")
		c.press("Edit the blocked words")
		c.fill("dialog [name=words]", "darn")
		c.confirm("is replaced")
		c.picture("moderation")
	})
}

func TestAReaderPagesThroughTenThousandRoomsOnAPhoneAndIsToldOfOutages(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		c := openConsole(t, chromedp.EmulateMobile, chromedp.EmulateTouch)
		c.seedRooms(10_000)
		if err := c.store.Decisions.Record(t.Context(), cluster.Decision{Since: time.Now(), At: time.Now(), Action: "grow", Message: "the queues need 40"}); err != nil {
			t.Fatal(err)
		}
		c.do(chromedp.Navigate(c.url()))
		c.fill("#token", "wrong")
		c.enter()
		c.awaitText("does not accept that token")
		c.do(chromedp.KeyEvent(consoleReader + kb.Enter))
		c.awaitText("Read only")
		c.do(chromedp.Reload())

		for _, page := range [][2]string{{"overview", "Queue waits"}, {"pods", "Lateness"}, {"queues", "doubles"}, {"scaler", "the queues need 40"}, {"rooms", "room00049"}} {
			c.click("header nav a[href='#" + page[0] + "']")
			c.await("document.title.startsWith(%q) && document.querySelector('main').textContent.includes(%q)", page[0], page[1])
			c.picture("phone-" + page[0])
			if eval[bool](c.tab, "document.documentElement.scrollWidth > 360") {
				t.Errorf("%s is wider than the phone", page[0])
			}
			if buttons := c.texts("main button[aria-label]"); len(buttons) > 0 {
				t.Errorf("%s offers a reader %q", page[0], buttons)
			}
		}
		if rows := len(c.texts("tbody tr")); rows != 50 {
			t.Errorf("a page has %d rows, want 50", rows)
		}
		for _, step := range [][2]string{{"Next", "room00050"}, {"Next", "room00100"}, {"Previous", "room00050"}} {
			c.click(".pager [data-key=" + step[0] + "]")
			c.await("document.querySelector('td')?.textContent === %q", step[1])
		}
		c.choose("[name=queue]", "duel")
		c.awaitText("room09999")

		for text, line := range map[string]*tcpProxy{"Admin cannot reach Redis": c.redis, "Admin cannot be reached": c.admin} {
			line.setCut(true)
			c.awaitText(text + ". These figures are stale")
			c.awaitText("room09999")
			c.picture("phone-outage")
			line.setCut(false)
			c.await("document.querySelector('#pulse').textContent === 'Live' && !document.querySelector('#outage').textContent")
		}
		c.click("td a[href^='#pod?']")
		c.awaitText(`There is no pod "crowded"`)
		c.visit("pods", "ready")
		c.click("td a")
		c.awaitText("Build of bumper")
		c.click("#sign-out")
		c.await("sessionStorage.length === 0 && !document.body.textContent.includes('Build of')")
	})
}

// seedRooms lists rooms on a pod that runs none of them. Only the last is of the queue duel.
func (c console) seedRooms(n int) {
	pod := cluster.Pod{ID: "crowded", Instance: "crowded", MaxSeats: 2 * n}
	placements := make([]cluster.Placement, n)
	for i := range placements {
		placements[i] = cluster.Placement{Pod: pod, Match: cluster.Match{Room: fmt.Sprintf("room%05d", i), Queue: queue.Queue{Name: "pair", Game: "bumper", Teams: 2, TeamSize: 1}}}
	}
	placements[n-1].Queue.Name = "duel"
	var entering sync.WaitGroup
	for batch := range slices.Chunk(placements, 500) {
		must(c.store.Rooms.Place(c.t.Context(), batch...))
		entering.Go(func() {
			for _, p := range batch {
				if err := c.store.Fleet.Register(c.t.Context(), pod.ID, p.Match); err != nil {
					c.t.Error(err)
					return
				}
			}
		})
	}
	entering.Wait()
}
