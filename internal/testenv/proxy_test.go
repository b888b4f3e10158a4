package testenv

import (
	"net"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// arrivals sends 1000 packets of 100 bytes, one each millisecond, and returns
// the delay of each that arrived.
func arrivals(t *testing.T, seed uint64, c Conditions) (delays []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(seed, 0)
		path.Set(c)
		for range 1000 {
			sent := time.Now()
			path.carry(make([]byte, 100), func([]byte) { delays = append(delays, time.Since(sent)) })
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Minute)
		path.close()
		if got, want := path.Counts(), (Counts{Packets: 1000, Bytes: 100_000, Lost: 1000 - len(delays)}); got != want {
			t.Errorf("counts are %+v, want %+v", got, want)
		}
	})
	return delays
}

func TestPathAppliesItsConditions(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		conditions        Conditions
		fewest, most      int
		shortest, longest time.Duration // each within 10 ms
	}{
		"perfect":  {Conditions{}, 1000, 1000, 0, 0},
		"jitter":   {Conditions{Delay: 100 * ms, Jitter: 30 * ms}, 1000, 1000, 70 * ms, 130 * ms},
		"loss":     {Conditions{Loss: 0.2}, 750, 850, 0, 0},
		"throttle": {Conditions{BytesPerSecond: 20_000}, 235, 245, 5 * ms, 205 * ms},
		"silent":   {Conditions{Silent: true}, 0, 0, 0, 0},
		"chosen":   {Conditions{Lose: func(p []byte) bool { return len(p) == 100 }}, 0, 0, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			delays := arrivals(t, 1, test.conditions)
			if len(delays) < test.fewest || len(delays) > test.most {
				t.Fatalf("%d packets arrived, want %d to %d", len(delays), test.fewest, test.most)
			}
			if len(delays) == 0 {
				return
			}
			shortest, longest := slices.Min(delays), slices.Max(delays)
			if (shortest-test.shortest).Abs() > 10*ms || (longest-test.longest).Abs() > 10*ms {
				t.Errorf("delays ran from %v to %v, want %v to %v", shortest, longest, test.shortest, test.longest)
			}
		})
	}
}

func TestSeedDecidesLossAndJitter(t *testing.T) {
	c := Conditions{Delay: time.Second, Jitter: time.Second, Loss: 0.5}
	if !slices.Equal(arrivals(t, 1, c), arrivals(t, 1, c)) {
		t.Error("one seed gave two outcomes")
	}
	if slices.Equal(arrivals(t, 1, c), arrivals(t, 2, c)) {
		t.Error("two seeds gave one outcome")
	}
}

func TestProxyCarriesBothWaysAndRebinds(t *testing.T) {
	listen := func() *net.UDPConn {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(Patience))
		return conn
	}
	pass := func(from, to *net.UDPConn, via netip.AddrPort) (source netip.AddrPort) {
		if _, err := from.WriteToUDPAddrPort([]byte("ping"), via); err != nil {
			t.Fatal(err)
		}
		buffer := make([]byte, 16)
		n, source, err := to.ReadFromUDPAddrPort(buffer)
		if err != nil || string(buffer[:n]) != "ping" {
			t.Fatalf("read %q, %v", buffer[:n], err)
		}
		return source
	}
	client, server := listen(), listen()
	proxy := NewProxy(t, SecondLoopback, server.LocalAddr().(*net.UDPAddr).AddrPort(), 1)

	before := pass(client, server, proxy.Addr())
	proxy.Rebind()
	after := pass(client, server, proxy.Addr())
	if after == before {
		t.Errorf("the client is still at %v", before)
	}
	if source := pass(server, client, after); source != proxy.Addr() {
		t.Errorf("the reply came from %v, want %v", source, proxy.Addr())
	}
}
