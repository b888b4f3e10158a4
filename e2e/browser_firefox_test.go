//go:build e2e

package e2e

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
)

//go:embed testdata/browser/autopilot.js
var autopilotScript string

// An autopilotReport is what the autopilot posts.
type autopilotReport struct {
	Status   string
	Faults   []string
	Traffic  traffic
	Position point
	Painted  bool
	Desyncs  int
}

func TestBrowserFirefoxPlaysOnWebRTC(t *testing.T) {
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		s.udp.Set(testenv.Conditions{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05})
		var latest atomic.Pointer[autopilotReport]
		latest.Store(&autopilotReport{})
		url := s.strictly(t, map[string]http.HandlerFunc{
			// The lobby's script starts by importing the test's.
			"/lobby/lobby.js": func(w http.ResponseWriter, _ *http.Request) {
				writeScript(w, `import "/autopilot.js"; import "/lobby/lobby.js?itself";`)
			},
			"/autopilot.js": func(w http.ResponseWriter, _ *http.Request) { writeScript(w, probeScript+autopilotScript) },
			"/report": func(_ http.ResponseWriter, r *http.Request) {
				var seen autopilotReport
				if json.NewDecoder(r.Body).Decode(&seen) == nil {
					latest.Store(&seen)
				}
			},
		})
		browser.Firefox(t, url+"/?queue=solo")
		defer func() { t.Logf("Firefox last reported %+v", *latest.Load()) }()

		testenv.Await(t, "the player to move and be drawn", func() bool {
			seen := latest.Load()
			return seen.Position.Y > 2 && seen.Painted
		})
		expectPlayOnChannel(t, func() traffic { return latest.Load().Traffic })
		if seen := latest.Load(); len(seen.Faults) > 0 || seen.Desyncs > 0 {
			t.Errorf("the page had the faults %q and %d desyncs, want none", seen.Faults, seen.Desyncs)
		}
	})
}

func writeScript(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/javascript")
	_, _ = w.Write([]byte(text))
}
