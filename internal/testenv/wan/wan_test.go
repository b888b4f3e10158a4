package wan

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestHandshakesTakeARoundTripAndACutHostIsSilent(t *testing.T) {
	testenv.Isolate(t, func() {
		const distance = 80 * time.Millisecond
		network := New(t, Distances{{"eu", "us"}: distance})
		server := network.AddHost("us")
		address := netip.AddrPortFrom(server.IP, 80).String()
		server.Do(func() {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { listener.Close() })
		})
		dial := func(from *Host, timeout time.Duration) error {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			conn, err := from.DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			return conn.Close()
		}

		for _, client := range []*Host{network.AddHost("eu"), network.AddSelf("eu")} {
			server.Cut()
			err := dial(client, 2*distance)
			if timeout, ok := errors.AsType[net.Error](err); !ok || !timeout.Timeout() {
				t.Errorf("dialling a host that is cut off gave %v, want a timeout", err)
			}

			server.Restore()
			began := time.Now()
			if err := dial(client, testenv.Patience); err != nil {
				t.Fatal(err)
			}
			if took := time.Since(began); took < distance {
				t.Errorf("the handshake took %s, want at least %s", took, distance)
			}
		}
	})
}
