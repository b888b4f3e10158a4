package testenv

import (
	"bytes"
	"flag"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// The addresses of a test's own network, besides loopback. Firefox does not
// connect to loopback, so browser tests need them.
var (
	// ServerIP is the source address of the default route.
	ServerIP = netip.MustParseAddr("10.77.0.1")
	// ProxyIP is for a [Proxy] that stands in front of the same port on ServerIP.
	ProxyIP = netip.MustParseAddr("10.77.0.2")
	// ServerIPv6 exists if the kernel has IPv6.
	ServerIPv6 = netip.MustParseAddr("fd77::1")
)

// outsideVariable tells a re-executed test which network namespace it left.
const outsideVariable = "TICKYARD_TEST_OUTSIDE_NAMESPACE"

// Isolate runs body in a new network namespace, from which no packet can
// leave. Programs that body starts are in it too.
//
// It runs the test binary again for this one test, so the code on the way to
// the call runs twice: call it first, or just after t.Parallel. The test is
// skipped where namespaces are not to be had.
func Isolate(t *testing.T, body func()) {
	t.Helper()
	if Isolated() {
		if err := buildNetwork(ipProgram(t)); err != nil {
			Skip(t, "cannot build a network in the namespace: %v", err)
		}
		body()
		return
	}
	ipProgram(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, flagsFor(t)...)
	cmd.Env = append(os.Environ(), outsideVariable+"="+currentNamespace())
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = 5 * time.Second // a stray child may hold the pipe
	if err := startInNamespace(cmd); err != nil {
		Skip(t, "cannot make a network namespace: %v", err)
	}
	err = cmd.Wait()
	// The prefix keeps tools that read test output from seeing two tests.
	transcript := "in the namespace:\n| " + strings.ReplaceAll(strings.TrimSpace(output.String()), "\n", "\n| ")
	switch {
	case err == nil && strings.Contains(transcript, "--- PASS: "+t.Name()+" ("):
		t.Log(transcript)
	case err == nil && strings.Contains(transcript, "--- SKIP: "+t.Name()+" ("):
		Skip(t, "%s", transcript)
	default:
		t.Fatalf("the test did not pass (%v) %s", cmd.ProcessState, transcript)
	}
}

// Isolated reports whether this process runs inside [Isolate].
func Isolated() bool {
	outside := os.Getenv(outsideVariable)
	return outside != "" && outside != currentNamespace()
}

func currentNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/net")
	return name
}

func ipProgram(t *testing.T) string {
	t.Helper()
	return Program(t, "ip", "/usr/sbin/ip", "/sbin/ip")
}

// flagsFor returns the flags that make the test binary run t alone.
func flagsFor(t *testing.T) []string {
	levels := strings.Split(t.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	flags := []string{"-test.v", "-test.run=" + strings.Join(levels, "/")}
	if deadline, ok := t.Deadline(); ok {
		// The child times out first, so that its stacks are the ones printed.
		flags = append(flags, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	for _, name := range []string{"test.short", "test.gocoverdir", "test.artifacts", "test.outputdir"} {
		if f := flag.Lookup(name); f != nil && f.Value.String() != f.DefValue {
			flags = append(flags, "-"+name+"="+f.Value.String())
		}
	}
	return flags
}

func hasIPv6() bool {
	setting, err := os.ReadFile("/proc/sys/net/ipv6/conf/default/disable_ipv6")
	return err == nil && string(setting) == "0\n"
}
