//go:build e2e && linux

package e2e

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	svc "github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/roomd"
)

const (
	loopFunction = "loop.(*Loop).Run" // as stacks name the tick loop
	costPlayers  = 96
	costWarmUp   = 12 * time.Second // past the kick-off, and until every buffer has grown
)

// BenchmarkAllocations counts those of a pod's loop, under bots that play each game.
func BenchmarkAllocations(b *testing.B) {
	allocations := 0
	for b.Loop() {
		for _, g := range []*game.Game{bumper.Game, brawl.Game} {
			playOn(b, testgame.Sim(g), func() { allocations += turnAllocationsDuring(b, window) })
		}
	}
	target(b, "allocations", float64(allocations), 0)
}

// playOn calls measure while bots play on a pod in this process.
func playOn(b *testing.B, g *sim.Game, measure func()) {
	servers, address := startBacking(b), testenv.FreeAddress(b)
	gateway, _ := servers.service(b, "gateway", "--listen", address)
	defer gateway.kill()
	matchmaker, _ := servers.service(b, "matchmaker")
	defer matchmaker.kill()

	ctx, stop := context.WithCancel(b.Context())
	log, stopped := slog.New(slog.DiscardHandler), make(chan error)
	env := svc.Env{
		Store: must(store.Open(ctx, servers.redis)), Bus: must(bus.Open(servers.nats, log)), Keys: must(token.NewKeys(secret)),
		Log: log, Metrics: prometheus.NewRegistry(), Ready: func() {},
	}
	defer env.Store.Close()
	defer env.Bus.Close()
	go func() {
		stopped <- roomd.Run(ctx, env, roomd.Settings{
			ID: "pod", Listener: must(net.Listen("tcp", "127.0.0.1:0")), UDP: netip.MustParseAddrPort("127.0.0.1:0"), WebRTC: "fast",
			Loops: 1, MaxSeats: costPlayers, Games: []roomd.Game{{Game: g, Bundle: must(bundle.Read(stock.bundles(), g.Name, g.Build))}},
		})
	}()
	defer func() { stop(); <-stopped }()
	gateway.awaitReady(b, address)

	bots := startLoadtest(b, address, costPlayers, "--queue", g.Name, "--ramp", "2s", "--duration", "10m")
	time.Sleep(costWarmUp)
	measure()
	interrupt(b, bots)
	if r := finishLoadtest(b, bots); r.Transports["webrtc"] != costPlayers || r.Inputs < 58 || r.Snapshots < 29 {
		b.Fatalf("%s did not carry the whole load: %+v", g.Name, r)
	}
}

// turnAllocationsDuring counts every allocation that the tick loop makes, where
// packets are read, rooms are stepped and packets are sent. The heartbeat to
// Redis, which does not grow with ticks or packets, is left out.
func turnAllocationsDuring(b *testing.B, d time.Duration) (total int) {
	var stacks strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&stacks, 1); err != nil {
		b.Fatal(err)
	}
	if !strings.Contains(stacks.String(), loopFunction) {
		b.Fatalf("no goroutine is in %s, so nothing would be counted; give loopFunction the tick loop's name", loopFunction)
	}
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := loopAllocations()
	time.Sleep(d)
	for site, after := range loopAllocations() {
		if n := after - before[site]; n > 0 {
			total += n
			b.Logf("%d allocations in %s", n, site)
		}
	}
	return total
}

// loopAllocations returns the profiled allocations of the tick loop, by stack. Go fills a
// type assertion's cache once in a process's life, at a random call, and that is left out.
func loopAllocations() map[string]int {
	runtime.GC()
	runtime.GC() // the profile lags by two cycles
	records := make([]runtime.MemProfileRecord, 1<<15)
	n, _ := runtime.MemProfile(records, true)
	sites := map[string]int{}
	for _, r := range records[:n] {
		var stack []string
		for frames, more := runtime.CallersFrames(r.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack = append(stack, frame.Function)
		}
		site := strings.Join(stack, " < ")
		if strings.Contains(site, loopFunction) && !strings.Contains(site, "buildTypeAssertCache") {
			sites[site] += int(r.AllocObjects)
		}
	}
	return sites
}
