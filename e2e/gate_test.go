//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/lab"
	"github.com/tickyard/tickyard/internal/engine/lab/golden"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

// figuresFrom reads the start of a scene in the WebAssembly's memory.
func figuresFrom(scene []byte) (f lab.Figures) {
	copy(sim.Bytes(&f), scene)
	return f
}

func TestTheGateAsWebAssembly(t *testing.T) {
	t.Parallel()
	libraries := map[string]*library{}
	for _, s := range golden.Scenarios(t) {
		if libraries[s.Game] == nil {
			libraries[s.Game] = loadLibrary(t, filepath.Join(stock.bundles(), s.Game, "lab.wasm"))
		}
		lib, settings := libraries[s.Game], sim.Bytes(&s.Settings)
		copy(lib.memory(lib.call("lab_settings"), uint64(len(settings))), settings)
		lib.call("lab_start")
		lib.call("lab_step", uint64(s.Ticks))
		s.Check(t, figuresFrom(lib.memory(lib.call("lab_scene"), 256)))
	}
}

const gateInBrowser = `(async (bundle, settings, ticks) => {
	const { Library } = await import("/sdk/library.js");
	const library = await Library.load(new URL(bundle, location).href, "lab.wasm");
	library.bytes(library.call("lab_settings")).set(Uint8Array.fromBase64(settings));
	library.call("lab_start");
	library.call("lab_step", ticks);
	return library.bytes(library.call("lab_scene"), 256).toBase64();
})(%q, %q, %d)`

func TestTheGateInABrowser(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		site := startSite(t, "fast")
		tab := openTab(t, site.url+"/lobby/icon.svg")
		checkGate(t, site, func(script string) string { return eval[string](tab, "%s", script) })
	})
}

func TestTheGateInWebKit(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		site := startSite(t, "fast")
		w := openWebKit(t)
		w.Open(site.url + "/replay/") // It runs nothing until it is given a file.
		checkGate(t, site, func(script string) string { return evalInWebKit[string](w, "%s", script) })
	})
}

// checkGate plays every scenario in a browser, which evaluate gives a script to.
func checkGate(t *testing.T, site site, evaluate func(script string) string) {
	t.Helper()
	for _, s := range golden.Scenarios(t) {
		settings := base64.StdEncoding.EncodeToString(sim.Bytes(&s.Settings))
		scene := evaluate(fmt.Sprintf(gateInBrowser, site.bundleOf(t, s.Game), settings, s.Ticks))
		s.Check(t, figuresFrom(must(base64.StdEncoding.DecodeString(scene))))
	}
}

func TestTheLabCommandGivesTheGoldenRun(t *testing.T) {
	printed := succeed(t, tickyard(strings.Fields("lab --json --game brawl --players 6 --ticks 900 --seed 10 --rtt 400ms --jitter 60ms"+
		" --loss 20% --reorder 0.2 --duplicate 0.2 --bandwidth 80 --redundancy 4 --mode real --acks per-key")...))
	var got struct {
		Hash string
		lab.Figures
		Divergence struct{ Avg, Peak float64 }
	}
	decodeJSON(t, printed, &got)
	if got.Divergence.Peak == 0 {
		t.Fatalf("lab printed %s, want some divergence on so bad a network", printed)
	}
	must(fmt.Sscanf(got.Hash, "%x", &got.Figures.Hash))
	scenarios := golden.Scenarios(t)
	scenarios[slices.IndexFunc(scenarios, func(s golden.Scenario) bool { return s.Name == "brawl/everything" })].Check(t, got.Figures)
}

func download(t *testing.T, url string) (http.Header, []byte) {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.Header, must(io.ReadAll(response.Body))
}

func TestAPlayerDownloadsLittleWebAssemblyAndOnlyOnce(t *testing.T) {
	// Royale has the limit of every game with a level and the current solver.
	limits := map[string]int{"bumper": 900_000, "brawl": 900_000, "royale": 1_000_000}
	address := testenv.FreeAddress(t)
	startDev(t, address)
	var queues control.QueueList
	decodeJSON(t, must(get("http://"+address+"/v1/queues")), &queues)
	if len(queues.Items) < 2 {
		t.Fatalf("the queues are %+v, want one for each stock game", queues.Items)
	}
	for _, q := range queues.Items {
		header, body := download(t, "http://"+address+q.Bundle+"game.wasm")
		t.Logf("%s: %d bytes", q.Game, len(body))
		plain := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(body)))))
		if len(body) > limits[q.Game] {
			t.Errorf("%s takes %d bytes, want at most %d", q.Game, len(body), limits[q.Game])
		}
		if !bytes.HasPrefix(plain, []byte("\x00asm")) {
			t.Errorf("%s begins with %.8q, want WebAssembly", q.Game, plain)
		}
		expectText(t, "Cache-Control", header.Get("Cache-Control"), "immutable")
	}
}
