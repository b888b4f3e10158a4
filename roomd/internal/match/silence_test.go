package match

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A packetCounter is a gateway's link that only counts game packets.
type packetCounter struct {
	podlink.Link
	packets int
}

func (c *packetCounter) Send(f podlink.Frame) bool {
	if f.Kind == podlink.Packet {
		c.packets++
	}
	return true
}

func TestAClientThatSaysItHearsNothingGetsASnapshotSoon(t *testing.T) {
	s := begin(t, nil)
	ada := s.join(0, false)
	s.playFor(time.Second)

	// Her gateway stalls, and then passes on an old acknowledgement. Her round trip now seems long.
	s.clients = nil
	s.playFor(100 * time.Millisecond)
	held, _ := ada.predictor.Update(ada.now() + netcode.Second)
	ada.stalled = true
	s.playFor(3 * time.Second)
	ada.Receive(held)

	link := &packetCounter{}
	s.Join(NewStream(link, 1), Join{
		Message: control.Message{Type: control.Join, Session: "session", Build: fixtures.Game.Build, Resume: true, Silent: true},
		Claim:   token.Seat{Room: "r", Player: "ada"},
	})
	s.playFor(500 * time.Millisecond)
	if link.packets == 0 {
		t.Error("she got no snapshot within 500 ms")
	}
}
