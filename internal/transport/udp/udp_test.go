package udp

import (
	"net"
	"net/netip"
	"runtime"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func open(t *testing.T, newSocket func(*net.UDPConn) (Socket, error), network string, ip netip.Addr) (Socket, uint16) {
	conn, err := net.ListenUDP(network, net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	if err != nil {
		t.Fatal(err)
	}
	port := conn.LocalAddr().(*net.UDPAddr).AddrPort().Port()
	socket, err := newSocket(conn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket, port
}

func readOne(t *testing.T, s Socket) (d Datagram) {
	testenv.Await(t, "a datagram", func() bool {
		batch := s.Read()
		if len(batch) > 0 {
			d = batch[0]
		}
		return len(batch) > 0
	})
	return d
}

func TestOneBadDatagramDoesNotCostTheBatch(t *testing.T) {
	loopback := netip.MustParseAddr("127.0.0.1")
	for name, newSocket := range map[string]func(*net.UDPConn) (Socket, error){"native": Native, "portable": Portable} {
		t.Run(name, func(t *testing.T) {
			socket, port := open(t, newSocket, "udp", loopback)
			self := Path{Remote: netip.AddrPortFrom(loopback, port)}
			var batch []Datagram
			for i := range Batch {
				batch = append(batch, Datagram{self, []byte{byte(i)}})
			}
			batch[7].Data = make([]byte, 1<<16) // more than UDP carries
			if failed := socket.Write(batch); failed != 1 {
				t.Errorf("%d datagrams failed, want 1", failed)
			}
			arrived := map[byte]bool{}
			testenv.Await(t, "the others", func() bool {
				for _, d := range socket.Read() {
					arrived[d.Data[0]] = true
					if d.Path != self || len(d.Data) != 1 {
						t.Errorf("read %+v, want one byte by the path %+v", d, self)
					}
				}
				return len(arrived) == Batch-1
			})
		})
	}
}

func TestReplyLeavesFromTheAddressThatWasAsked(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the portable socket leaves the source address to the system")
	}
	testenv.Isolate(t, func() {
		for _, network := range []string{"udp", "udp4"} {
			server, port := open(t, Native, network, netip.IPv4Unspecified())
			client, _ := open(t, Native, "udp", testenv.ServerIP)
			asked := netip.AddrPortFrom(testenv.ProxyIP, port)
			client.Write([]Datagram{{Path{Remote: asked}, []byte("ping")}})
			server.Write([]Datagram{readOne(t, server)})
			if from := readOne(t, client).Remote; from != asked {
				t.Errorf("%s: the reply came from %v, want %v", network, from, asked)
			}
		}
	})
}

func TestAConnectedSocketTalksToItsAddressAlone(t *testing.T) {
	loopback := netip.MustParseAddr("127.0.0.1")
	checkConnected(t, loopback, loopback)
}

func TestAConnectedSocketOnEveryAddressReachesEitherFamily(t *testing.T) {
	testenv.Isolate(t, func() {
		checkConnected(t, netip.Addr{}, testenv.ServerIP)
		conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: testenv.ServerIPv6.AsSlice()})
		if err != nil {
			testenv.Skip(t, "needs IPv6: %v", err)
		}
		conn.Close()
		checkConnected(t, netip.Addr{}, testenv.ServerIPv6)
	})
}

func checkConnected(t *testing.T, own, remote netip.Addr) {
	server, port := open(t, Native, "udp", remote)
	stranger, _ := open(t, Native, "udp", remote)
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: own.AsSlice()})
	if err != nil {
		t.Fatal(err)
	}
	socket, err := Connect(conn, netip.AddrPortFrom(remote, port))
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()

	socket.Write([]byte("ping"))
	ping := readOne(t, server)
	stranger.Write([]Datagram{{ping.Path, []byte("forged")}})
	server.Write([]Datagram{ping})
	var echo []byte
	testenv.Await(t, "the echo", func() bool {
		echo = socket.Read(make([]byte, MaxSize))
		return echo != nil
	})
	if more := socket.Read(make([]byte, MaxSize)); string(echo) != "ping" || more != nil {
		t.Errorf("it read %q and then %q, want only the ping", echo, more)
	}
}
