//go:build e2e && unix

package e2e

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

var outage = flag.Duration("outage", 5*time.Second, "how long the chaos test keeps each thing frozen or down")

const (
	chaosBots  = 100
	chaosRooms = chaosBots / 4
)

// A witness is a bot that notes what a fault does to its match.
type witness struct {
	relayed bool

	mu       sync.Mutex
	match    *client.Match
	heardAt  time.Time
	tick     uint32
	heard    int           // snapshots, since the last fault began
	gap      time.Duration // the longest, likewise
	rollback int           // in ticks, likewise
}

func (w *witness) onSnapshot() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.match == nil {
		return
	}
	var s bumper.State
	tick, _ := w.match.Confirmed(&s)
	if !w.heardAt.IsZero() {
		w.gap, w.rollback = max(w.gap, time.Since(w.heardAt)), max(w.rollback, int(w.tick)-int(tick))
	}
	w.heardAt, w.tick = time.Now(), tick
	w.heard++
}

// A chaos is a cluster of real processes, with bots in rated matches.
type chaos struct {
	t                     *testing.T
	direct, switched      backing
	redis, nats           *tcpSwitch
	store                 *store.Store
	config, replays       string
	gateways, matchmakers [2]*process
	addresses             []string // the gateways'
	bots                  []*witness
	pods                  int // started so far
}

type chaosPod struct {
	*process
	id, ops string
	redis   *tcpSwitch
}

func startChaos(t *testing.T) (*chaos, chaosPod) {
	c := &chaos{t: t, direct: startBacking(t), config: filepath.Join(t.TempDir(), "queues.yaml"), replays: t.TempDir()}
	c.redis, c.nats = newSwitch(t, loopback, strings.TrimPrefix(c.direct.redis, "redis://")), newSwitch(t, loopback, strings.TrimPrefix(c.direct.nats, "nats://"))
	c.switched, c.store = backing{"redis://" + c.redis.address, "nats://" + c.nats.address}, must(store.Open(t.Context(), c.direct.redis))
	t.Cleanup(c.store.Close)
	if err := os.WriteFile(c.config, []byte("queues: [{name: bumper, teams: 2, team_size: 2, rated: true, options: {seconds: 180, goals: 99}}]"), 0o644); err != nil {
		t.Fatal(err)
	}
	c.addresses = []string{testenv.FreeAddress(t), testenv.FreeAddress(t)}
	for i, address := range c.addresses {
		c.gateways[i], _ = c.switched.service(t, "gateway", "--listen", address)
		c.matchmakers[i], _ = c.switched.service(t, "matchmaker", "--config", c.config)
	}
	pod, url := c.pod(), "http://"+newSwitch(t, loopback, c.addresses...).address

	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	var joining sync.WaitGroup
	for i := range chaosBots {
		w := &witness{relayed: i%10 < 2}
		c.bots = append(c.bots, w)
		player := must(client.Dial(ctx, url, client.Options{Games: []*game.Game{bumper.Game}, NoWebRTC: w.relayed}))
		t.Cleanup(player.Close)
		joining.Go(func() {
			m := must(player.Play(ctx, "bumper", client.PlayOptions{Bot: true, OnSnapshot: w.onSnapshot}))
			w.mu.Lock()
			defer w.mu.Unlock()
			w.match = m
		})
	}
	joining.Wait()
	c.survive("the start", func() {})
	return c, pod
}

// pod starts one, whose way to Redis can be cut by itself.
func (c *chaos) pod() chaosPod {
	c.pods++
	p := chaosPod{id: "pod" + strconv.Itoa(c.pods), redis: newSwitch(c.t, loopback, c.redis.address)}
	p.process, p.ops = backing{"redis://" + p.redis.address, c.switched.nats}.service(c.t,
		"roomd", "--id", p.id, "--listen", testenv.FreeAddress(c.t), "--replay-dir", c.replays)
	return p
}

func (c *chaos) awaitRooms(p chaosPod, n float64) {
	c.t.Helper()
	testenv.Await(c.t, p.id+"'s rooms", func() bool { return metric(c.t, p.ops, "tickyard_roomd_rooms") == n })
}

