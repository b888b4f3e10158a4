// Package services tests the services together in one process, where the race
// detector sees them all.
package services

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	vault "github.com/tickyard/tickyard/e2e/testdata/vault/rules"
	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/matchmaker"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/roomd"
)

// TestMain runs at least four tests at once, since they spend most of their time waiting
// for leases and ticks. The -parallel flag overrides that.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

const config = `
queues:
  - {name: solo, game: tally, teams: 1, bots: false}
  - {name: pair, game: tally, teams: 2, min_players: 2, bots: false}
  - {name: filled, game: tally, teams: 2, team_size: 2, min_players: 2, wait: 100ms}
  - {name: short, game: tally, teams: 2, min_players: 2, options: {end_at: 240}}
  - {name: broken, game: tally, teams: 1, options: {panic_at: 30}}
  - {name: big, teams: 1}
  - {name: sides, game: tally, teams: 2, team_size: 2, min_players: 4, bots: false}
  - {name: rated, game: tally, teams: 2, rated: true, skill_window: 50, options: {end_at: 120}}
  - {name: long, game: tally, teams: 2, team_size: 2, max_players: 2, rated: true, options: {end_at: 480}}
  - {name: open, game: tally, teams: 2, team_size: 2, max_players: 3, wait: 0s, backfill: true}
  - {name: arena, game: tally, teams: 3, arena: true}
`

var games = []*game.Game{testgame.Game, testgame.Big, vault.Game, testgame.HiddenKnockout}

type cluster struct {
	t           *testing.T
	redis, nats string
	region      string // of the services that are started from now on
	stopNATS    func()
	keys        *token.Keys
	store       *store.Store
	direct      *redis.Client
	reads       atomic.Int32
	config      atomic.Value // the text that its matchmakers read
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newCluster starts Redis and NATS, and no service.
func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{t: t, keys: must(token.NewKeys(strings.Repeat("s", 32)))}
	c.startBacking()
	return c
}

