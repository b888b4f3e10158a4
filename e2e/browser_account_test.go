//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowserSignsInWithAStudiosTokenWhenGuestsAreOff(t *testing.T) {
	testenv.Isolate(t, func() {
		const key = "a studio's key of at least thirty-two bytes"
		t.Setenv("TICKYARD_JWT_KEY", key)
		url := startSite(t, "fast", "--jwt-issuer", "studio", "--jwt-audience", "game", "--no-guests").strictly(t, nil)
		sign := func(life time.Duration) string {
			claims := jwt.MapClaims{"iss": "studio", "aud": "game", "sub": "user-1815", "name": "Ada", "exp": time.Now().Add(life).Unix()}
			return must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key)))
		}

		b := openTab(t, url)
		b.awaitText("This server has no guests")
		b.await(`document.querySelector("button[value=solo]").disabled`)

		b.do(chromedp.Navigate(url + "/?expired#token=" + sign(-time.Hour)))
		b.awaitText("Your sign-in was refused")

		b.do(chromedp.Navigate(url + "/#token=" + sign(time.Hour)))
		b.awaitText("Signed in as")
		if address := eval[string](b, "location.href"); strings.Contains(address, "token") {
			t.Errorf("the address is still %s", address)
		}
		b.do(chromedp.Navigate(url + "/?queue=solo"))
		b.await(`probe.match?.roster.some(({ player, name }) => player.endsWith("user-1815") && name === "Ada")`)
	})
}
