package match

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// linkTotals adds up a player's [LinkSample]s for their result. No checkpoint carries it, so it
// starts again when the room moves.
type linkTotals struct {
	sum                                LinkSample
	seconds, webRTCSeconds, rttSeconds int
	worstRTT                           time.Duration
}

func (t *linkTotals) add(s LinkSample) {
	t.seconds++
	if s.Link == linkWebRTC {
		t.webRTCSeconds++
	}
	if s.HasRTT {
		t.rttSeconds++
		t.sum.RTT += s.RTT
		t.worstRTT = max(t.worstRTT, s.RTT)
	}
	t.sum.Packets += s.Packets
	t.sum.Lost += s.Lost
	t.sum.Inputs += s.Inputs
	t.sum.Missed += s.Missed
}

func (t *linkTotals) connection() control.Connection {
	if t.seconds == 0 {
		return control.Connection{}
	}
	mean := t.sum
	mean.RTT /= time.Duration(max(t.rttSeconds, 1))
	quality := mean.quality()
	link := linkWebSocket
	if 2*t.webRTCSeconds >= t.seconds {
		link = linkWebRTC
	}
	return control.Connection{
		Link: link, Seconds: t.seconds, RTTMS: quality.RTTMS, WorstRTTMS: milliseconds(t.worstRTT), Loss: quality.Loss, Missed: quality.Missed,
	}
}
