package roomd

import (
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestPodsOnOneHostShareARangeOfPorts(t *testing.T) {
	testenv.Isolate(t, func() { // where every port is free
		stranger, err := net.ListenPacket("udp", "127.0.0.1:7001")
		if err != nil {
			t.Fatal(err)
		}
		defer stranger.Close()
		open := func(stack string, loops int) (ports []uint16, err error) {
			settings := Settings{UDP: netip.MustParseAddrPort("0.0.0.0:7000"), LastUDPPort: 7004, WebRTC: stack, Loops: loops}
			endpoints, err := openEndpoints(slog.New(slog.DiscardHandler), settings, nil)
			t.Cleanup(func() { closeEndpoints(endpoints) })
			for _, endpoint := range endpoints {
				ports = append(ports, endpoint.Addr().Port())
			}
			return ports, err
		}
		if ports, err := open("fast", 2); !slices.Equal(ports, []uint16{7000, 7002}) {
			t.Errorf("the first pod took %v, %v", ports, err)
		}
		if _, err := open("fast", 3); err == nil || !strings.Contains(err.Error(), "--udp-ports 7000-7004 has 2 free ports, and the pod needs 3") {
			t.Errorf("a pod with too many loops got %v", err)
		}
		if ports, err := open("pion", 2); !slices.Equal(ports, []uint16{7003, 7004}) {
			t.Errorf("the last pod took %v, %v", ports, err)
		}
	})
}
