package roomd

import (
	"math"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/statslog"
)

// A diary writes one session's lines of the stats log. Without that log it is
// nil, and does nothing.
type diary struct {
	seat *seat
	base statslog.Line

	// As of the last line of figures.
	at      netcode.Time
	tick    sim.Tick
	traffic netcode.Traffic
}

func newDiary(s *seat) *diary {
	r := s.room
	if r.pod.statsLog == nil {
		return nil
	}
	d := &diary{
		seat: s, at: s.gauge.at, tick: r.core.Frame().Tick(), traffic: s.gauge.traffic,
		base: statslog.Line{Session: token.NewID(), Room: r.record.Room, Player: s.Player},
	}
	q := r.record.Queue
	d.write(statslog.Line{Event: statslog.SessionStart, Start: &statslog.Start{
		Pod: r.pod.self.ID, Queue: q.Name, Game: q.Game, TickRate: r.game.TickRate, SnapshotRate: q.SnapshotRate,
	}})
	return d
}

func (d *diary) write(l statslog.Line) {
	if d != nil {
		l.Session, l.Room, l.Player = d.base.Session, d.base.Room, d.base.Player
		d.seat.room.pod.statsLog.Write(l)
	}
}

func (d *diary) channelOpened(after netcode.Time) {
	d.write(statslog.Line{Event: statslog.WebRTCReady, NegotiationMS: milliseconds(after)})
}

func (d *diary) end(reason string) {
	d.write(statslog.Line{Event: statslog.SessionEnd, Reason: reason})
}

// note writes a second's figures, if the player has a link.
func (d *diary) note(reading authority.Reading) {
	if d == nil {
		return
	}
	r := d.seat.room
	tick, was := r.core.Frame().Tick(), d.traffic
	rate := func(n int) float64 {
		return math.Round(10*float64(n)*float64(netcode.Second)/float64(r.loop.now-d.at)) / 10
	}
	second := &statslog.Second{
		Link: statslog.WebSocket, RTTs: make([]float64, len(reading.RTTs)),
		Sent:     statslog.Rate{Packets: rate(reading.Sent - was.Sent), Bytes: rate(reading.SentBytes - was.SentBytes)},
		Received: statslog.Rate{Packets: rate(reading.Received - was.Received), Bytes: rate(reading.ReceivedBytes - was.ReceivedBytes)},
		Gaps:     reading.Gaps - was.Gaps, Cadence: rate(tick.Sub(d.tick)), Tick: uint32(tick), SnapshotTick: uint32(reading.Baseline),
	}
	if reading.Link == netcode.Direct {
		second.Link = statslog.WebRTC
	}
	for i, rtt := range reading.RTTs {
		second.RTTs[i] = milliseconds(rtt)
	}
	if d.at, d.tick, d.traffic = r.loop.now, tick, reading.Traffic; d.seat.heldUntil == 0 {
		d.write(statslog.Line{Event: statslog.Stats, Second: second})
	}
}

func milliseconds(t netcode.Time) float64 { return float64(t/100) / 10 }
