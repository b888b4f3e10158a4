package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/tickyard/tickyard/gateway/gatewaytest"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/matchmaker/matchmakertest"
	"github.com/tickyard/tickyard/roomd/roomdtest"
)

// A testCluster is a whole cluster and its players in a virtual world. It checks the
// cluster's promises as time passes, and keeps the first that is broken.
type testCluster struct {
	*virtual.World
	game   *sim.Game
	config queue.Config
	keys   *token.Keys

	redis      *virtual.Redis
	nats       *virtual.Bus
	podLinks   *virtual.Network
	webSockets *virtual.Network
	webRTC     virtual.WebRTC
	// store meets no delay and no fault, so the checks can look through it at any time.
	store *store.Store

	// These keep what has died too, in the order in which it started.
	processes   []*virtual.Process
	pods        []*pod
	gateways    []*gateway
	matchmakers []*matchmaker
	players     []*player

	// region is empty unless the cluster is one of a game's several regions.
	region  string
	records recordsPath
	*deployment

	faultState
	directory *directoryWatch
	results   *resultWatch
	studio    *studioWatch
}

// A deployment is what the clusters of one game have in common.
type deployment struct {
	clusters  []*testCluster
	violation error
	// recordsLost has when the records store came back without some writes.
	recordsLost []time.Duration
}

// newCluster returns a cluster that has only Redis and NATS. trace may be nil.
func newCluster(t *testing.T, seed uint64, g *sim.Game, duelLength time.Duration, trace io.Writer) *testCluster {
	return new(deployment).addCluster(newWorld(t, seed, trace), g, duelLength)
}

func newWorld(t *testing.T, seed uint64, trace io.Writer) *virtual.World {
	cryptotest.SetGlobalRandom(t, seed) // The services draw their ids from crypto/rand.
	w := virtual.New(seed)
	w.Trace = trace
	return w
}

