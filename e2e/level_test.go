//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

const tiledSamples = "../internal/files/tiled/testdata"

// caveModule returns a new game's module, with the rules and the page of a game that has a level.
func caveModule(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "cave")
	succeed(t, tickyard("new", dir))
	if err := errors.Join(
		os.RemoveAll(filepath.Join(dir, "rules")),
		os.RemoveAll(filepath.Join(dir, "web")),
		os.CopyFS(dir, os.DirFS("testdata/cave")),
		os.CopyFS(filepath.Join(dir, "rules", "maps"), os.DirFS(tiledSamples+"/maps")),
		os.WriteFile(filepath.Join(dir, "tickyard.yaml"), []byte("queues: [{name: cave, wait: 0s}]"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	return dir
}

func replaceInFile(t *testing.T, file, old, replacement string) {
	t.Helper()
	text := string(must(os.ReadFile(file)))
	expectText(t, file, text, old)
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(text, old, replacement)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func addLevelChecks(b *tab) {
	eval[bool](b, "%s true", must(os.ReadFile("testdata/browser/level.js")))
}

// checkLevelDrawing compares what the SDK draws with a picture by Tiled.
func checkLevelDrawing(b *tab) {
	addLevelChecks(b)
	byTiled := base64.StdEncoding.EncodeToString(must(os.ReadFile(tiledSamples + "/sampler.png")))
	differences := func(arguments string) int { return eval[int](b, "levelChecks.differences(%q, %s)", byTiled, arguments) }
	const flamePixels = 20
	expect.Equal(b.t, "the pixels that differ from Tiled's", differences("0"), 0)
	expect.Equal(b.t, "those in the torch's second frame", differences("550"), flamePixels)
	expect.Equal(b.t, "those in a view of only the top of a tree", differences("0, [1, 0, 0, 1, -200, 22]"), 0)
	expect.Equal(b.t, "those in a turned view", differences("0, [0, 1, -1, 0, 130, -190]"), 0)
	expect.Equal(b.t, "those of crates drawn one by one", eval[int](b, "levelChecks.crateDifferences()"), 0)
	expect.Equal(b.t, "the seams at an odd scale", eval[int](b, "levelChecks.seams(21.37)"), 0)
	const cave = `probe.match.loadLevel("maps/sampler.tmx")`
	expect.Equal(b.t, "the pond's shape", eval[string](b, cave+`.then((level) => level.object("pond").shape)`), "ellipse")
	expectText(b.t, "the error", eval[string](b, cave+`.then((level) => level.object("lake")).catch((error) => error.message)`), `no object named "lake"`)
	expectText(b.t, "the error", eval[string](b, `probe.match.loadLevel("cave.tmx").catch((error) => error.message)`), `no level named "cave.tmx"`)
}

func TestOneMapServesTheRulesTheBotsAndThePage(t *testing.T) {
	testenv.Isolate(t, func() {
		module, program := caveModule(t), filepath.Join(t.TempDir(), "cave.exe")
		succeed(t, offline(module, "go", "test", "./..."))
		succeed(t, offline(module, "go", "build", "-ldflags=-s -w", "-o", program, "."))
		dev := start(t, offline(module, program, "dev")).awaitReady(t, tutorialAddress)
		bundle := func() string {
			var queues control.QueueList
			decodeJSON(t, must(get(tutorialURL+"/v1/queues")), &queues)
			return tutorialURL + queues.Items[0].Bundle
		}
		build := func() string { return must(get(bundle() + "bundle.json")) }

		_, compressed := download(t, bundle()+"game.wasm")
		t.Logf("game.wasm takes %d bytes", len(compressed))
		expect.Below(t, "the size of game.wasm in gzip", len(compressed), 1_000_000)

		b := openIdleTab(t, tutorialURL+"/?queue=cave")
		b.awaitInk("#stage canvas")
		b.await("probe.match.confirmed().state.taken >= 2") // The bots have found their way over the hill.
		expect.Equal(t, "the desyncs", eval[int](b, "probe.match.stats().desyncs"), 0)
		b.picture("cave")

		checkLevelDrawing(b)
		b.do(chromedp.Navigate(tutorialURL + "/lab/?game=cave"))
		b.awaitInk("#game canvas")
		b.do(chromedp.Navigate("about:blank"))

		sampler := filepath.Join(module, "rules", "maps", "sampler.tmx")
		first := build()
		dev.awaitBuild(t, "Reloaded", func() {
			replaceInFile(t, sampler, `opacity="0.75"`, `opacity="0.5" parallaxx="0.25"`)
			replaceInFile(t, sampler, "\n", "\r\n")
		})
		expect.Equal(t, "the build after a change to the map's looks", build(), first)

		dev.awaitBuild(t, "maps/sampler.tmx: its orientation is staggered", func() { replaceInFile(t, sampler, "orthogonal", "staggered") })
		dev.awaitBuild(t, "Reloaded", func() {
			replaceInFile(t, sampler, "staggered", "orthogonal")
			replaceInFile(t, sampler, `name="laps" type="int" value="3"`, `name="laps" type="int" value="5"`)
		})
		if build() == first {
			t.Errorf("the build is still %s after a change to the map", first)
		}
		b.do(chromedp.Navigate(tutorialURL + "/?queue=cave"))
		b.await("probe.match?.confirmed().state.laps === 5")
		addLevelChecks(b)
		expect.Equal(t, "how far a layer with parallax follows 40 pixels", eval[int](b, "levelChecks.flagShift(40)"), 10)
	})
}

func TestRulesThatImportAnotherModuleGetTheirLevelsCompiledToo(t *testing.T) {
	module, output := caveModule(t), t.TempDir()
	const importer = "package rules\n\nimport _ \"golang.org/x/sync/semaphore\"\n"
	if err := os.WriteFile(filepath.Join(module, "rules", "more.go"), []byte(importer), 0o644); err != nil {
		t.Fatal(err)
	}
	succeed(t, offline(module, "go", "run", ".", "bundle", output))

	wasm := filepath.Join(output, "cave", "game.wasm")
	expectText(t, "the manifest", string(must(os.ReadFile(filepath.Join(output, "cave", "bundle.json")))), loadLibrary(t, wasm).build)
	for _, name := range []string{"sampler.tmx", "tilesets/ground.tsx", "tilesets/ground.png"} {
		if bytes.Contains(must(os.ReadFile(wasm)), must(os.ReadFile(filepath.Join(module, "rules", "maps", name)))) {
			t.Errorf("game.wasm holds %s, want only the compiled level", name)
		}
	}
}