func (c *cluster) startBacking() {
	var stopRedis func()
	var err error
	if c.redis, stopRedis, err = embedded.Redis(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(stopRedis)
	if c.nats, c.stopNATS, err = embedded.NATS(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(c.stopNATS)
	c.store, c.direct = must(store.Open(c.t.Context(), c.redis)), redis.NewClient(must(redis.ParseURL(c.redis)))
	c.config.Store(config)
	c.t.Cleanup(func() { c.store.Close(); _ = c.direct.Close() })
}

// startCluster starts one of each service.
func startCluster(t *testing.T) (c *cluster, gateway, pod *running) {
	c = newCluster(t)
	c.matchmaker()
	return c, c.gateway(""), c.pod(nil)
}

// A running service is stopped when its test ends.
type running struct {
	address string
	metrics *prometheus.Registry
	stop    func()
}

func (c *cluster) run(address string, serve func(context.Context, process.Env) error) *running {
	ctx, cancel := context.WithCancel(context.Background())
	r, ready, done := &running{address: address, metrics: prometheus.NewRegistry()}, make(chan struct{}), make(chan struct{})
	log := slog.New(slog.NewTextHandler(c.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	env := process.Env{
		Store: must(store.Open(ctx, c.redis)), Bus: must(bus.Open(c.nats, slog.New(slog.DiscardHandler))),
		Keys: c.keys, Region: c.region, Log: log, Metrics: r.metrics, Ready: func() { close(ready) },
	}
	go func() {
		defer close(done)
		if err := serve(ctx, env); err != nil {
			c.t.Error(err)
		}
	}()
	r.stop = sync.OnceFunc(func() { cancel(); <-done; env.Bus.Close(); env.Store.Close() })
	c.t.Cleanup(r.stop)
	select {
	case <-ready:
	case <-done:
		c.t.FailNow()
	}
	return r
}

// gateway starts one at an address, or at a free one.
func (c *cluster) gateway(address string, changes ...func(*gateway.Settings)) *running {
	if address == "" {
		address = testenv.FreeAddress(c.t)
	}
	l := must(net.Listen("tcp", address))
	settings := gateway.Settings{Listener: l}
	for _, change := range changes {
		change(&settings)
	}
	return c.run(l.Addr().String(), func(ctx context.Context, env process.Env) error { return gateway.Run(ctx, env, settings) })
}

var rules = func() (all []queue.Rules) {
	for _, g := range games {
		all = append(all, queue.RulesOf(testgame.Sim(g)))
	}
	return all
}()

const webhookSecret = "a-secret-for-signing-webhooks"

func (c *cluster) matchmaker() *running {
	settings := matchmaker.Settings{
		ReadConfig: func() ([]byte, error) { c.reads.Add(1); return []byte(c.config.Load().(string)), nil },
		Games:      rules, Webhook: must(webhook.NewSender(webhookSecret)),
	}
	return c.run("", func(ctx context.Context, env process.Env) error { return matchmaker.Run(ctx, env, settings) })
}

// waiting returns a queue's tickets.
func (c *cluster) waiting(queue string) []string {
	return must(c.direct.ZRange(c.t.Context(), "tickyard:{queue:"+queue+"}:waiting", 0, -1).Result())
}

func (c *cluster) awaitWaiting(queue string, tickets int) {
	c.t.Helper()
	testenv.Await(c.t, "the queue's tickets", func() bool { return len(c.waiting(queue)) == tickets })
}

func (c *cluster) pod(change func(*roomd.Settings)) *running {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	settings := roomd.Settings{
		ID: token.NewID(), Listener: l, UDP: netip.MustParseAddrPort("127.0.0.1:0"), WebRTC: "fast", Loops: 1, MaxSeats: 100,
		Exit: func(err error) { c.t.Error(err) },
	}
	for _, g := range games {
		sim := testgame.Sim(g)
		files := bundle.Files{"game.js": []byte(strings.Repeat("// "+sim.Name+"\n", 99)), "game.wasm": nil}
		settings.Games = append(settings.Games, roomd.Game{Game: sim, Bundle: must(bundle.New(sim, files))})
	}
	if change != nil {
		change(&settings)
	}
	return c.run(l.Addr().String(), func(ctx context.Context, env process.Env) error { return roomd.Run(ctx, env, settings) })
}

// proxiedPod starts a pod whose players' UDP passes through a proxy.
func (c *cluster) proxiedPod(stack string) *testenv.Proxy {
	udp := netip.MustParseAddrPort(testenv.FreeAddress(c.t))
	c.pod(func(s *roomd.Settings) {
		s.UDP, s.PublicIPs, s.WebRTC = udp, []netip.Addr{testenv.SecondLoopback}, stack
	})
	return testenv.NewProxy(c.t, testenv.SecondLoopback, udp, 1)
}

// metric sums a service's samples of one name, with a label of a value if given.
func (r *running) metric(name string, label ...string) (sum float64) {
	for _, family := range must(r.metrics.Gather()) {
		for _, m := range family.GetMetric() {
			if family.GetName() == "tickyard_"+name && (label == nil || m.GetLabel()[0].GetValue() == label[0]) {
				sum += m.GetCounter().GetValue() + m.GetGauge().GetValue()
			}
		}
	}
	return sum
}

func (c *cluster) ctx() context.Context {
	ctx, cancel := context.WithTimeout(c.t.Context(), testenv.Patience)
	c.t.Cleanup(cancel)
	return ctx
}

func (c *cluster) dial(gateway *running, o client.Options) *client.Client {
	return c.dialAddress(gateway.address, o)
}

// dialFromAfar adds at least 80 ms to the round trip of a player's WebSocket. On loopback
// alone it may be measured as 0.
func (c *cluster) dialFromAfar(gateway *running, o client.Options) *client.Client {
	return c.dialAddress(testenv.SlowTCPProxy(c.t, gateway.address, 40*time.Millisecond), o)
}

func (c *cluster) dialAddress(address string, o client.Options) *client.Client {
	o.Games = games
	player := must(client.Dial(c.ctx(), "http://"+address, o))
	c.t.Cleanup(player.Close)
	return player
}

// play has the clients queue at once, and returns their matches.
func (c *cluster) play(queue string, clients ...*client.Client) []*client.Match {
	c.t.Helper()
	matches, ctx := make([]*client.Match, len(clients)), c.ctx()
	var wg sync.WaitGroup
	for i, player := range clients {
		wg.Go(func() {
			var err error
			if matches[i], err = player.Play(ctx, queue, client.PlayOptions{}); err != nil {
				c.t.Errorf("playing %s: %v", queue, err)
			}
		})
	}
	wg.Wait()
	if c.t.Failed() {
		c.t.FailNow()
	}
	return matches
}

func (c *cluster) solo(gateway *running, o client.Options) *client.Match {
	c.t.Helper()
	return c.play("solo", c.dial(gateway, o))[0]
}

func confirmed(m *client.Match) (s testgame.State) {
	must(m.Confirmed(&s))
	return s
}

// tap presses the button in one client, and waits for the room to tell another.
func (c *cluster) tap(by, seenBy *client.Match) {
	c.t.Helper()
	before := confirmed(by).Taps[by.Seat()]
	if err := by.SetInput(testgame.Input{Tap: true}); err != nil {
		c.t.Fatal(err)
	}
	testenv.Await(c.t, "a tap to be confirmed", func() bool {
		return confirmed(by).Taps[by.Seat()] == before+1 && confirmed(seenBy).Taps[by.Seat()] == before+1
	})
}

func (c *cluster) awaitLink(m *client.Match, webRTC bool) {
	c.t.Helper()
	testenv.Await(c.t, "the link to change", func() bool { return m.Stats().WebRTC == webRTC })
}

// awaitEnd returns the code with which a match ended, or "" for a result.
func (c *cluster) awaitEnd(m *client.Match) string {
	c.t.Helper()
	select {
	case <-m.Done():
	case <-time.After(testenv.Patience):
		c.t.Fatal("the match did not end")
	}
	_, err := m.Result()
	return code(err)
}

func code(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func (c *cluster) awaitSeatsUsed(want int) {
	c.t.Helper()
	testenv.Await(c.t, "the fleet's count of seats", func() bool {
		used := 0
		for _, p := range must(c.store.Fleet.Pods(c.t.Context())) {
			used += p.Used
		}
		return used == want
	})
}
