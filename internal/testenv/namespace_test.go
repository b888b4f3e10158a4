package testenv

import (
	"net"
	"net/netip"
	"os"
	"testing"
)

func TestIsolatedTestHasItsOwnNetwork(t *testing.T) {
	t.Run("a name (with) [symbols]", func(t *testing.T) {
		Isolate(t, func() {
			if outside := os.Getenv(outsideVariable); outside == "" || outside == currentNamespace() {
				t.Fatalf("still in the namespace %s", currentNamespace())
			}
			for _, ip := range []netip.Addr{ServerIP, ProxyIP, SecondLoopback} {
				conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip.AsSlice()})
				if err != nil {
					t.Fatal(err)
				}
				conn.Close()
			}
		})
	})
}
