package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prefetch"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// A channel is one client's WebRTC link. It belongs to its room's loop.
type channel struct {
	link      rtc.Link
	open      bool
	offeredAt netcode.Time
	seat      *seat // nil unless the channel plays it
}

// Opened implements [rtc.Handler].
func (c *channel) Opened() {
	if c.open = true; c.seat != nil {
		c.seat.diary.channelOpened(c.seat.room.loop.now - c.offeredAt)
		c.seat.linksChanged()
	}
}

// Received implements [rtc.Handler].
func (c *channel) Received(packet []byte) {
	if c.seat != nil {
		c.seat.receive(netcode.Direct, packet)
	}
}

// Survey implements [rtc.Surveyor].
func (c *channel) Survey(f *prefetch.Footprint) {
	if s := c.seat; s != nil && s.room.ticking {
		f.Add(prefetch.Of(c), prefetch.Of(s), prefetch.Of(&s.room.core), prefetch.Of(&s.room.ticking))
		s.room.core.Survey(s.Seat, f)
	}
}

// Closed implements [rtc.Handler].
func (c *channel) Closed(cause error) {
	if s := c.seat; s != nil {
		s.room.log.Debug("data channel closed", "player", s.Player, "cause", cause)
		s.channel, c.seat = nil, nil
		s.linksChanged()
	}
}

// answerOffer prepares a channel for the session that plays a seat. The offer
// comes with the seat's token and names a DTLS fingerprint, and the link opens
// for that fingerprint alone, which ties the one to the other.
func (p *pod) answerOffer(ctx context.Context, offer bus.SignalRequest) bus.SignalReply {
	offered := time.Now()
	claim, err := p.Keys.CheckSeat(offer.Token)
	if err != nil {
		return bus.SignalReply{Problem: control.Problemf(control.BadToken, "%v", err)}
	}
	notPlaying := bus.SignalReply{Problem: control.Problemf(control.BadRequest, "this session is not playing that seat")}
	r := p.room(claim.Room)
	var s *seat
	findSeat := func() {
		if s = r.seatOf(claim.Player, claim.Index); s != nil && (s.session != offer.Session || s.session == "") {
			s = nil
		}
	}
	if r == nil || !r.loop.do(findSeat) || s == nil {
		return notPlaying
	}

	c := &channel{offeredAt: r.loop.clock(offered)}
	answer, link, err := r.loop.endpoint.Answer(ctx, offer.SDP, c)
	if errors.Is(err, rtc.ErrBusy) {
		p.metrics.drop("too_many_handshakes")
		return bus.SignalReply{Problem: control.Problemf(control.Unavailable, "%v", err)}
	}
	if err != nil {
		p.metrics.drop("bad_offer")
		return bus.SignalReply{Problem: control.Problemf(control.BadRequest, "cannot answer the offer: %v", err)}
	}
	adopted := r.loop.do(func() {
		if findSeat(); s == nil { // it changed hands meanwhile
			link.Close()
			return
		}
		c.link = link
		s.setChannel(c)
		s.linksChanged()
	})
	if !adopted || s == nil {
		return notPlaying
	}
	return bus.SignalReply{SDP: answer}
}
