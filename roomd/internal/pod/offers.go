package pod

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

const (
	maxOffersAtOnce = 1024
	offerTimeout    = 5 * time.Second
)

// offers answers the WebRTC offers of a pod's players.
type offers struct {
	*shared
	underWay atomic.Int32
}

func notPlaying() *control.Problem {
	return control.Problemf(control.BadRequest, "this session is not playing that seat")
}

// answer prepares a data channel for the session that plays a seat of h, which may be nil.
// The offer names a DTLS fingerprint, and the channel opens for that fingerprint alone. That
// ties the channel to the seat's token.
func (o *offers) answer(ctx context.Context, h *hostedRoom, claim token.Seat, session, offer string) (string, *control.Problem) {
	defer o.underWay.Add(-1)
	if o.underWay.Add(1) > maxOffersAtOnce {
		return "", o.refusal(rtc.ErrBusy)
	}
	var channel *match.Channel
	if h == nil || !o.awaitLoop(h.Post, func() { channel = match.NewChannel(h.Match, claim, session) }) || channel == nil {
		return "", notPlaying()
	}

	ctx, cancel := o.Scheduler.WithTimeout(ctx, offerTimeout)
	defer cancel()
	answer, link, err := h.loop.Endpoint.Answer(ctx, offer, channel)
	if err != nil {
		return "", o.refusal(err)
	}

	var attached bool
	if !o.awaitLoop(h.Post, func() { attached = channel.Attach(link) }) || !attached {
		return "", notPlaying()
	}
	return answer, nil
}

func (o *offers) refusal(err error) *control.Problem {
	if errors.Is(err, rtc.ErrBusy) {
		o.Metrics.Drop("too_many_handshakes")
		return control.Problemf(control.Unavailable, "%v", err)
	}
	o.Metrics.Drop("bad_offer")
	return control.Problemf(control.BadRequest, "cannot answer the offer: %v", err)
}
