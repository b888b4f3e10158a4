package services

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/roomd"
)

func TestTheScalersDrainClosesNoRoomThatHasNowhereToGo(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway, a := c.gateway(""), c.pod(named("a", func(s *roomd.Settings) { s.DrainFor = 100 * time.Millisecond }))
	match := c.solo(gateway, client.Options{})
	arena := must(c.dial(gateway, client.Options{}).Play(c.ctx(), "arena", client.PlayOptions{
		OnClosing: func(time.Duration) { t.Error("the arena was told that it will close") },
	}))
	must(c.store.Fleet.DrainSpare(t.Context(), "a", true))
	ordered := time.Now()
	testenv.Await(t, "a heartbeat and many times the pod's deadline", func() bool {
		c.tap(match, match)
		return time.Since(ordered) > 2*time.Second
	})

	c.pod(named("b"))
	testenv.Await(t, "both rooms to move", func() bool { return a.metric("roomd_moves_total") == 2 })
	c.tap(match, match)
	c.tap(arena, arena)
}
