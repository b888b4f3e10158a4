//go:build e2e && linux

package e2e

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/internal/transport/udp"
	"github.com/tickyard/tickyard/loadtest/loadbot"
)

// The floor is the least that a server could do for the same packets: it opens each input
// and seals each snapshot with AES-GCM, in batches once a tick, and simulates nothing.

const (
	floorVariable             = "TICKYARD_TEST_FLOOR"
	floorInput, floorSnapshot = 24, 100
	nonceSize, tick           = 12, time.Second / 60
)

func init() {
	if address := os.Getenv(floorVariable); address != "" {
		serveFloor(netip.MustParseAddrPort(address))
	}
}

type sealer struct {
	cipher.AEAD
	count uint64
}

func newSealer() *sealer {
	return &sealer{AEAD: must(cipher.NewGCM(must(aes.NewCipher(make([]byte, 16)))))}
}

func (s *sealer) seal(buffer []byte, size int) []byte {
	s.count++
	binary.LittleEndian.PutUint64(buffer, s.count)
	return s.Seal(buffer[:nonceSize], buffer[:nonceSize], buffer[nonceSize:][:size], nil)
}

func (s *sealer) opens(datagram []byte) bool {
	_, err := s.Open(datagram[nonceSize:nonceSize], datagram[:nonceSize], datagram[nonceSize:], nil)
	return err == nil
}

func serveFloor(address netip.AddrPort) {
	conn := must(net.ListenUDP("udp", net.UDPAddrFromAddrPort(address)))
	_ = conn.SetReadBuffer(4 << 20)
	socket, keys := must(udp.Native(conn)), map[netip.AddrPort]*sealer{}
	var players []udp.Path
	var buffers [udp.Batch][udp.MaxSize]byte
	out := make([]udp.Datagram, 0, udp.Batch)
	for n, ticker := 0, time.NewTicker(tick); ; n++ {
		<-ticker.C
		for more := true; more; {
			batch := socket.Read()
			for _, d := range batch {
				if keys[d.Remote] == nil {
					keys[d.Remote], players = newSealer(), append(players, d.Path)
				}
				if !keys[d.Remote].opens(d.Data) {
					panic("an input does not open")
				}
			}
			more = len(batch) == udp.Batch
		}
		for i := n % 2; i < len(players); i += 2 {
			out = append(out, udp.Datagram{Path: players[i], Data: keys[players[i].Remote].seal(buffers[len(out)][:], floorSnapshot)})
			if len(out) == udp.Batch || i+2 >= len(players) {
				socket.Write(out)
				out = out[:0]
			}
		}
	}
}

// playFloor returns the server, and a function that ends the load and says what was delivered.
func playFloor(b *testing.B, players int, network impair.Conditions) (*process, func() report) {
	address := netip.MustParseAddrPort(testenv.FreeAddress(b))
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), floorVariable+"="+address.String())
	server, pacer := start(b, cmd), loadbot.NewPacer(players)
	ctx, stop := context.WithCancel(b.Context())
	var inputs, snapshots atomic.Int64
	var lines []*udp.Connected
	for range players {
		line := must(udp.Connect(must(net.ListenUDP("udp", &net.UDPAddr{IP: address.Addr().AsSlice()})), address))
		lines = append(lines, &line)
		keys, way, buffer := newSealer(), impair.New(network, false, tick/2), make([]byte, udp.MaxSize)
		deliver := func(datagram []byte) {
			if keys.opens(datagram) {
				snapshots.Add(1)
			}
		}
		arrive, leave, between := deliver, line.Write, (func(time.Time))(nil)
		if way != nil {
			arrive, leave = func(d []byte) { way.Incoming(time.Now(), d) }, func(d []byte) { way.Outgoing(time.Now(), d) }
			between = func(now time.Time) { way.Flush(now, line.Write, deliver) }
		}
		pacer.Add(loadbot.Task{Period: tick, Between: between, Tick: func(_, _ time.Time) bool {
			for datagram := line.Read(buffer); datagram != nil; datagram = line.Read(buffer) {
				arrive(datagram)
			}
			inputs.Add(1)
			leave(keys.seal(buffer, floorInput))
			return true
		}})
	}
	began, stopped := time.Now(), make(chan struct{})
	go func() { defer close(stopped); pacer.Run(ctx) }()
	return server, func() report {
		stop()
		<-stopped
		for _, line := range lines {
			_ = line.Close()
		}
		seconds := time.Since(began).Seconds() * float64(players)
		return report{Inputs: float64(inputs.Load()) / seconds, Snapshots: float64(snapshots.Load()) / seconds}
	}
}