func (d *deployment) addCluster(w *virtual.World, g *sim.Game, duelLength time.Duration) *testCluster {
	c := &testCluster{
		World: w, deployment: d, game: g, keys: must(token.NewKeys(strings.Repeat("s", token.MinSecret))),
		config: queue.Config{Queues: queuesOf(g, duelLength), KeepResults: time.Hour, Webhook: "http://studio.invalid/results"},
		redis:  w.NewRedis(), nats: w.NewBus(), podLinks: w.NewNetwork(), webSockets: w.NewNetwork(),
	}
	d.clusters = append(d.clusters, c)
	c.records.redis = c.redis
	c.keys.SetClock(w.Now)
	c.webSockets.PingEvery = 24 * time.Hour // The gateways send pings of their own.
	c.processes = []*virtual.Process{c.redis.Process, c.nats.Process}
	c.store = store.New(c.redis.Direct())
	c.directory, c.results = newDirectoryWatch(c), newResultWatch(c)
	c.studio = newStudioWatch(c)
	c.redis.OnWrite = func(from *virtual.Process, writes []memredis.Write) {
		c.directory.written(from, writes)
		d.recordsWritten(from, writes)
	}
	c.nats.OnEvent = c.results.announced
	c.keepChecking()
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// violate notes that a promise is broken.
func (c *testCluster) violate(format string, args ...any) {
	if c.violation == nil {
		c.violation = fmt.Errorf("at %.4f s, %s", c.Elapsed().Seconds(), fmt.Sprintf(format, args...))
		c.Tracef("VIOLATION: "+format, args...)
	}
}

// runUntil lets time pass until done reports true or a promise is broken, and reports false
// if limit passed first. It asks only now and then, so done may be costly.
func (c *testCluster) runUntil(limit time.Duration, done func() bool) bool {
	const askEvery = 50 * time.Millisecond
	for end := c.Elapsed() + limit; c.violation == nil && !done(); {
		if c.Elapsed() >= end {
			return false
		}
		c.RunUntil(askEvery, func() bool { return c.violation != nil })
	}
	return true
}

func (c *testCluster) run(d time.Duration) { c.RunUntil(d, func() bool { return c.violation != nil }) }

func (c *testCluster) newProcess(name string) *virtual.Process {
	p := c.NewProcess(strings.TrimSpace(c.region + " " + name))
	c.processes = append(c.processes, p)
	for _, lost := range c.isolated {
		c.setCut(p, lost, true)
	}
	return p
}

// podSettings are a pod's flags. Those that are left out get defaults.
type podSettings struct {
	id        string
	build     string
	revision  string
	maxSeats  int
	maxMemory int64
	drainFor  time.Duration
}

// A pod is one roomd process.
type pod struct {
	podSettings
	*virtual.Process
	server *roomdtest.Pod

	instance string // It is known once the pod has registered.
	// exitBy is 0 until the pod is told to stop. emptyBy is 0 unless it has taken an order to drain.
	exitBy, emptyBy time.Duration
	ordered         bool // An operator has told it to drain.
	orderedAt       time.Duration
	exited          bool // It ended by itself, with exitErr.
	exitErr         error
}

func (c *testCluster) startPod(s podSettings) *pod {
	name := fmt.Sprint("pod", len(c.pods)+1)
	if s.id == "" {
		s.id = name
	}
	if s.build == "" {
		s.build = c.game.Build
	}
	if s.maxSeats == 0 {
		s.maxSeats = 100
	}
	if s.drainFor == 0 {
		s.drainFor = time.Minute
	}
	g := *c.game
	g.Build = s.build
	p := &pod{podSettings: s, Process: c.newProcess(name)}
	c.Tracef("%v starts as %s, with %d seats and the build %s", p, s.id, s.maxSeats, s.build)
	p.server = roomdtest.Start(roomdtest.Config{
		Scheduler: p.Process, Store: store.New(c.redis.Client(p.Process)), Network: c.networkOf(p.Process), Hints: c.nats.From(p.Process),
		Keys: c.keys, Log: p.Logger(), Endpoint: c.webRTC.NewEndpoint(p.Process),
		ID: s.id, Address: s.id, Revision: s.revision, Games: []*sim.Game{&g}, MaxSeats: s.maxSeats, MaxMemory: s.maxMemory, DrainFor: s.drainFor,
		KeepReports: true, HasResultHook: true, Exited: func(err error) { c.podExited(p, err) },
	})
	c.podLinks.Listen(p.Process, s.id, p.server)
	c.pods = append(c.pods, p)
	return p
}

func (c *testCluster) podExited(p *pod, err error) {
	c.Tracef("%v exits with the error %v", p, err)
	p.exited, p.exitErr = true, err
	if err != nil {
		c.directory.podLost(p)
	}
	p.Kill()
}

// stopPod does what SIGTERM does.
func (c *testCluster) stopPod(p *pod) {
	if p.exitBy == 0 && !p.Dead() {
		c.Tracef("%v is told to stop, within %v", p, p.drainFor)
		p.exitBy = c.exitDeadline(p)
		p.Go(p.server.Stop)
	}
}

// exitTakes is how long after --drain-for a pod may still be running. It waits for Redis to
// take its rooms' outcomes, and then for up to 2 s to close its links and resign.
const exitTakes = roomdtest.ShutdownGrace + 2*time.Second

func (c *testCluster) exitDeadline(p *pod) time.Duration { return c.Elapsed() + p.drainFor + exitTakes }

// orderDrain does what an operator's drain does, or with false takes that order back.
func (c *testCluster) orderDrain(p *pod, drain bool) {
	c.Tracef("%v is told to drain: %t", p, drain)
	p.ordered, p.orderedAt, p.emptyBy = drain, c.Elapsed(), 0
	must(c.store.Fleet.Drain(context.Background(), p.id, drain))
}

// crashPod does what kill -9 does.
func (c *testCluster) crashPod(p *pod) {
	c.directory.podLost(p)
	c.crash(p.Process)
}

// rooms returns what the pod has, which is nothing once it is dead.
func (p *pod) rooms() []roomdtest.Room {
	if p.Dead() {
		return nil
	}
	return p.server.Rooms()
}

// A gateway is one gateway process.
type gateway struct {
	*virtual.Process
	server   *gatewaytest.Gateway
	address  string
	stopping bool
}

func (c *testCluster) startGateway() *gateway {
	address := fmt.Sprint("gateway", len(c.gateways)+1)
	g := &gateway{Process: c.newProcess(address), address: address}
	c.Tracef("%v starts", g)
	g.server = gatewaytest.Start(gatewaytest.Config{
		Scheduler: g.Process, Store: c.storeOf(g.Process), Network: c.networkOf(g.Process), Hints: c.nats.From(g.Process),
		Keys: c.keys, Log: g.Logger(), Exited: g.Kill, Region: c.region, Studio: c.studio.codeOf(g.Process),
	})
	c.webSockets.Listen(g.Process, address, g.server)
	c.gateways = append(c.gateways, g)
	return g
}

// stopGateway does what SIGTERM does.
func (c *testCluster) stopGateway(g *gateway) {
	c.Tracef("%v is told to stop", g)
	g.stopping = true
	g.server.Stop()
}

// pickGateway does what a load balancer does. It does not notice a freeze or a partition.
func (c *testCluster) pickGateway() *gateway {
	return pick(c, c.gateways, func(g *gateway) bool { return !g.Dead() && !g.stopping })
}

// pick returns a seeded choice among the items that are fit, or nil if none is.
func pick[T any](c *testCluster, items []*T, fit func(*T) bool) *T {
	candidates := slices.DeleteFunc(slices.Clone(items), func(item *T) bool { return !fit(item) })
	if len(candidates) == 0 {
		return nil
	}
	return candidates[c.Rand.IntN(len(candidates))]
}

// A matchmaker is one matchmaker process.
type matchmaker struct{ *virtual.Process }

func (c *testCluster) startMatchmaker() *matchmaker {
	m := &matchmaker{c.newProcess(fmt.Sprint("matchmaker", len(c.matchmakers)+1))}
	c.Tracef("%v starts", m)
	matchmakertest.Start(matchmakertest.Config{
		Scheduler: m.Process, Store: c.storeOf(m.Process), Network: c.networkOf(m.Process), Hints: c.nats.From(m.Process),
		Log: m.Logger(), Config: c.config, Region: c.region, Keys: c.keys, Studio: c.studio.codeOf(m.Process),
		StartRoom: func(ctx context.Context, pod string, request bus.StartRequest) (bool, error) {
			return c.askToStart(ctx, m.Process, pod, request)
		},
		Webhook: func(_ context.Context, id string, body []byte) error {
			c.results.delivered(id, body)
			return nil
		},
	})
	c.matchmakers = append(c.matchmakers, m)
	return m
}

// askToStart stands for a request through NATS to whichever pod has an id.
func (c *testCluster) askToStart(ctx context.Context, from *virtual.Process, id string, request bus.StartRequest) (bool, error) {
	const timeout = time.Second
	p := pick(c, c.pods, func(p *pod) bool { return p.id == id && !p.Dead() })
	if p == nil || !c.nats.Reaches(from) || !c.nats.Reaches(p.Process) {
		return false, errors.New("nats: no responders")
	}
	return virtual.Ask(ctx, from, p.Process, timeout, func(ctx context.Context) bool {
		return p.server.StartRoom(ctx, request)
	})
}

// A watchedNetwork lets faults strike just as a call to a pod is made.
type watchedNetwork struct {
	podlink.Network
	cluster *testCluster
}

func (c *testCluster) networkOf(p *virtual.Process) podlink.Network {
	return watchedNetwork{c.podLinks.From(p), c}
}

func (n watchedNetwork) Call(ctx context.Context, address, name string, request []byte, timeout time.Duration) error {
	n.cluster.reach(moment(name))
	return n.Network.Call(ctx, address, name, request, timeout)
}
