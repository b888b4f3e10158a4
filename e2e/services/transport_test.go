package services

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

// onEachStack plays a match on WebRTC through a proxy. How soon each thing
// happens is asserted in virtual time, in package netcode.
func onEachStack(t *testing.T, test func(*cluster, *testenv.Proxy, *client.Match)) {
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			c := newCluster(t)
			c.matchmaker()
			proxy := c.proxiedPod(stack)
			proxy.Set(testenv.Conditions{Delay: 25 * time.Millisecond})
			m := c.solo(c.gateway(""), client.Options{})
			c.awaitLink(m, true)
			test(c, proxy, m)
		})
	}
}

func TestASilentChannelMovesPlayToTheRelayAndBack(t *testing.T) {
	onEachStack(t, func(c *cluster, proxy *testenv.Proxy, m *client.Match) {
		proxy.Set(testenv.Conditions{Silent: true})
		c.awaitLink(m, false)
		c.tap(m, m)
		proxy.Set(testenv.Conditions{})
		c.awaitLink(m, true)
		c.tap(m, m)
	})
}

func TestPlayResumesWhenTheClientsAddressChanges(t *testing.T) {
	onEachStack(t, func(c *cluster, proxy *testenv.Proxy, m *client.Match) {
		proxy.Rebind()
		c.tap(m, m)
		// Longer than the link takes to be doubted, so this is the new address at work.
		settled := m.Stats().Snapshots + 60
		testenv.Await(c.t, "WebRTC at the new address", func() bool { s := m.Stats(); return s.Snapshots > settled && s.WebRTC })
	})
}

func TestPlayGoesOnUnderDelayAndLoss(t *testing.T) {
	onEachStack(t, func(c *cluster, proxy *testenv.Proxy, m *client.Match) {
		proxy.Set(testenv.Conditions{Delay: 125 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1})
		for range 5 {
			c.tap(m, m)
		}
		c.awaitLink(m, true)
		if m.Stats().Desyncs > 0 {
			c.t.Errorf("%+v", m.Stats())
		}
	})
}

func TestWithUDPBlockedPlayStaysOnTheRelay(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	proxy := c.proxiedPod("fast")
	proxy.Set(testenv.Conditions{Silent: true})
	m := c.solo(c.gateway(""), client.Options{})
	testenv.Await(t, "an attempt at WebRTC", func() bool { return proxy.Up.Counts().Lost > 0 })
	c.tap(m, m)
	if m.Stats().WebRTC {
		t.Error("it claims to be on WebRTC")
	}
}

func TestANewConnectionWinsTheSeatAndSurvivesTheOldOnesClose(t *testing.T) {
	c, gateway, pod := startCluster(t)
	first := c.dial(gateway, client.Options{})
	old := c.play("solo", first)[0]
	c.awaitLink(old, true)
	c.tap(old, old)

	m := c.solo(c.gateway(""), client.Options{Token: first.Token(), NoWebRTC: true})
	if got := c.awaitEnd(old); got != "replaced" || m.Room() != old.Room() || pod.metric("roomd_rooms") != 1 {
		t.Fatalf("the old client heard %q; rooms %s and %s", got, old.Room(), m.Room())
	}
	first.Close()
	testenv.Await(t, "the old connection to close", func() bool { return gateway.metric("gateway_connections") == 0 })
	c.tap(m, m)
	if confirmed(m).Taps[0] != 2 || confirmed(m).Away[0] {
		t.Errorf("state: %+v", confirmed(m))
	}
}

func TestAResumedSessionTakesOverFromItsOwnConnectionButNotFromALaterSession(t *testing.T) {
	c, gateway, _ := startCluster(t)
	stale, a := c.seatedSocket(gateway)
	resume := control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "session", Resume: true}

	fresh := c.socket(gateway, stale.token)
	if fresh.welcome.Assignment == nil || fresh.welcome.Assignment.Room != a.Room {
		t.Fatalf("welcome: %+v", fresh.welcome)
	}
	fresh.send(resume)
	fresh.expect(control.Joined)
	stale.expect(control.Detached)

	m := c.solo(gateway, client.Options{Token: stale.token})
	stale.send(resume)
	for _, s := range []*socket{fresh, stale} {
		if left := s.expect(control.Left); left.Code != control.Replaced {
			t.Errorf("heard %+v", left)
		}
	}
	c.tap(m, m)
}
