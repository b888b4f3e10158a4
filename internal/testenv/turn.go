package testenv

import (
	"fmt"
	"net/netip"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// TURNAddress is where [Coturn] listens, on UDP and TCP.
var TURNAddress = netip.AddrPortFrom(ProxyIP, 3478)

// The ports that coturn relays from, which are below those that the kernel hands out.
const firstRelayPort, lastRelayPort = 20_000, 20_099

// Coturn runs a TURN server that takes credentials made from a secret, until it is
// stopped or the test ends. It must run inside [Isolate].
func Coturn(t *testing.T, secret string) (stop func()) {
	t.Helper()
	requireIsolation(t)
	dir := t.TempDir()
	cmd := exec.Command(Program(t, "turnserver"), "-n", "--no-cli", "--no-tls", "--no-dtls", "--relay-threads=1",
		"--listening-ip", ProxyIP.String(), "--relay-ip", ProxyIP.String(), fmt.Sprint("--listening-port=", TURNAddress.Port()),
		fmt.Sprint("--min-port=", firstRelayPort), fmt.Sprint("--max-port=", lastRelayPort),
		"--use-auth-secret", "--static-auth-secret", secret, "--realm", "test", "--no-tcp-relay", "--user-quota=16",
		"--denied-peer-ip=0.0.0.0-255.255.255.255", "--denied-peer-ip=::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", "--allowed-peer-ip", ServerIP.String(),
		"--log-file", "stdout", "--pidfile", filepath.Join(dir, "pid"), "--db", filepath.Join(dir, "db"))
	check(t, cmd.Start())
	stop = sync.OnceFunc(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	t.Cleanup(stop)
	awaitListener(t, "coturn", TURNAddress.String())
	return stop
}

// OnlyThroughTURN has the network lose all UDP to some ports, but for what [Coturn]
// relays. It must run inside [Isolate].
func OnlyThroughTURN(t *testing.T, first, last uint16) {
	t.Helper()
	requireIsolation(t)
	// The first rule delivers to every address of the host, so it has to move down.
	// Nobody has the gateways' addresses.
	const rules = `route add default via %s table 7
		rule add pref 1 ipproto udp sport %d-%d lookup local
		rule add pref 2 ipproto udp dport %d-%d lookup 7
		rule add pref 3 lookup local
		rule del pref 0
`
	gateways := map[string]string{"-4": "10.77.0.254"}
	if hasIPv6() {
		gateways["-6"] = "fd77::fe"
	}
	for family, gateway := range gateways {
		cmd := exec.Command(ipProgram(t), family, "-batch", "-")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(rules, gateway, firstRelayPort, lastRelayPort, first, last))
		if output, err := cmd.CombinedOutput(); err != nil {
			Skip(t, "cannot route by port: %v: %s", err, output)
		}
	}
}

func requireIsolation(t *testing.T) {
	t.Helper()
	if !Isolated() {
		t.Fatal("this must run inside testenv.Isolate")
	}
}