// survive causes a fault, waits until everybody plays on their usual link, and
// returns the most ticks that were rolled back. It logs the times, which are too
// much the machine's to assert.
func (c *chaos) survive(name string, fault func()) (rollback int) {
	c.t.Helper()
	each := func(visit func(*witness)) {
		for _, w := range c.bots {
			w.mu.Lock()
			visit(w)
			w.mu.Unlock()
		}
	}
	each(func(w *witness) { w.gap, w.rollback = 0, 0 })
	fault()
	each(func(w *witness) { w.heard = 0 })
	testenv.Await(c.t, "everybody to play after "+name, func() bool {
		playing := 0
		each(func(w *witness) {
			select {
			case <-w.match.Done():
				_, err := w.match.Result()
				c.t.Fatalf("after %s, a bot's match is over: %v", name, err)
			default:
			}
			if s := w.match.Stats(); s.Desyncs > 0 {
				c.t.Fatalf("after %s: %+v", name, s)
			} else if w.heard > 45 && s.WebRTC != w.relayed {
				playing++
			}
		})
		return playing == chaosBots
	})
	gaps := map[bool]time.Duration{}
	each(func(w *witness) { gaps[w.relayed], rollback = max(gaps[w.relayed], w.gap), max(rollback, w.rollback) })
	c.t.Logf("%s: the longest gap was %d ms on WebRTC and %d ms on the relay; %d ticks were rolled back", name, gaps[false].Milliseconds(), gaps[true].Milliseconds(), rollback)
	return rollback
}

