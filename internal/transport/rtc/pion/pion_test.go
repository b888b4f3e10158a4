package pion_test

import (
	"net/netip"
	"regexp"
	"testing"

	"go.uber.org/goleak"

	"github.com/tickyard/tickyard/internal/transport/rtc/internal/rtctest"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) { rtctest.Conform(t, pion.Listen, false) }

func TestLoopbackOnlyPeerOffersNothingElse(t *testing.T) {
	peer, err := pion.NewPeer(pion.PeerConfig{LoopbackOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer peer.Close()
	offer, err := peer.Gather(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	candidates := regexp.MustCompile(`a=candidate:\S+ \S+ \S+ \S+ (\S+)`).FindAllStringSubmatch(offer, -1)
	if len(candidates) == 0 {
		t.Fatalf("the offer has no candidates:\n%s", offer)
	}
	for _, candidate := range candidates {
		if addr, err := netip.ParseAddr(candidate[1]); err != nil || !addr.IsLoopback() {
			t.Errorf("the offer names %s", candidate[1])
		}
	}
}
