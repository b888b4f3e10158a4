package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// display is always free, since its socket belongs to the test's network namespace.
const display = ":0"

// A Session is a browser's window, which a test drives with W3C WebDriver.
// A command that fails ends the test.
type Session struct {
	tb  testing.TB
	url string
}

// WebKit starts WebKitGTK, which has Safari's engine, on a virtual display. It
// lives until the test ends. A test can have only one.
func WebKit(tb testing.TB) *Session {
	tb.Helper()
	requireIsolation(tb)
	driver := testenv.Program(tb, "WebKitWebDriver")
	startDisplay(tb)

	address := testenv.FreeAddress(tb)
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(driver, "--port="+port)
	cmd.Env = append(os.Environ(), homeIn(tb.TempDir())...)
	// Without a GPU, compositing would be emulated, which costs more than the games do.
	cmd.Env = append(cmd.Env, "DISPLAY="+display, "GDK_BACKEND=x11", "NO_AT_BRIDGE=1", "WEBKIT_DISABLE_COMPOSITING_MODE=1")
	runForTest(tb, "WebKit", cmd)
	awaitListener(tb, "tcp", address)

	s := &Session{tb, "http://" + address + "/session"}
	var created struct{ SessionID string }
	timeouts := object{"script": testenv.Patience.Milliseconds(), "pageLoad": testenv.Patience.Milliseconds()}
	s.send(http.MethodPost, "", object{"capabilities": object{"alwaysMatch": object{"timeouts": timeouts}}}, &created)
	s.url += "/" + created.SessionID
	return s
}

func startDisplay(tb testing.TB) {
	tb.Helper()
	// With these flags it has only an abstract socket, and no file that two tests could share.
	runForTest(tb, "Xvfb", exec.Command(testenv.Program(tb, "Xvfb"), display, "-nolock", "-nolisten", "unix", "-screen", "0", "1024x768x24"))
	awaitListener(tb, "unix", "@/tmp/.X11-unix/X0")
}

func awaitListener(tb testing.TB, network, address string) {
	tb.Helper()
	testenv.Await(tb, "a listener on "+address, func() bool {
		conn, err := net.Dial(network, address)
		return err == nil && conn.Close() == nil
	})
}

// Open returns once a page has loaded.
func (s *Session) Open(url string) {
	s.tb.Helper()
	s.send(http.MethodPost, "/url", object{"url": url}, nil)
}

// Evaluate decodes the value of a JavaScript expression into result. It waits for a promise.
func (s *Session) Evaluate(expression string, result any) {
	s.tb.Helper()
	s.send(http.MethodPost, "/execute/sync", object{"script": "return (" + expression + ")", "args": []any{}}, result)
}

// Hold presses the key that types a character, and returns its release.
func (s *Session) Hold(character string) (release func()) {
	s.tb.Helper()
	act := func(action string) {
		keyboard := object{"type": "key", "id": "keyboard", "actions": []object{{"type": action, "value": character}}}
		s.send(http.MethodPost, "/actions", object{"actions": []object{keyboard}}, nil)
	}
	act("keyDown")
	return func() { act("keyUp") }
}

// Screenshot returns what the page shows, as a PNG.
func (s *Session) Screenshot() (png []byte) {
	s.tb.Helper()
	s.send(http.MethodGet, "/screenshot", nil, &png)
	return png
}

type object = map[string]any

func (s *Session) send(method, path string, parameters object, result any) {
	s.tb.Helper()
	if err := call(method, s.url+path, parameters, result); err != nil {
		s.tb.Fatalf("WebDriver's %s %s with %.300v: %v", method, path, parameters, err)
	}
}

func call(method, url string, parameters object, result any) error {
	var body bytes.Buffer
	if parameters != nil {
		if err := json.NewEncoder(&body).Encode(parameters); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, url, &body)
	if err != nil {
		return err
	}
	client := http.Client{Timeout: 2 * testenv.Patience} // The driver's own timeouts come first.
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return json.Unmarshal(answer, &struct{ Value any }{result})
}
