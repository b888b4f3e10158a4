//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"io/fs"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// exampleVariable names the built example, for the test's second run, which has no network.
const exampleVariable = "TICKYARD_TEST_EXAMPLE"

// copyCheckout copies files of the checkout to the same places under dir.
func copyCheckout(t *testing.T, dir string, patterns ...string) {
	t.Helper()
	checkout := os.DirFS("..")
	for _, pattern := range patterns {
		for _, name := range must(fs.Glob(checkout, pattern)) {
			target := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(target, must(fs.ReadFile(checkout, name)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// buildExample packs the SDK, installs it in a copy of examples/vite, and returns the folder that Vite built.
func buildExample(t *testing.T) string {
	testenv.Program(t, "npm")
	checkout, copied := t.TempDir(), t.TempDir() // apart, so that the example can find only the tarball
	copyCheckout(t, checkout, "LICENSE", "tsconfig.json", "web/sdk/*.*")
	copyCheckout(t, copied, "examples/vite/*.*", "examples/vite/src/*")
	example := filepath.Join(copied, "examples", "vite")
	in := func(dir, name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(),
			"npm_config_prefer_offline=true", "npm_config_audit=false", "npm_config_fetch_retries=0",
			// The example's compiler packs too, which spares a second install.
			"PATH="+filepath.Join(example, "node_modules", ".bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
			"VITE_QUEUE=solo", "VITE_GATEWAY=http://"+netip.AddrPortFrom(testenv.ServerIP, 8080).String())
		return cmd
	}
	if install := start(t, in(example, "npm", "ci", "--engine-strict")); install.wait(t) != 0 {
		testenv.Skip(t, "needs the npm registry and a recent Node.js: %s", &install.stderr)
	}
	succeed(t, in(checkout, "npm", "pack", "./web/sdk"))
	succeed(t, in(example, "npm", "install", "--no-save", must(filepath.Glob(filepath.Join(checkout, "*.tgz")))[0]))

	if _, err := os.Stat(filepath.Join(example, "node_modules/@tickyard/sdk/LICENSE")); err != nil {
		t.Errorf("the package has no licence: %v", err)
	}
	const imports = `console.log(...Object.keys(await import("@tickyard/sdk")), await import("@tickyard/sdk/seat.js").catch((e) => e.code))`
	if got := succeed(t, in(example, "node", "--input-type=module", "-e", imports)); got != "Client Controls TickyardError ERR_PACKAGE_PATH_NOT_EXPORTED\n" {
		t.Errorf("with no window, importing the package and a private file gives %q", got)
	}

	// The checks of the SDK's JSDoc must hold of the declarations made from it.
	checks := strings.NewReplacer("../sdk/tickyard.js", "@tickyard/sdk", "../../games/bumper/", "./", "../../internal/engine/sim/testdata/", "./")
	for _, file := range []string{"../web/test/types.ts", "../internal/engine/sim/testdata/awkward.d.ts"} {
		text := checks.Replace(string(must(os.ReadFile(file))))
		if err := os.WriteFile(filepath.Join(example, "src", filepath.Base(file)), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	succeed(t, in(example, "npm", "run", "build"))
	return filepath.Join(example, "dist")
}

// hostExample serves the built example, with scripts that report on it, from an origin of its own.
func hostExample(t *testing.T) string {
	dist, mux := os.Getenv(exampleVariable), http.NewServeMux()
	scripts := fmt.Sprintf("<head><script>%s%s</script>", probeScript, must(os.ReadFile("testdata/browser/report.js")))
	mux.Handle("/{$}", htmlPage(strings.Replace(string(must(os.ReadFile(filepath.Join(dist, "index.html")))), "<head>", scripts, 1)))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*") // to a sandboxed page, even its own modules are foreign
		http.FileServer(http.Dir(dist)).ServeHTTP(w, r)
	})
	return serveBeside(t, mux)
}

func htmlPage(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, text)
	}
}

// The colours of examples/vite/src/scene.ts.
var (
	ownColour   = color.RGBA{0xff, 0xd2, 0x3f, 0xff}
	grassColour = color.RGBA{0x1f, 0x7a, 0x4d, 0xff}
)

// find returns how many pixels of the screen have a colour, and their middle.
func (b *tab) find(colour color.RGBA) (count int, middle point) {
	b.t.Helper()
	screen := must(png.Decode(bytes.NewReader(perform(b, chromedp.CaptureScreenshot()))))
	for y := range screen.Bounds().Dy() {
		for x := range screen.Bounds().Dx() {
			if color.RGBAModel.Convert(screen.At(x, y)) == colour {
				count, middle = count+1, point{middle.X + float64(x), middle.Y + float64(y)}
			}
		}
	}
	return count, point{middle.X / float64(count), middle.Y / float64(count)}
}

// visit opens a page, and keeps the example's last word in the global named report.
func (b *tab) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
	eval[bool](b, `addEventListener("message", ({ data }) => (globalThis.report = data)), true`)
	b.await("globalThis.report")
}

// playExample moves the player down, in the room and on the screen.
func (b *tab) playExample(sandboxed bool) {
	b.t.Helper()
	b.await(`report.playing && report.stats.link === "webrtc"`)
	if got := eval[bool](b, "report.sandboxed"); got != sandboxed {
		b.t.Errorf("storage and cookies are forbidden: %t, want %t", got, sandboxed)
	}
	var drawnFrom point
	testenv.Await(b.t, "the pitch and the player to be drawn", func() bool {
		grass, _ := b.find(grassColour)
		own, at := b.find(ownColour)
		drawnFrom = at
		return grass > 100_000 && own > 100
	})
	from := eval[point](b, "report.pos")
	b.click("body") // a frame hears keys only once it has the focus
	release := b.hold("ArrowDown")
	b.await(`report.pos.y > %f + 2 && report.stats.link === "webrtc"`, from.Y)
	release()
	testenv.Await(b.t, "the player to be drawn lower", func() bool {
		_, at := b.find(ownColour)
		return at.Y > drawnFrom.Y+40
	})
	if faults := eval[[]string](b, "report.faults"); len(faults) > 0 || eval[bool](b, "report.stats.desyncs > 0") {
		b.t.Errorf("the page had faults %q and stats %v", faults, eval[any](b, "report.stats"))
	}
}

func TestBrowserPlaysWithThePackageInVite(t *testing.T) {
	testenv.Program(t, "chromium", "chromium-browser", "google-chrome") // before the install, which takes a while
	if !testenv.Isolated() {
		t.Setenv(exampleVariable, buildExample(t))
	}
	testenv.Isolate(t, func() {
		example := hostExample(t)
		portal := serveBeside(t, htmlPage(fmt.Sprintf(`<!doctype html><body style="margin: 0">
			<iframe sandbox="allow-scripts" src=%q style="display: block; width: 100vw; height: 100vh; border: 0"></iframe>`, example)))
		site := startSite(t, "fast", "--origin", example, "--origin", "null")
		b := openTab(t, "about:blank")

		t.Log("from another origin")
		b.visit(example)
		b.playExample(false)

		t.Log("in a sandboxed frame of a third")
		b.visit(portal)
		b.playExample(true)

		t.Log("from an origin that the gateway was not given")
		b.visit(hostExample(t))
		b.await(`report.text.includes("--origin")`)

		served := slices.DeleteFunc([]string{"tickyard.js", "package.json", "tsconfig.json", "README.md"}, func(name string) bool {
			_, err := get(site.url + "/sdk/" + name)
			return err != nil
		})
		if !slices.Equal(served, []string{"tickyard.js"}) {
			t.Errorf("of the package's files, the gateway serves %v", served)
		}
	})
}
