package match

import (
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// LinkTotals adds up a player's [LinkSample]s for their result. A move carries it. Checkpoints do
// not, since every match would pay for that, so it starts again after a crash.
type LinkTotals struct {
	Seconds       int           `json:"seconds,omitzero"`
	WebRTCSeconds int           `json:"webrtc_seconds,omitzero"`
	RTTSeconds    int           `json:"rtt_seconds,omitzero"` // those that had a round trip
	SumRTT        time.Duration `json:"sum_rtt_ns,omitzero"`
	WorstRTT      time.Duration `json:"worst_rtt_ns,omitzero"`
	Packets       int           `json:"packets,omitzero"`
	Lost          int           `json:"lost,omitzero"`
	Inputs        int           `json:"inputs,omitzero"`
	Missed        int           `json:"missed,omitzero"`
}

func (t *LinkTotals) add(s LinkSample) {
	t.Seconds++
	if s.Link == linkWebRTC {
		t.WebRTCSeconds++
	}
	if s.HasRTT {
		t.RTTSeconds++
		t.SumRTT += s.RTT
		t.WorstRTT = max(t.WorstRTT, s.RTT)
	}
	t.Packets += s.Packets
	t.Lost += s.Lost
	t.Inputs += s.Inputs
	t.Missed += s.Missed
}

func (t *LinkTotals) connection() control.Connection {
	if t.Seconds == 0 {
		return control.Connection{}
	}
	meanRTT := t.SumRTT / time.Duration(max(t.RTTSeconds, 1))
	quality := LinkSample{RTT: meanRTT, Packets: t.Packets, Lost: t.Lost, Inputs: t.Inputs, Missed: t.Missed}.quality()
	link := linkWebSocket
	if 2*t.WebRTCSeconds >= t.Seconds {
		link = linkWebRTC
	}
	return control.Connection{
		Link: link, Seconds: t.Seconds, RTTMS: quality.RTTMS, WorstRTTMS: milliseconds(t.WorstRTT), Loss: quality.Loss, Missed: quality.Missed,
	}
}
