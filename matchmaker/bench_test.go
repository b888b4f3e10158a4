package matchmaker

import (
	"context"
	"encoding/base64"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/standin"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/matchmaker/internal/worker"
)

var tally = queue.RulesOf(testgame.Sim(testgame.Game))

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A bench is a real Redis and a real NATS, with a rated queue of four a side.
type bench struct {
	process.Env
	b        *testing.B
	redis    *redis.Client
	natsURL  string
	settings Settings
}

func newBench(b *testing.B) *bench {
	redisURL, natsURL, log := testenv.RealRedis(b), testenv.RealNATS(b), slog.New(slog.DiscardHandler)
	env := process.Env{Store: must(store.Open(b.Context(), redisURL)), Bus: must(bus.Open(natsURL, log)), Log: log, Metrics: prometheus.NewRegistry()}
	direct := redis.NewClient(must(redis.ParseURL(redisURL)))
	b.Cleanup(func() { env.Bus.Close(); env.Store.Close(); _ = direct.Close() })
	must(direct.ConfigSet(b.Context(), "slowlog-log-slower-than", "500").Result())
	must(direct.ConfigSet(b.Context(), "slowlog-max-len", "100000").Result())
	const config = "queues: [{name: tally, teams: 2, team_size: 4, rated: true, skill_widen: 30}]"
	return &bench{env, b, direct, natsURL, Settings{Games: []queue.Rules{tally}, ReadConfig: func() ([]byte, error) { return []byte(config), nil }}}
}

// enqueue queues so many players, each when it is due, as gateways would.
func (s *bench) enqueue(players int, due func(player int)) {
	var next atomic.Int32
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < players; i = int(next.Add(1)) - 1 {
				due(i)
				id := cluster.Terms{Size: 1, Skill: 25 + min(max(4*rand.NormFloat64(), -8), 8)}.NewID()
				member := cluster.Member{Player: control.Player{ID: strconv.Itoa(i), Name: "Player"}}
				must(s.Store.Queues.Enqueue(s.b.Context(), cluster.Ticket{ID: id, Queue: "tally", Members: []cluster.Member{member}}, cluster.Asker{ID: "bench", New: true}))
				s.Bus.Hint(bus.NewTickets)
			}
		})
	}
	wg.Wait()
}

// reportScripts reports the longest that a command held Redis, by the wall clock.
func (s *bench) reportScripts() {
	var longest time.Duration
	for _, entry := range must(s.redis.SlowLogGet(s.b.Context(), -1).Result()) {
		longest = max(longest, entry.Duration)
		if entry.Duration > 10*time.Millisecond {
			s.b.Errorf("%v is over the target of 10 ms: %.80q", entry.Duration, strings.Join(entry.Args, " "))
		}
	}
	s.b.ReportMetric(longest.Seconds()*1000, "longest-script-ms")
}

// BenchmarkAssignment offers tickets at a steady rate, and times each from when it
// was due until the word that it has a seat. The pods are stand-ins.
func BenchmarkAssignment(b *testing.B) {
	const rate, players = 5000, 50_000
	s := newBench(b)
	for range 4 {
		standin.Pod(b, s.Store, s.Bus, tally, players, func(*cluster.Room) {})
	}
	ctx, stop := context.WithCancel(b.Context())
	ready, stopped := make(chan struct{}), make(chan error)
	s.Ready = func() { close(ready) }
	go func() { stopped <- Run(ctx, s.Env, s.settings) }()
	<-ready

	conn := must(nats.Connect(s.natsURL))
	defer conn.Close()
	waits, seated := make([]time.Duration, 0, players), make(chan time.Duration)
	began := time.Now().Add(100 * time.Millisecond)
	dueAt := func(player int) time.Time { return began.Add(time.Duration(player) * time.Second / rate) }
	must(conn.Subscribe("tickyard.v1.player.*", func(m *nats.Msg) {
		player := must(strconv.Atoi(string(must(base64.RawURLEncoding.DecodeString(m.Subject[strings.LastIndex(m.Subject, ".")+1:])))))
		waits = append(waits, time.Since(dueAt(player)))
		if len(waits) == players {
			seated <- time.Since(began)
		}
	}))
	s.enqueue(players, func(player int) { time.Sleep(time.Until(dueAt(player))) })
	select {
	case took := <-seated:
		slices.Sort(waits)
		b.ReportMetric(players/took.Seconds(), "tickets/s")
		b.ReportMetric(waits[players/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(waits[players*99/100].Seconds()*1000, "p99-ms")
		if waits[players*99/100] > 500*time.Millisecond {
			b.Error("p99 is over its target of 500 ms")
		}
	case <-time.After(cluster.TicketLease):
		b.Error("some tickets were never assigned")
	}
	stop()
	<-stopped
	s.reportScripts()
}

// BenchmarkPass times one pass over 100,000 tickets: it matches them all, finds
// that no pod has room, and publishes the demand. The baseline only reads them.
func BenchmarkPass(b *testing.B) {
	const players = 100_000
	s := newBench(b)
	s.enqueue(players, func(int) {})
	must(s.redis.Unlink(b.Context(), "tickyard:{queue:tally}:leases").Result()) // so that none lapses
	config := &configFile{Env: s.Env, settings: s.settings}
	if err := config.start(b.Context()); err != nil {
		b.Fatal(err)
	}
	m := worker.NewMatcher(workerEnv(s.Env, config))
	for b.Loop() {
		if err := m.Pass(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	if status := must(s.Store.Queues.Statuses(b.Context(), []string{"tally"}))[0]; status.Waiting != players || status.Unmet < players*99/100 || b.Elapsed() > time.Duration(b.N)*time.Second {
		b.Errorf("%+v, or a pass took over its target of 1 s", status)
	}
	s.reportScripts()
	began := time.Now()
	must(s.redis.ZRangeWithScores(b.Context(), "tickyard:{queue:tally}:waiting", 0, -1).Result())
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/time.Since(began).Seconds(), "x-reading")
}
