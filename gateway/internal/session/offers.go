package session

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// Each offer costs a pod a handshake.
	offersPerSecond = 1
	offerBurst      = 10
	offerTimeout    = 5 * time.Second

	settingUpWebRTC = "set up WebRTC"
)

// offers are a client's WebRTC offers on their way to pods. Nothing else waits for them.
type offers struct {
	out   *output
	limit *rate.Limiter
	// pending has those on streams, oldest first. The limit and the timeout bound them.
	pending []pendingOffer
}

type pendingOffer struct {
	stream   StreamID
	id       int
	deadline time.Time
}

func newOffers(out *output) offers {
	return offers{out: out, limit: rate.NewLimiter(offersPerSecond, offerBurst)}
}

// send passes an offer to the pod at the other end of a stream.
func (o *offers) send(now time.Time, to *stream, m control.Message) {
	if !o.limit.AllowN(now, 1) {
		o.out.add(Drop{"too_many_offers"})
		o.out.refuse(m, control.Problemf(control.TooFast, "more than %d offer a second", offersPerSecond))
		return
	}
	offer := control.Message{Type: control.Offer, ID: m.ID, SDP: m.SDP}
	if !to.pod.OffersOnStream {
		o.out.add(Signal{Pod: to.pod.ID, Join: to.join, Offer: offer})
		return
	}
	o.pending = append(o.pending, pendingOffer{to.id, m.ID, now.Add(offerTimeout)})
	o.out.add(Tell{to.id, offer})
}

// replied passes on a pod's answer or error, unless the offer has already failed.
func (o *offers) replied(from StreamID, reply control.Message) {
	i := slices.IndexFunc(o.pending, func(p pendingOffer) bool { return p.stream == from && p.id == reply.ID })
	if i >= 0 {
		o.pending = slices.Delete(o.pending, i, i+1)
		o.out.send(reply)
	}
}

func (o *offers) signalled(e Signalled) {
	if e.Err != nil {
		o.out.add(Report{Doing: settingUpWebRTC, Err: e.Err})
		o.fail(e.ID)
		return
	}
	o.out.send(e.Reply)
}

// abandon fails the offers on a stream that has closed, so that the client can offer again.
func (o *offers) abandon(closed StreamID) {
	var kept []pendingOffer
	for _, p := range o.pending {
		if p.stream == closed {
			o.fail(p.id)
		} else {
			kept = append(kept, p)
		}
	}
	o.pending = kept
}

func (o *offers) deadline() time.Time {
	if len(o.pending) == 0 {
		return time.Time{}
	}
	return o.pending[0].deadline
}

func (o *offers) tick(now time.Time) {
	for deadlines.Due(o.deadline(), now) {
		o.out.add(Report{Doing: settingUpWebRTC, Err: errors.New("the pod did not answer the offer")})
		o.fail(o.pending[0].id)
		o.pending = o.pending[1:]
	}
}

func (o *offers) fail(id int) {
	o.out.refuse(control.Message{Type: control.Offer, ID: id}, Unavailable(settingUpWebRTC))
}
