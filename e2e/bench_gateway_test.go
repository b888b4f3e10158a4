//go:build e2e && linux

package e2e

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/transport/impair"
)

// onWebSocket plays bumper through a gateway, with a share of the bots checking hashes.
func onWebSocket(encrypted bool, checking string) load {
	return func(b *testing.B, players int, _ impair.Conditions) ([]*process, func() report) {
		s := startBenchCluster(b)
		s.botsAsUsual = true
		if encrypted {
			s.useTLS()
		}
		finish := s.play(players, "websocket", "--queue", "bumper", "--checking", checking)
		return []*process{s.pod, s.gateway}, func() report { defer s.stop(); return finish() }
	}
}

// BenchmarkWebSocket measures what the WebSocket costs the gateway and the pod together.
// docs/performance.md has the method.
func BenchmarkWebSocket(b *testing.B) {
	b.Run("colyseus", compareWebSocketWithColyseus)
	b.Run("crowd", compareCrowdWithFew)
	b.Run("delay", compareDelayWithRelease)
}

func compareWebSocketWithColyseus(b *testing.B) {
	contenders := []contender{
		{"plain", onWebSocket(false, "100%")},
		{"tls", onWebSocket(true, "100%")},
		{"colyseus", colyseusIn(installColyseus(b))},
	}
	cost := figures{}
	for b.Loop() {
		for _, c := range contenders {
			cost.add(c.name, measureTogether(b, impair.Conditions{}, c)[c.name])
		}
	}
	b.Logf("CPU µs per player-second: %s", cost)
	target(b, "plain/colyseus", cost.median("plain")/cost.median("colyseus"), 0.7)
	target(b, "tls/colyseus", cost.median("tls")/cost.median("colyseus"), 0.85)
}

func compareCrowdWithFew(b *testing.B) {
	cost := figures{}
	measure := func(name string, players int) {
		s := startBenchCluster(b)
		defer s.stop()
		finish := s.play(players, "websocket", "--queue", "bumper", "--checking", "5%")
		used := rates(s.pod.microseconds, s.gateway.microseconds)
		cost.add(name, (used[0]+used[1])/float64(players))
		contender{name: name}.checkDelivered(b, impair.Conditions{}, finish())
	}
	for b.Loop() {
		measure("104", 104)
		measure("1000", 1000)
	}
	b.Logf("CPU µs per player-second: %s", cost)
	target(b, "1000/104", cost.median("1000")/cost.median("104"), 1)
}

// compareDelayWithRelease takes the release as the path without batching, since its gateway wakes
// for each packet. The two clusters run at the same time, because the pauses of a machine delay
// more packets than batching does, and both must meet the same ones.
func compareDelayWithRelease(b *testing.B) {
	unbatched, batched := figures{}, figures{}
	for b.Loop() {
		before, today := startBenchClusterOf(b, released(b)), startBenchCluster(b)
		var measuring sync.WaitGroup
		measuring.Go(func() { measureDelay(b, before, unbatched) })
		measuring.Go(func() { measureDelay(b, today, batched) })
		measuring.Wait()
		before.stop()
		today.stop()
	}
	b.Logf("the release: %s", unbatched)
	b.Logf("today: %s", batched)
	for name, limit := range map[string]float64{"mean ms": 8, "ping p50 ms": 8, "ping p99 ms": 8, "missed in 10000": 0} {
		target(b, "added "+name, batched.median(name)-unbatched.median(name), limit)
	}
}

// measureDelay plays one round on a cluster. The pod measures round trips in whole ticks, so a
// socket's pings time the gateway alone.
func measureDelay(b *testing.B, s *benchCluster, f figures) {
	s.botsAsUsual = true
	finish := s.play(peerPlayers, "websocket", "--queue", "bumper", "--checking", "5%")
	rtt := func(part string) func() float64 {
		return func() float64 { return metric(b, s.ops, "tickyard_roomd_rtt_seconds_"+part, "websocket") }
	}
	grown := rates(rtt("sum"), rtt("count"))
	f.add("mean ms", 1000*grown[0]/grown[1])
	pings := pingGateway(b, s.front)
	f.add("ping p50 ms", pings[len(pings)/2])
	f.add("ping p99 ms", pings[len(pings)*99/100])
	f.add("missed in 10000", 1e4*finish().Missed)
}

// pingGateway returns the round trips of WebSocket pings in ms, shortest first. It ends before
// the gateway gives up waiting for a hello.
func pingGateway(b *testing.B, address string) (trips []float64) {
	// With this interval, the pings meet a poller at every point of its turn.
	const interval = 17 * time.Millisecond
	ws, _, err := websocket.Dial(b.Context(), "ws://"+address+"/v1/connect", nil) //nolint:bodyclose // the library owns the body
	if err != nil {
		b.Fatal(err)
	}
	defer ws.CloseNow()
	open := ws.CloseRead(b.Context())
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for range 400 {
		<-ticker.C
		sent := time.Now()
		if err := ws.Ping(open); err != nil {
			b.Fatal(err)
		}
		trips = append(trips, time.Since(sent).Seconds()*1000)
	}
	slices.Sort(trips)
	return trips
}

// BenchmarkIdleConnection compares what a player on WebRTC costs today's gateway and the release's.
// The figures leave out what a gateway takes with no players.
func BenchmarkIdleConnection(b *testing.B) {
	programs, f := []build{released(b), stock}, figures{}
	for b.Loop() {
		for _, program := range programs {
			s := startBenchClusterOf(b, program)
			emptyCPU, emptyMemory := rates(s.gateway.microseconds)[0], s.gateway.resident()
			finish := s.play(peerPlayers, "webrtc", "--queue", "bumper", "--checking", "5%")
			f.add(string(program)+" µs", (rates(s.gateway.microseconds)[0]-emptyCPU)/peerPlayers)
			f.add(string(program)+" kB", (s.gateway.resident()-emptyMemory)/peerPlayers)
			f.add(string(program)+" empty µs", emptyCPU)
			finish()
			s.stop()
		}
	}
	b.Logf("a player's cost: %s", f)
	for name, unit := range map[string]string{"CPU": " µs", "memory": " kB"} {
		target(b, name+"/release", f.median(string(stock)+unit)/f.median(string(programs[0])+unit), 0.5)
	}
}
