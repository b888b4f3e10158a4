package roomd

import (
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// benchPod is a pod whose loop only the test turns.
func benchPod(t *testing.T, g *sim.Game, replays blobstore.Shelf) (p *pod, passTo func(time.Duration)) {
	url, stop, err := embedded.Redis()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	env := process.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	if env.Store, err = store.Open(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	if url, stop, err = embedded.NATS(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	if env.Bus, err = bus.Open(url, env.Log); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(env.Bus.Close)
	settings := Settings{
		Address: "unused", UDP: netip.MustParseAddrPort("127.0.0.1:0"), Loops: 1, Replays: replays,
		Games: []Game{{Game: g, Bundle: &bundle.Bundle{}}},
	}
	p = newPod(t.Context(), env, settings)
	if err := p.openLoops(settings); err != nil {
		t.Fatal(err)
	}
	l := p.loops[0]
	t.Cleanup(func() { l.stop(); p.chores.finish(func() {}); p.replays.finish(); env.Store.Close() })
	return p, func(d time.Duration) { l.turn(l.origin.Add(d)) }
}

// benchRoom is a room for two people on such a pod.
func benchRoom(t *testing.T) (r *room, passTo func(time.Duration)) {
	g := testgame.Sim(testgame.Game)
	p, passTo := benchPod(t, g, nil)
	match := cluster.Match{Room: "r", Queue: queue.Default(queue.RulesOf(g))}
	for i, id := range []string{"ada", "bo"} {
		match.Seats = append(match.Seats, cluster.MatchSeat{Seat: i, Member: cluster.Member{Player: control.Player{ID: id}}})
	}
	r = p.add(&cluster.Room{Match: match})
	r.begin()
	return r, passTo
}

func TestASeatIsHeldForAWhileAndThenGoesToABot(t *testing.T) {
	r, passTo := benchRoom(t)
	ada, bo, link := &r.seats[0], &r.seats[1], &stream{conn: &podlink.Conn{}}
	ada.attach(link, control.Message{Session: "session"}, "")

	if passTo(29 * time.Second); bo.Player == "" || !r.core.Frame().Seats()[1].Away {
		t.Fatal("an unclaimed seat was not held")
	}
	if passTo(31 * time.Second); bo.Player != "" || !r.core.Frame().Seats()[1].Bot {
		t.Fatal("an unclaimed seat was held too long")
	}

	passTo(time.Hour)
	link.lost()
	if passTo(time.Hour + 89*time.Second); ada.Player == "" || r.outcome != nil {
		t.Fatal("the seat of a player who was cut off was not held")
	}
	if passTo(time.Hour + 91*time.Second); r.outcome == nil || r.outcome.Reason != "everybody left" {
		t.Errorf("the room's outcome is %+v", r.outcome)
	}
}
