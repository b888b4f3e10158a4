package match

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prefetch"
)

// A DataLink is the sending side of a WebRTC data channel.
type DataLink interface {
	Send(packet []byte)
	Close()
}

// A Channel is one client's WebRTC link. It is the handler that package rtc calls.
type Channel struct {
	match     *Match
	claim     token.Seat
	session   string
	offeredAt time.Time

	link DataLink
	open bool
	seat *seat // nil unless the channel plays it
}

// NewChannel returns the handler for an offer of the session that plays a seat, or nil if
// that session does not play it.
func NewChannel(m *Match, claim token.Seat, session string) *Channel {
	c := &Channel{match: m, claim: claim, session: session, offeredAt: m.config.Host.Now()}
	if c.findSeat() == nil {
		return nil
	}
	return c
}

func (c *Channel) findSeat() *seat {
	s := c.match.seatOf(c.claim.Player, c.claim.Index)
	if s == nil || s.session == "" || s.session != c.session {
		return nil
	}
	return s
}

// Attach makes the channel its seat's, once the offer has been answered. If the seat has
// changed hands meanwhile, it closes the link and reports false.
func (c *Channel) Attach(link DataLink) bool {
	s := c.findSeat()
	if s == nil {
		link.Close()
		return false
	}
	c.link = link
	s.setChannel(c)
	s.linksChanged()
	return true
}

// Opened notes that the link carries packets from now on.
func (c *Channel) Opened() {
	c.open = true
	if c.seat != nil {
		c.seat.log.channelOpened(c.match.config.Host.Now().Sub(c.offeredAt))
		c.seat.linksChanged()
	}
}

// Received takes a game packet from the client.
func (c *Channel) Received(packet []byte) {
	if c.seat != nil {
		c.seat.receive(netcode.Direct, packet)
	}
}

// Survey lists the memory that [Channel.Received] needs, so that it can be prefetched.
func (c *Channel) Survey(f *prefetch.Footprint) {
	if s, m := c.seat, c.match; s != nil && m.state == playing {
		f.Add(prefetch.Of(c), prefetch.Of(s), prefetch.Of(&m.authority), prefetch.Of(&m.state))
		m.authority.Survey(s.Seat, f)
	}
}

// Closed notes that the link failed to open, timed out or was ended by the client.
func (c *Channel) Closed(error) {
	if s := c.seat; s != nil {
		s.channel, c.seat = nil, nil
		s.linksChanged()
	}
}
