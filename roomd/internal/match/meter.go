package match

import (
	"math"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
)

// A LinkSample is how one player's link did in one second.
type LinkSample struct {
	Link string
	// RTT is the mean round trip, if HasRTT is set.
	RTT    time.Duration
	HasRTT bool
	// Packets counts those that the player sent, the Lost ones included.
	Packets, Lost int
	// Inputs counts those that were due, the Missed ones included. It is 0 for a client
	// that is starting or whose tab is hidden, since such a client misses nothing.
	Inputs, Missed int
}

func (s LinkSample) quality() cluster.Quality {
	share := func(part, whole int) float64 { return math.Round(1000*float64(part)/float64(max(whole, 1))) / 1000 }
	return cluster.Quality{RTTMS: milliseconds(s.RTT), Loss: share(s.Lost, s.Packets), Missed: share(s.Missed, s.Inputs)}
}

// milliseconds keeps one decimal place.
func milliseconds(d time.Duration) float64 { return float64(d/(100*time.Microsecond)) / 10 }

func duration(t netcode.Time) time.Duration { return time.Duration(t) * time.Microsecond }

// A linkMeter measures one seat's link, a second at a time.
type linkMeter struct {
	quality cluster.Quality // of the last whole second
	sending bool            // Inputs came in that second.

	since          time.Time
	traffic        netcode.Traffic // as of then
	ticks, applied int
}

func (l *linkMeter) sample(link string, reading authority.Reading) LinkSample {
	sample := LinkSample{Link: link, HasRTT: len(reading.RTTs) > 0}
	for _, rtt := range reading.RTTs {
		sample.RTT += duration(rtt) / time.Duration(len(reading.RTTs))
	}
	sample.Lost = max(reading.Gaps-l.traffic.Gaps, 0)
	sample.Packets = sample.Lost + max(reading.Received-l.traffic.Received, 0)
	if l.sending && l.applied > 0 {
		sample.Inputs, sample.Missed = l.ticks, l.ticks-l.applied
	}
	return sample
}

// startMeasuring starts the meter and the stats log for the seat's session.
func (s *seat) startMeasuring() {
	reading, _ := s.match.authority.Read(s.Seat)
	s.meter = linkMeter{since: s.match.config.Host.Now(), traffic: reading.Traffic}
	s.log = newSessionLog(s)
}

// measure ends the meter's second, if that is due.
func (s *seat) measure() {
	if s.session == "" || s.meter.ticks < s.match.config.Game.TickRate {
		return
	}
	m := s.match
	reading, _ := m.authority.Read(s.Seat)
	var quality cluster.Quality
	if link := s.link(); link != "" {
		sample := s.meter.sample(link, reading)
		m.config.Host.Measured(sample)
		s.linkTotals.add(sample)
		s.log.second(reading)
		quality = sample.quality()
	}
	s.meter = linkMeter{quality: quality, sending: s.meter.applied > 0, since: m.config.Host.Now(), traffic: reading.Traffic}
}
