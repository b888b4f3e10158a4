//go:build e2e

package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestAPodWithNoFixedPortIsProbedByItsSocketAndScrapedThroughAnother(t *testing.T) {
	t.Parallel()
	b, socket := startBacking(t), "unix:"+filepath.Join(shortTempDir(t), "ops")
	_, ops := b.service(t, "matchmaker")
	probe := func(path string) (int, string) {
		p := start(t, tickyard("probe", "--ops-listen", socket, path))
		return p.wait(t), p.stdout.String() + p.stderr.String()
	}
	if status, said := probe("/readyz"); status != 1 || !strings.Contains(said, "no answer at "+socket) {
		t.Errorf("with no pod, probe exited with %d and said %q; want 1 and that there was no answer", status, said)
	}
	for _, id := range []string{"first", "after-a-crash"} {
		pod := start(t, tickyard("roomd", "--id", id, "--listen", "127.0.0.1:0", "--ops-listen", socket, "--redis", b.redis, "--nats", b.nats))
		testenv.Await(t, "the probe to pass", func() bool { status, _ := probe("/readyz"); return status == 0 })
		if status, said := probe("/nothing"); status != 1 || !strings.Contains(said, "404") {
			t.Errorf("for a wrong path, probe exited with %d and said %q; want 1 and a 404", status, said)
		}
		if text, err := get("http://" + ops + "/pods/" + id + "/metrics"); err != nil || !strings.Contains(text, "\ntickyard_roomd_rooms") {
			t.Errorf("the metrics of %s are %.80q (%v), want a roomd's", id, text, err)
		}
		rival := start(t, tickyard("matchmaker", "--ops-listen", socket))
		rival.expectFailure(t, 1, "choose another --ops-listen")
		pod.kill()
	}
	if _, err := get("http://" + ops + "/pods/nobody/metrics"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("asking for an unknown pod gave %v, want a 404", err)
	}
}

func TestAServiceWaitsForARedisThatStartsAfterIt(t *testing.T) {
	t.Parallel()
	b, late, ops := startBacking(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
	p := start(t, tickyard("matchmaker", "--redis", "redis://"+late, "--nats", b.nats, "--ops-listen", ops, "--connect-for", "5m"))
	testenv.Await(t, "the first failure", func() bool { return strings.Contains(p.stderr.String(), "waiting to connect") })
	l, err := net.Listen("tcp", late)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	go forward(l, strings.TrimPrefix(b.redis, "redis://"))
	p.awaitReady(t, ops)

	impatient := start(t, tickyard("matchmaker", "--redis", "redis://"+testenv.FreeAddress(t), "--connect-for", "1s"))
	impatient.expectFailure(t, 1, "check --redis")
}

func forward(l net.Listener, to string) {
	for {
		near, err := l.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", to)
		if err != nil {
			near.Close()
			continue
		}
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		go func() { _, _ = io.Copy(near, far); near.Close() }()
	}
}

// shortTempDir leaves out the test's name, since a socket's path must be short.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "ops")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
