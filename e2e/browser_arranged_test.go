//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowserIdleInTheLobbyIsTakenIntoABackendsMatch(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		admin := netip.AddrPortFrom(testenv.ServerIP, 8081).String()
		b := openTab(t, startSite(t, "fast", "--admin-listen", admin).url)

		t.Log("a guest plays once, which signs them in, and goes back to the lobby")
		b.click("button[value=solo]")
		b.awaitPlay("WebRTC")
		first := eval[string](b, "tickyard.match.room")
		eval[any](b, "tickyard.match.leave(), 0")
		b.await(`tickyard.status === "idle"`)

		order := fmt.Sprintf(`{"queue": "solo", "players": [{"id": %q}]}`, eval[string](b, "tickyard.player.id"))
		testenv.Await(t, "the backend's match to be made, once the first seat is free", func() bool {
			request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+admin+"/v1/matches", strings.NewReader(order)))
			request.Header.Set("Authorization", "Bearer "+adminToken)
			request.Header.Set("Content-Type", "application/json")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusCreated && response.StatusCode != http.StatusConflict {
				t.Fatalf("POST /v1/matches answered %s, want 201", response.Status)
			}
			return response.StatusCode == http.StatusCreated
		})

		b.await(`tickyard.match && tickyard.match.room !== %q`, first)
		b.awaitPlay("WebRTC")
		b.await(`!document.getElementById("match").hidden && document.querySelector("#stage canvas")`)
	})
}
