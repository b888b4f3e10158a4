//go:build e2e && linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/impair"
)

const peerPlayers = 200

// A contender starts a server and its load. It returns the server's processes, and what ends
// the load and says what was delivered.
type contender struct {
	name string
	play func(*testing.B, impair.Conditions) ([]*process, func() report)
}

func roomdOn(program build, queue, link, stack string) func(*testing.B, impair.Conditions) ([]*process, func() report) {
	return func(b *testing.B, network impair.Conditions) ([]*process, func() report) {
		s := startBenchClusterOf(b, program, "--webrtc", stack)
		// Every bot plays for real, so that the pod's physics has real work.
		finish := s.play(peerPlayers, link, "--queue", queue, "--rtt", network.RTT.String(), "--loss", fmt.Sprint(network.Loss))
		servers := []*process{s.pod}
		if link == "websocket" {
			servers = append(servers, s.gateway)
		}
		return servers, func() report { defer s.stop(); return finish() }
	}
}

func onFloor(b *testing.B, network impair.Conditions) ([]*process, func() report) {
	server, finish := playFloor(b, peerPlayers, network)
	time.Sleep(warmUp)
	return []*process{server}, finish
}

// installColyseus returns its folder.
func installColyseus(b *testing.B) string {
	version := must(exec.Command(testenv.Program(b, "node"), "-p", "parseInt(process.versions.node)").Output())
	if must(strconv.Atoi(strings.TrimSpace(string(version)))) < 22 {
		testenv.Skip(b, "Colyseus needs Node.js 22 or later on PATH")
	}
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/colyseus")); err != nil {
		b.Fatal(err)
	}
	succeed(b, exec.Command("npm", "install", "--prefix", dir, "--no-audit", "--no-fund"))
	return dir
}

func colyseusIn(dir string) func(*testing.B, impair.Conditions) ([]*process, func() report) {
	return func(b *testing.B, network impair.Conditions) ([]*process, func() report) {
		_, port, _ := net.SplitHostPort(testenv.FreeAddress(b))
		node := func(args ...string) *process {
			cmd := exec.Command("node", args...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "NODE_ENV=production")
			p := start(b, cmd)
			testenv.Await(b, args[0], func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), "ready") })
			return p
		}
		server := node("server.js", port)
		bots := node("bots.js", port, strconv.Itoa(peerPlayers), fmt.Sprint(network.RTT.Milliseconds()), fmt.Sprint(network.Loss))
		time.Sleep(2 * warmUp) // for its compiler too
		return []*process{server}, func() (r report) {
			stopCleanly(b, bots)
			decodeJSON(b, bots.stdout.String(), &r)
			return r
		}
	}
}

// BenchmarkPeers puts the same load on each server in turn, and sets their CPU time side
// by side. docs/performance.md has the method.
func BenchmarkPeers(b *testing.B) {
	contenders := []contender{
		{"floor", onFloor},
		{"bumper", roomdOn(stock, "bumper", "webrtc", "fast")},
		{"released bumper", roomdOn(released(b), "bumper", "webrtc", "fast")},
		{"brawl", roomdOn(stock, "brawl", "webrtc", "fast")},
		{"released brawl", roomdOn(released(b), "brawl", "webrtc", "fast")},
		{"pion", roomdOn(stock, "bumper", "webrtc", "pion")},
		{"relay", roomdOn(stock, "bumper", "websocket", "fast")},
		{"colyseus", colyseusIn(installColyseus(b))},
	}
	for _, c := range []struct {
		name    string
		network impair.Conditions
	}{{"clean", impair.Conditions{}}, {"lossy", impair.Conditions{RTT: 50 * time.Millisecond, Loss: 0.02}}} {
		b.Run(c.name, func(b *testing.B) {
			cost := figures{}
			for b.Loop() {
				for _, server := range contenders {
					cost.add(server.name, server.measure(b, c.network))
				}
			}
			b.Logf("CPU µs per player-second: %s", cost)
			for _, game := range []string{"bumper", "brawl"} {
				for peer, most := range map[string]float64{"floor": 1.6, "colyseus": 0.4, "pion": 0.16, "released " + game: 1} {
					target(b, game+"/"+peer, cost.median(game)/cost.median(peer), most)
				}
			}
		})
	}
}

func (c contender) measure(b *testing.B, network impair.Conditions) float64 {
	servers, finish := c.play(b, network)
	used := rates(func() (sum float64) {
		for _, p := range servers {
			sum += p.microseconds()
		}
		return sum
	})[0]
	r := finish()
	for _, p := range servers {
		p.kill()
	}
	if r.Inputs < 58 || r.Snapshots < 28.5*(1-network.Loss) || r.Snapshots > 31.5 {
		b.Errorf("%s did not carry the load: %.1f inputs and %.1f snapshots a second", c.name, r.Inputs, r.Snapshots)
	}
	return used / peerPlayers
}

var udpSent = regexp.MustCompile(`(?m)^Udp: \d+ \d+ \d+ (\d+)`)

// BenchmarkPacketsDown counts all the datagrams that this machine sends, less the inputs
// that the pod got. That leaves in the bots' ICE checks, and whatever else is running.
func BenchmarkPacketsDown(b *testing.B) {
	s := startBenchCluster(b)
	defer s.play(peerPlayers, "webrtc", "--rtt", "50ms")()
	down := figures{}
	for b.Loop() {
		sent := rates(func() float64 {
			return must(strconv.ParseFloat(string(udpSent.FindSubmatch(must(os.ReadFile("/proc/net/snmp")))[1]), 64))
		}, func() float64 { return metric(b, s.ops, "tickyard_roomd_packets_total") })
		down.add("", (sent[0]-sent[1])/peerPlayers)
	}
	target(b, "packets/player-s", down.median(""), 33)
}
