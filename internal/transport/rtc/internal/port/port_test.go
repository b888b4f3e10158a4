package port

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

func TestUnreachableAddressIsNotAdvertised(t *testing.T) {
	for _, advertise := range [][]netip.Addr{nil, {{}}, {netip.IPv6Unspecified()}, {netip.MustParseAddr("224.0.0.1")}} {
		if _, _, err := Bind(rtc.Config{Advertise: advertise}); err == nil || !strings.Contains(err.Error(), "cannot advertise") {
			t.Errorf("advertising %v gave %v, want a refusal", advertise, err)
		}
	}
}
