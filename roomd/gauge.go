package roomd

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/files/statslog"
)

// A gauge measures one seat's link a second at a time, for the operator and the
// metrics.
type gauge struct {
	quality cluster.Quality // of the last whole second

	at             netcode.Time // when this one began
	traffic        netcode.Traffic
	ticks, applied int
	sending        bool // inputs came in the last
}

// link names what a seat's player relies on, or is empty while they have nothing.
func (s *seat) link() string {
	switch {
	case s.Player == "" || s.heldUntil != 0:
		return ""
	case s.room.core.Link(s.Seat) == netcode.Direct:
		return statslog.WebRTC
	}
	return statslog.WebSocket
}

// noteTick follows each tick.
func (s *seat) noteTick() {
	if s.gauge.ticks++; s.session != "" && s.room.core.Applied(s.Seat) {
		s.gauge.applied++
	}
}

// measure ends the gauge's second, if that is due.
func (s *seat) measure() {
	g, now := &s.gauge, s.room.loop.now
	if s.session == "" || now-g.at < netcode.Second {
		return
	}
	reading, _ := s.room.core.Read(s.Seat)
	s.diary.note(reading)
	var q cluster.Quality
	if link := s.link(); link != "" {
		m := s.room.pod.metrics.of(link)
		if n := len(reading.RTTs); n > 0 {
			var sum netcode.Time
			for _, rtt := range reading.RTTs {
				sum += rtt
			}
			q.RTTMS = milliseconds(sum / netcode.Time(n))
			m.rtt.Observe(q.RTTMS / 1000)
		}
		lost := max(reading.Gaps-g.traffic.Gaps, 0)
		q.Loss = count(m.lost, m.packets, lost, lost+max(reading.Received-g.traffic.Received, 0))
		// A client that is starting, or whose tab is hidden, is not missing anything.
		if g.sending && g.applied > 0 {
			q.Missed = count(m.missed, m.inputs, g.ticks-g.applied, g.ticks)
		}
	}
	*g = gauge{quality: q, at: now, traffic: reading.Traffic, sending: g.applied > 0}
}

// count adds to the counters of a part and its whole, and returns the share.
func count(parts, wholes prometheus.Counter, part, whole int) float64 {
	parts.Add(float64(part))
	wholes.Add(float64(whole))
	return math.Round(1000*float64(part)/float64(max(whole, 1))) / 1000
}
