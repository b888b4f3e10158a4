package services

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/roomd"
)

func named(id string, more ...func(*roomd.Settings)) func(*roomd.Settings) {
	return func(s *roomd.Settings) {
		s.ID = id
		for _, change := range more {
			change(s)
		}
	}
}

func patient(s *roomd.Settings) { s.DrainFor = testenv.Patience }

// behind has the other services reach a pod through a proxy, which may change its answers.
func behind(t *testing.T, change func(*http.Response)) func(*roomd.Settings) {
	return func(s *roomd.Settings) {
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Listener.Addr().String()})
		proxy.Transport = &http.Transport{DisableKeepAlives: true}
		proxy.ModifyResponse = func(r *http.Response) error { change(r); return nil }
		front := httptest.NewServer(proxy)
		t.Cleanup(front.Close)
		s.Address = front.Listener.Addr().(*net.TCPAddr).String()
	}
}

func (c *cluster) drain(pod string, drain bool) {
	c.t.Helper()
	must(c.store.Fleet.Drain(c.t.Context(), pod, drain))
	testenv.Await(c.t, "the pod to take its order", func() bool {
		for _, p := range must(c.store.Fleet.Pods(c.t.Context())) {
			if p.ID == pod {
				return p.Draining == drain
			}
		}
		return false
	})
}

func TestADrainedPodHandsItsRoomOverWholeAndStaysUpEmpty(t *testing.T) {
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			c, dir := newCluster(t), t.TempDir()
			recording := func(s *roomd.Settings) { s.WebRTC = stack; recordIn(dir)(s) }
			c.matchmaker()
			gateway, a := c.gateway(""), c.pod(named("a", recording))
			m := c.play("pair", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{NoWebRTC: true}))
			c.awaitLink(m[0], true)
			b := c.pod(named("b", recording))

			for _, pod := range []*running{a, b} {
				c.tap(m[0], m[1])
				c.drain("a", pod == a)
				c.drain("b", pod == b)
				testenv.Await(t, "the move", func() bool { return pod.metric("roomd_moves_total") == 1 })
				c.tap(m[1], m[0])
				c.awaitLink(m[0], true)
			}
			c.solo(gateway, client.Options{})
			if a.metric("roomd_rooms") != 2 || b.metric("roomd_rooms") != 0 || must(c.store.Rooms.Get(t.Context(), m[0].Room())).Restores != 0 {
				t.Errorf("%v and %v rooms, or the clients had to start afresh", a.metric("roomd_rooms"), b.metric("roomd_rooms"))
			}

			m[0].Leave()
			m[1].Leave()
			c.awaitSeatsUsed(1)
			a.stop()
			file, state := c.replay(dir, m[0])
			if file.FirstTick != 0 || file.Resumed != "" || state.Taps != [testgame.Seats]uint32{2, 2} || m[0].Stats().Desyncs+m[1].Stats().Desyncs > 0 {
				t.Errorf("the replay has the taps %v, and %+v", state.Taps, file.Header)
			}
		})
	}
}

func TestAStoppedPodMovesItsRoomsAndOneThatRacedItsStop(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	gateway, a := c.gateway(""), c.pod(patient)
	m := c.solo(gateway, client.Options{})
	c.pod(nil)
	racing := c.ask(c.dial(gateway, client.Options{}), "solo", client.PlayOptions{})
	a.stop()
	c.tap(m, m)
	c.tap(must(racing()), must(racing()))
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
	c.tap(m, m)
	if a.metric("roomd_moves_total") > 0 {
		t.Error("it moved")
	}
}
