package fast

import (
	"runtime"
	"testing"
	"unsafe"

	"go.uber.org/goleak"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/rtctest"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) { rtctest.Conform(t, Listen, true) }

func TestConformanceOnThePortableSocket(t *testing.T) {
	rtctest.Conform(t, func(c rtc.Config) (rtc.Endpoint, error) { return listen(c, udp.Portable) }, true)
}

func TestOpenLinkHoldsLittleMemoryAndNoGoroutine(t *testing.T) {
	const links, limit = 50, 10_000
	earlier := goleak.IgnoreCurrent()
	s := rtctest.NewServer(t, Listen, rtctest.Loopback)
	var players []*rtctest.Player
	var clients []*rtctest.Client
	for range links {
		p, c := s.Join()
		players, clients = append(players, p), append(clients, c)
	}
	for _, p := range players {
		s.Until("the links to open", func() bool { return p.Open })
	}
	// The loop does not run again, so its links outlive their clients.
	for _, c := range clients {
		c.Close()
	}
	testenv.Await(t, "every goroutine to end", func() bool { return goleak.Find(earlier) == nil })

	e := s.Endpoint.(*endpoint)
	if len(e.byUfrag) != links {
		t.Fatalf("%d links are open, want %d", len(e.byUfrag), links)
	}
	with := liveHeap()
	for _, l := range e.byUfrag {
		l.release()
		*l = link{state: ended} // the players still point to it
	}
	each := (with-liveHeap())/links + int(unsafe.Sizeof(link{}))
	t.Logf("an open link holds %d bytes", each)
	if each > limit {
		t.Errorf("an open link holds %d bytes, want at most %d", each, limit)
	}
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // pools empty on the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
