//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// hostileName would be markup, and would turn its line around, if it were let.
const hostileName = "<script>x</script> שלום"

// awaitResult waits for the result screen, and returns the names on the player's own team.
func (b *tab) awaitResult() []string {
	b.t.Helper()
	b.await(`document.getElementById("result").checkVisibility()`)
	return b.texts("#standings tbody:has(.own) bdi")
}

func (b *tab) awaitMembers(n int) {
	b.t.Helper()
	b.await(`document.getElementById("party").checkVisibility() && document.querySelectorAll("#members li").length === %d`, n)
}

func TestBrowsersFormAPartyByLinkAndPlayOnOneTeam(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		leader := openTab(t, startSite(t, "fast").strictly(t, nil))
		leader.fill("#name", hostileName)
		leader.click("#create-party")
		leader.awaitMembers(1)
		eval[bool](leader, `addEventListener("copy", () => (probe.copied = String(getSelection()))), true`)
		leader.click("#copy")
		leader.awaitText("Copied")

		friend := openTab(t, eval[string](leader, "probe.copied"))
		friend.awaitMembers(2)
		friend.fill("#name", "B")
		leader.await(`tickyard.party.members[1]?.name === "B"`)
		friend.fill("#name", "o") // Nobody presses Enter.
		leader.await(`tickyard.party.members[1]?.name === "Bo"`)
		friend.do(chromedp.Reload())
		friend.awaitMembers(2)
		if got := friend.texts("#members .leader bdi"); !slices.Equal(got, []string{hostileName}) {
			t.Errorf("the friend sees %q as the leader, want %q", got, hostileName)
		}

		t.Log("what is said in the party stays text")
		leader.fill("#party-text", "<img src=x> hi")
		leader.enter()
		friend.await(`document.getElementById("party-log").textContent === %q`, hostileName+": <img src=x> hi")
		leader.picture("party")

		leader.click("button[value=doubles]")
		if team := friend.awaitResult(); !slices.Contains(team, hostileName) || !slices.Contains(team, "Bo") || len(team) != 2 {
			t.Errorf("the friend's team was %q, want the party", team)
		}
		friend.click("#back")
		friend.click("#leave-party")
		leader.click("#back")
		leader.awaitMembers(1)
	})
}

func TestBrowsersPlayInAPrivateRoomThatItsHostStarts(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		url := startSite(t, "fast").strictly(t, nil)
		host, friend := openTab(t, url), openTab(t, url)
		host.fill("#name", "Ada")
		host.await(`Object.assign(document.getElementById("room-queue"), { value: "doubles" }).value`)
		host.click("#create-room")
		host.awaitMembers(1)

		friend.fill("#join-code", "no")
		friend.enter()
		friend.awaitText("has that code")
		eval[string](friend, `document.getElementById("join-code").value = ""`)
		friend.fill("#join-code", host.texts("#party-code")[0])
		friend.enter()
		friend.awaitText("to start")

		// Left to themselves, they would be put on opposite teams.
		for _, b := range []*tab{host, friend} {
			b.click(`#teams label:has([value="1"])`)
		}
		host.await("tickyard.party.members.every(({ team }) => team === 1)")
		friend.fill("#name", "Bo")
		host.await(`tickyard.party.members[1].name === "Bo"`)
		host.click("#start")
		if team := friend.awaitResult(); !slices.Contains(team, "Ada") || !slices.Contains(team, "Bo") {
			t.Errorf("the friend's team was %q, want Ada and Bo", team)
		}
		host.awaitText("Back to the room")
		host.click("#back")
		host.awaitMembers(2)

		t.Log("a member who has gone shows as away, and the host can remove them")
		eval[bool](friend, "tickyard.close(), true")
		host.await(`document.querySelector("#members .away")?.innerText.includes("away")`)
		host.picture("away")
		host.click("#members button")
		host.awaitMembers(1)
		friend.do(chromedp.Navigate(url + "/?party=" + host.texts("#party-code")[0]))
		friend.awaitMembers(2)
		host.click("#members button")
		friend.awaitText("You are no longer in the party")
	})
}
