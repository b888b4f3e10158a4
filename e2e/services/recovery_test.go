package services

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/roomd"
)

func TestAMatchThatHasEndedIsNotBroughtBackByARedisThatWasBehind(t *testing.T) {
	c, gateway, pod := startCluster(t)
	ada := c.dial(gateway, client.Options{})
	m, ctx := c.play("short", ada, c.dial(gateway, client.Options{}))[0], t.Context()
	key := "tickyard:{room:" + m.Room() + "}"
	running, room := must(c.direct.HGetAll(ctx, key).Result()), must(c.store.Rooms.Get(ctx, m.Room()))
	first := must(c.store.Records.Results.Get(ctx, c.recorded(ada, must(m.Result()).ID).ID))
	c.awaitSeatsUsed(0)

	must(c.direct.Del(ctx, "tickyard:result:"+first.ID, "tickyard:{results}:index").Result())
	must(c.direct.HSet(ctx, key, running).Result())
	if podlink.Inherit.Ask(ctx, process.Network(c.keys), pod.address, room.Room) == nil || pod.metric("roomd_rooms") > 0 {
		t.Error("it was restored")
	}
	if again := must(c.store.Records.Results.Get(ctx, c.recorded(ada, first.ID).ID)); !again.EndedAt.Equal(first.EndedAt) {
		t.Errorf("the result was %+v, and is %+v", first, again)
	}
}

func TestAPausedCopyDoesNotHoldUpTheRestoreOfARoomWhosePodDiedMovingIt(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway := c.gateway("")
	c.pod(named("a", behind(t, func(r *http.Response) {
		if strings.HasSuffix(r.Request.URL.Path, podlink.Alive.Name) {
			r.StatusCode = http.StatusBadGateway
		}
	})))
	m := c.solo(gateway, client.Options{NoWebRTC: true})
	var stalled atomic.Bool
	resume := make(chan struct{})
	defer close(resume)
	b := c.pod(named("b", behind(t, func(r *http.Response) {
		if strings.HasSuffix(r.Request.URL.Path, "gather") {
			stalled.Store(true)
			<-resume
		}
	})))
	c.drain("a", true)
	testenv.Await(t, "the copy", stalled.Load)
	testenv.Await(t, "the heir to accept", func() bool { // each of a's checkpoints takes the heir away again
		return must(c.store.Rooms.NameHeir(t.Context(), must(c.store.Rooms.Get(t.Context(), m.Room())), "b")) &&
			podlink.Inherit.Ask(t.Context(), process.Network(c.keys), b.address, m.Room()) == nil
	})
	if b.metric("roomd_rooms") != 1 {
		t.Error("the heir says that it runs the room, and does not")
	}
}

func TestARoomIsNotMovedFromUnderAPlayerWhoseGatewayHasStalled(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway, a := c.gateway(""), c.pod(named("a"))
	m := c.solo(gateway, client.Options{})
	c.awaitLink(m, true)
	c.pod(named("b", behind(t, func(r *http.Response) {
		if r.Request.URL.Path == podlink.Path {
			r.StatusCode = http.StatusBadGateway
		}
	})))
	c.drain("a", true)
	testenv.Await(t, "the move to be given up", func() bool { return a.metric("roomd_failed_moves_total") > 0 })
	if c.tap(m, m); a.metric("roomd_moves_total") > 0 {
		t.Error("it moved")
	}
}

func TestAPodThatRestartsWithAnotherBuildPassesItsRoomsOn(t *testing.T) {
	c := newCluster(t)
	player, a := c.orphan(func(*model.Room) {
		if err := c.store.Fleet.Resign(t.Context(), model.Pod{ID: "ghost", Instance: "gone"}); err != nil {
			t.Fatal(err)
		}
		c.pod(named("ghost", anotherBuild))
	})
	c.pod(nil)
	c.awaitHeir(a.Room)
	if m := player.insist(a); m.Type != control.Joined {
		t.Errorf("the player heard %+v", m)
	}
}

func TestAnUpgradeAtSeventyPercentLoadLosesNoMatch(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	small := func(s *roomd.Settings) { patient(s); s.MaxSeats = 5 }
	gateway, old := c.gateway(""), []*running{c.pod(small), c.pod(small)}
	var matches []*client.Match
	for range 7 {
		matches = append(matches, c.solo(gateway, client.Options{}))
	}
	for _, pod := range old { // with no spare pod, so that some rooms must wait for the new one
		stopped := make(chan struct{})
		go func() { pod.stop(); close(stopped) }()
		c.pod(func(s *roomd.Settings) { s.MaxSeats = 5 })
		<-stopped
	}
	for _, m := range matches {
		c.tap(m, m)
	}
}

func TestNoJoinFailsForGoodWhileGatewaysRoll(t *testing.T) {
	c, gateway, _ := startCluster(t)
	var joins []func() (*client.Match, error)
	for range 3 {
		for range 3 {
			joins = append(joins, c.ask(c.dial(gateway, client.Options{}), "solo", client.PlayOptions{}))
		}
		gateway.stop()
		gateway = c.gateway(gateway.address)
	}
	for _, join := range joins {
		c.tap(must(join()), must(join()))
	}
}
