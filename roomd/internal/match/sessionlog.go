package match

import (
	"math"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A sessionLog writes one session's lines of the stats log. Without that log it is nil,
// and does nothing.
type sessionLog struct {
	seat            *seat
	session, player string
}

func newSessionLog(s *seat) *sessionLog {
	c := &s.match.config
	if c.StatsLog == nil {
		return nil
	}
	l := &sessionLog{seat: s, session: token.NewID(), player: s.Player}
	q := c.Record.Queue
	l.write(statslog.Line{Event: statslog.SessionStart, Start: &statslog.Start{
		Region: control.RegionOfRoom(c.Record.Room), Pod: c.Pod.ID, Queue: q.Name, Game: q.Game, TickRate: c.Game.TickRate, SnapshotRate: q.SnapshotRate,
	}})
	return l
}

func (l *sessionLog) write(line statslog.Line) {
	if l != nil {
		line.Session, line.Room, line.Player = l.session, l.seat.match.id(), l.player
		l.seat.match.config.StatsLog(line)
	}
}

func (l *sessionLog) channelOpened(after time.Duration) {
	l.write(statslog.Line{Event: statslog.WebRTCReady, NegotiationMS: milliseconds(after)})
}

func (l *sessionLog) end(reason string) {
	l.write(statslog.Line{Event: statslog.SessionEnd, Reason: reason})
}

// second writes the figures of the second that the seat's meter is about to end.
func (l *sessionLog) second(reading authority.Reading) {
	if l == nil {
		return
	}
	m, meter := l.seat.match, &l.seat.meter
	elapsed, before := m.config.Host.Now().Sub(meter.since), meter.traffic
	perSecond := func(n int) float64 { return math.Round(10*float64(n)/elapsed.Seconds()) / 10 }
	second := &statslog.Second{
		Link:         statslog.WebSocket,
		RTTs:         make([]float64, len(reading.RTTs)),
		Sent:         statslog.Rate{Packets: perSecond(reading.Sent - before.Sent), Bytes: perSecond(reading.SentBytes - before.SentBytes)},
		Received:     statslog.Rate{Packets: perSecond(reading.Received - before.Received), Bytes: perSecond(reading.ReceivedBytes - before.ReceivedBytes)},
		Gaps:         reading.Gaps - before.Gaps,
		Cadence:      perSecond(meter.ticks),
		Tick:         uint32(m.Frame().Tick()),
		SnapshotTick: uint32(reading.Baseline),
	}
	if reading.Link == netcode.Direct {
		second.Link = statslog.WebRTC
	}
	for i, rtt := range reading.RTTs {
		second.RTTs[i] = milliseconds(duration(rtt))
	}
	l.write(statslog.Line{Event: statslog.Stats, Second: second})
}
