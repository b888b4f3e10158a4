package fast

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/rtctest"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

// A crowd is many peers that play against one endpoint over real sockets.
type crowd struct {
	*bench
	sockets []udp.Socket
	ticks   int
	message [100]byte
	out     [1]udp.Datagram
}

func newCrowd(tb testing.TB, size int) *crowd {
	c := &crowd{bench: &bench{tb: tb, now: time.Now(), drops: map[string]int{}}}
	c.listen(rtctest.Loopback, udp.Native)
	for range size {
		conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address(0)))
		if err != nil {
			tb.Fatal(err)
		}
		c.offer(conn.LocalAddr().(*net.UDPAddr).AddrPort()).shareKeys()
		socket, err := udp.Native(conn)
		if err != nil {
			tb.Fatal(err)
		}
		tb.Cleanup(func() { socket.Close() })
		c.sockets = append(c.sockets, socket)
	}
	testenv.Await(tb, "every link to open", func() bool {
		c.playClients(true)
		c.playServer()
		for _, p := range c.peers {
			if p.server.messages == 0 {
				return false
			}
		}
		return true
	})
	return c
}

func (c *crowd) playClients(check bool) {
	for i, p := range c.peers {
		for _, d := range c.sockets[i].Read() {
			p.receive(d.Data)
		}
		if check {
			c.send(i, p.check)
		}
		p.association.Send(c.message[:15])
		if datagram := p.next(); datagram != nil {
			c.send(i, datagram)
		}
	}
}

func (c *crowd) send(i int, datagram []byte) {
	c.out[0] = udp.Datagram{Path: udp.Path{Remote: c.endpoint.Addr()}, Data: datagram}
	c.sockets[i].Write(c.out[:])
}

func (c *crowd) playServer() {
	c.now = c.now.Add(time.Second / 60)
	c.endpoint.Poll(c.now)
	c.ticks++
	if c.ticks%2 == 0 {
		for _, p := range c.peers {
			p.link.Send(c.message[:])
		}
	}
	c.endpoint.Flush(c.now)
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	const ticks = 60
	c := newCrowd(t, udp.Batch+6)
	p := c.peers[0]
	up, down := p.server.messages, p.client.messages
	// One run is a whole second, so that rare work such as the sweep is counted.
	second := func() {
		for tick := range ticks {
			c.playClients(tick == 0)
			c.playServer()
			c.send(0, c.message[:]) // junk
		}
	}
	// The count is the whole process's, and the runtime allocates when it starts a
	// thread. That spoils some runs; an allocation of the loop's would spoil all.
	var allocations []float64
	for range 10 {
		allocations = append(allocations, testing.AllocsPerRun(1, second))
	}
	if slices.Min(allocations) != 0 {
		t.Errorf("%d ticks allocated %v times in each run, want 0 in at least one", ticks, allocations)
	}
	up, down = p.server.messages-up, p.client.messages-down
	if up < 19*ticks || down < 19*ticks/2 {
		t.Errorf("only %d inputs and %d snapshots arrived; drops: %v", up, down, c.drops)
	}
}

// BenchmarkPlayerSecond times the server's half of the loop for 200 players.
func BenchmarkPlayerSecond(b *testing.B) {
	const players = 200
	c := newCrowd(b, players)
	b.ReportAllocs()
	var spent time.Duration
	for b.Loop() {
		c.playClients(c.ticks%120 == 0)
		start := time.Now()
		c.playServer()
		spent += time.Since(start)
	}
	b.ReportMetric(float64(spent.Microseconds())*60/float64(b.N*players), "µs/player-second")
}
