//go:build e2e

package rtc_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/rtctest"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

// What the page does on a message of one byte.
var (
	closeChannel    = []byte{1}
	closeConnection = []byte{2}
)

func TestChromium(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		page := servePage(t)
		browser.Chromium(t, page.url)
		page.playEveryCase(t)
	})
}

func TestFirefox(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		page := servePage(t)
		browser.Firefox(t, page.url)
		page.playEveryCase(t)
	})
}

// playEveryCase stops at the first failure, because the page makes its next
// offer only when it has seen its link close.
func (page *page) playEveryCase(t *testing.T) {
	proxied := func(t *testing.T, listen rtctest.Listen, c testenv.Conditions) *rtctest.Server {
		return rtctest.NewProxiedServer(t, listen, testenv.ServerIP, testenv.ProxyIP, c)
	}
	cleanNetwork := func(listen rtctest.Listen, bundles bool) func(*testing.T) {
		return func(t *testing.T) {
			s := proxied(t, listen, rtctest.Clean)
			p := page.join(s)
			// A browser's SACKs ride with its inputs, unless pion's separate
			// SACKs shift their timing.
			p.CheckPacketRate(bundles, bundles)
			p.EchoEverySize()
			p.Rebind()
			p.Close()
			s.Until("the page to see the link close", page.offered)
		}
	}
	_ = t.Run("FastOnACleanNetwork", cleanNetwork(fast.Listen, true)) &&
		t.Run("PionOnACleanNetwork", cleanNetwork(pion.Listen, false)) &&
		t.Run("FastUnderDelayLossAndAnOutage", func(t *testing.T) {
			s := proxied(t, fast.Listen, rtctest.Lossy)
			p := page.join(s)
			p.PlayOnThroughLoss()
			// The browser queues its own messages, so there is no bound to check.
			p.PlayThrough(testenv.Conditions{Silent: true}, rtctest.Clean)
			p.Send(closeChannel)
			p.AwaitClosed(rtc.ErrPeerClosed)
			s.Until("the page to see the link close", page.offered)
		}) &&
		t.Run("FastOnIPv6", func(t *testing.T) {
			rtctest.RequireIPv6(t)
			p := page.join(rtctest.NewServer(t, fast.Listen, netip.Addr{}, testenv.ServerIPv6))
			p.Play()
			p.Send(closeConnection)
			p.AwaitClosed(rtc.ErrPeerClosed)
		})
}

// A page is the signaling of testdata/client.html.
type page struct {
	url             string
	offers, answers chan string
}

func servePage(t *testing.T) *page {
	p := &page{offers: make(chan string, 1), answers: make(chan string, 1)}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("POST /offer", func(w http.ResponseWriter, r *http.Request) {
		offer, _ := io.ReadAll(r.Body) // a short one fails in Admit
		p.offers <- string(offer)
		select {
		case answer := <-p.answers:
			_, _ = io.WriteString(w, answer)
		case <-t.Context().Done():
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.url = server.URL + "/client.html"
	return p
}

func (page *page) offered() bool { return len(page.offers) > 0 }

func (page *page) join(s *rtctest.Server) *rtctest.Player {
	s.Until("the page's offer", page.offered)
	p, answer := s.Admit(<-page.offers)
	page.answers <- answer
	return p
}