// finish has everybody leave, and checks that each match gives one result.
func (c *chaos) finish() {
	conn := must(nats.Connect(c.direct.nats))
	defer conn.Close()
	events := must(conn.SubscribeSync("tickyard.v1.events.match.result"))
	must(conn.RTT())
	var leaving sync.WaitGroup
	for _, w := range c.bots {
		leaving.Go(w.match.Leave)
	}
	leaving.Wait()
	for range chaosRooms {
		must(events.NextMsg(testenv.Patience))
	}
	must(conn.RTT())
	if more, _, _ := events.Pending(); more > 0 {
		c.t.Errorf("%d more results than matches", more)
	}
	board := must(c.store.Records.Ratings.Leaderboard(c.t.Context(), "bumper", 0, chaosBots, ""))
	if board.Total != chaosBots || slices.ContainsFunc(board.Items, func(r control.Ranked) bool { return r.Matches != 1 }) {
		c.t.Errorf("the leaderboard is %+v", board)
	}
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func TestChaosDrainsLoseNobodyAndNoTick(t *testing.T) {
	c, first := startChaos(t)
	second, admin := c.pod(), testenv.FreeAddress(t)
	c.switched.service(t, "admin", "--listen", admin)
	rolledBack := c.survive("a drain by order", func() {
		ctl(t, admin, "pods", "drain", first.id)
		c.awaitRooms(second, chaosRooms)
	})
	ctl(t, admin, "pods", "undrain", first.id)
	must(get("http://" + first.ops + "/readyz"))
	rolledBack += c.survive("SIGTERM", func() {
		if second.signal(syscall.SIGTERM); second.wait(t) != 0 {
			t.Error("it did not stop cleanly")
		}
	})
	c.finish()
	if first.signal(syscall.SIGTERM); first.wait(t) != 0 || rolledBack > 0 {
		t.Errorf("%d ticks were rolled back, or it did not stop cleanly", rolledBack)
	}
	files := must(filepath.Glob(filepath.Join(c.replays, "*")))
	for _, file := range files {
		p := start(t, tickyard("replay", "verify", file))
		if status, words := p.wait(t), strings.Fields(p.stdout.String()); status != 0 || words[0]+"," != words[10] || len(files) != chaosRooms {
			t.Errorf("of %d replays: %s", len(files), words)
		}
	}
}

func TestChaosCrashedAndFrozenPodsAreOutlived(t *testing.T) {
	c, first := startChaos(t)
	second := c.pod()
	killed := c.survive("kill -9", first.kill)
	third := c.pod()
	frozen := c.survive("a freeze", func() {
		second.signal(syscall.SIGSTOP)
		thaw := time.After(*outage)
		c.awaitRooms(third, chaosRooms)
		<-thaw
		second.signal(syscall.SIGCONT)
		c.awaitRooms(second, 0)
	})
	if most := 90; killed > most || frozen > most {
		t.Errorf("%d and %d ticks were rolled back, and 1.5 s is %d", killed, frozen, most)
	}
	rolledBack := c.survive("one pod's loss of Redis", func() {
		third.redis.set(true)
		testenv.Await(t, "an heir", func() bool { return must(c.store.Rooms.Get(t.Context(), c.bots[0].match.Room())).Heir == second.id })
		time.Sleep(*outage)
		third.redis.set(false)
	})
	if c.awaitRooms(third, chaosRooms); rolledBack > 0 || metric(t, second.ops, "tickyard_roomd_restores_total") != chaosRooms {
		t.Error("a pod that had only lost Redis lost its matches")
	}
	c.finish()
}

func TestChaosMatchesNeedNothingButTheirPod(t *testing.T) {
	c, pod := startChaos(t)
	c.pod() // which must find no reason to take over
	rolledBack := c.survive("the death of a matchmaker", c.matchmakers[0].kill)
	rolledBack += c.survive("an outage of NATS", func() { c.nats.set(true); time.Sleep(*outage); c.nats.set(false) })
	rolledBack += c.survive("the death of a gateway", c.gateways[0].kill)
	c.switched.service(t, "gateway", "--listen", c.addresses[0])
	rolledBack += c.survive("a Redis that hangs, and the death of a gateway meanwhile", func() {
		c.redis.hung.Lock()
		defer c.redis.hung.Unlock()
		c.gateways[1].kill()
		time.Sleep(*outage)
	})
	if c.finish(); rolledBack > 0 || metric(t, pod.ops, "tickyard_roomd_moves_total") > 0 {
		t.Errorf("%d ticks were rolled back", rolledBack)
	}
	if r := finishLoadtest(t, startLoadtest(t, c.addresses[0], 4, "--duration", "5s")); r.Joined != 4 {
		t.Errorf("matchmaking did not resume: %+v", r)
	}
}

func TestAFullRedisShedsCheckpointsAndAnEvictingOneIsWarnedOf(t *testing.T) {
	b, address := startBacking(t), testenv.FreeAddress(t)
	direct := redis.NewClient(must(redis.ParseURL(b.redis)))
	defer direct.Close()
	configure := func(policy string, limit int) {
		must(direct.Do(t.Context(), "config", "set", "maxmemory-policy", policy, "maxmemory", limit).Result())
	}
	configure("allkeys-lru", 1<<30)
	dev := startDev(t, address, "--redis", b.redis)
	run := startLoadtest(t, address, 2, "--queue", "duel", "--duration", "10m")
	checkpoints := func(n int) func() bool {
		return func() bool { return len(must(direct.Keys(t.Context(), "*:checkpoint").Result())) == n }
	}
	testenv.Await(t, "a checkpoint", checkpoints(1))
	configure("noeviction", 1)
	testenv.Await(t, "it to be shed", checkpoints(0))
	configure("noeviction", 0)
	testenv.Await(t, "it to be back", checkpoints(1))
	interrupt(t, run)
	if finishLoadtest(t, run); !strings.Contains(dev.stderr.String(), "policy=allkeys-lru") || !strings.Contains(dev.stderr.String(), "nearly full") {
		t.Error("a warning is missing")
	}
}

func TestALoadtestFailsWhenItEndsOnAFrozenServer(t *testing.T) {
	address, ops := testenv.FreeAddress(t), testenv.FreeAddress(t)
	dev := startDev(t, address, "--ops-listen", ops)
	run := startLoadtest(t, address, 2, "--queue", "duel", "--duration", "10m", "--max-gap", "2s")
	awaitPlayers(t, ops, 2)
	testenv.Await(t, "play", func() bool { return metric(t, ops, "tickyard_roomd_inputs_total") > 120 })
	dev.signal(syscall.SIGSTOP)
	time.Sleep(4 * time.Second) // the outage
	interrupt(t, run)
	if run.wait(t) != 1 || !strings.Contains(run.stdout.String(), `"dropped":2`) || !strings.Contains(run.stdout.String(), "the longest snapshot gap") {
		t.Error("it did not fail for the silence")
	}
}
