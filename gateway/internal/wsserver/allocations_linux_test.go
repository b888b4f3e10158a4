// The race detector has a sync.Pool drop objects at random, and package tls writes from such a pool.

//go:build !race

package wsserver

import (
	"crypto/tls"
	"testing"

	"github.com/gobwas/ws"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// Package tls makes one object whenever it takes bytes from its socket, in Conn.readFromUntil.
// No caller can avoid that one.
func TestAPacketAllocatesOnlyWhatTLSMust(t *testing.T) {
	for name, c := range map[string]struct {
		tlsVersion uint16
		perRead    float64
	}{
		"no TLS":  {0, 0},
		"TLS 1.2": {tls.VersionTLS12, 1},
		"TLS 1.3": {tls.VersionTLS13, 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := connect(t, setup{polled: true, encrypted: c.tlsVersion != 0, tlsVersion: c.tlsVersion, writeTimeout: testenv.Patience, echo: true})
			payload := make([]byte, 40)
			packet := masked(ws.NewBinaryFrame(payload))
			answer := make([]byte, 100)
			awaitAnswer := func() {
				_, err := l.wire.Read(answer) // The client's TLS would allocate too, so this goes past it.
				l.check(err)
			}

			sending := testing.AllocsPerRun(20, func() {
				l.server.SendBinary(payload)
				awaitAnswer()
			})
			expect.Equal(t, "the allocations of sending a packet", sending, 0)

			echoing := testing.AllocsPerRun(20, func() {
				l.write(packet)
				awaitAnswer()
			})
			expect.AtMost(t, "the allocations of reading a packet and sending it back", echoing, c.perRead)
		})
	}
}
