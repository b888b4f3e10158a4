//go:build e2e

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

func TestBrowsersFollowAPlayerFromAReportToAPastSeason(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		c := openConsoleWith(t, writeConfig(t, `queues: [{name: duel, game: bumper, teams: 2, team_size: 1, rated: true, options: {seconds: 180}}]`))
		c.do(chromedp.Navigate(c.url() + "#token=" + adminToken))
		lobby := "http://" + newTCPProxy(t, testenv.ServerIP, consoleGateway).address
		phone := openTab(t, lobby+"/?queue=duel&webrtc=0", chromedp.EmulateMobile, chromedp.EmulateTouch)
		rude := c.play("duel", "rude", "Rude", client.Options{NoWebRTC: true})

		t.Log("a player reports another, who has left")
		phone.await(`tickyard.status === "playing" && tickyard.match.confirmed().tick > 150`)
		if err := rude.Say(t.Context(), "you are slow"); err != nil {
			t.Fatal(err)
		}
		phone.awaitText("you are slow")
		rude.Leave()
		phone.awaitText("Your rating:")
		phone.picture("result")
		phone.click("#result-report")
		phone.fill("#report [name=reason]", "insults")
		phone.enter()
		phone.awaitText("Your report was sent")
		phone.click("#report-close")

		t.Log("an operator renames them, voids the match, sets a rating and ends the season")
		c.visit("reports", "insults")
		c.picture("reports")
		c.click("td a[href^='#report?']")
		c.awaitText("you are slow")
		c.press("Rename Rude")
		c.fill("dialog [name=name]", "Polite")
		c.confirm("The name is changed")
		c.visit("players", "Find one who has left")
		c.click("a[href='#find']")
		c.await(`document.title.startsWith("find")`)
		c.fill("input[name=name]", "POLI")
		c.awaitText("The ratings")
		c.picture("find")
		c.click("td a[href='#player?id=rude']")
		c.click("td a[href^='#match?']")
		c.awaitText("Relay")
		c.press("Void " + rude.Room())
		c.confirm("is void")
		c.picture("match")
		c.click("td a[href='#player?id=rude']")
		c.press("Set rating Polite")
		c.fill("dialog [name=mu]", "40")
		c.confirm("The rating is set")
		shown := eval[string](phone, `tickyard.leaderboard("duel").then(({ players }) => players.find(({ id }) => id === "rude").score.toFixed(1))`)
		expectText(t, "the player's page in ctl", ctl(t, consoleAdmin, "players", "show", "rude"), shown+" in duel")
		// Chromium would ask before it saved a file from a page without HTTPS, so the test reads it instead.
		c.await(`((URL.createObjectURL = (blob) => (blob.text().then((text) => (globalThis.saved = JSON.parse(text))), "")), (HTMLAnchorElement.prototype.click = () => {}), true)`)
		c.press("Export Polite")
		c.await(`globalThis.saved?.player.given_name === "Polite" && saved.results[0].voided`)
		c.picture("player")
		c.visit("seasons", "Polite")
		c.press("End season duel")
		c.fill("dialog [name=name]", "spring")
		c.confirm("has ended")
		c.click("td a[href*='season=spring']")
		c.awaitText("Leaderboard of duel, season spring")
		c.picture("seasons")

		t.Log("the player reads the past season, and is told of maintenance")
		phone.click("#result-board")
		phone.awaitText("Nobody has a rating yet")
		phone.chooseLabel("#board-season", "spring")
		phone.await(`document.querySelector("#board-rows .name")?.textContent === "Polite"`)
		phone.picture("board")
		phone.click("#board-back")
		phone.click("#back")
		c.visit("moderation", "Blocked words")
		c.press("Start maintenance")
		c.fill("dialog [name=message]", "Back at <b>six</b>")
		c.confirm("has started")
		c.visit("overview", "Maintenance is on")
		c.awaitText("Redis has no append-only file")
		c.picture("overview")
		phone.await(`document.querySelector("#maintenance").innerText === "Back at <b>six</b>"`)
		phone.picture("maintenance")
	})
}
