package roomd

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/files/statslog"
)

// metrics are resolved to their labels beforehand, so that a loop can use them
// without a lock or an allocation.
type metrics struct {
	drop                     func(reason string)
	rooms, seats, overloaded prometheus.Gauge
	spectators               prometheus.Gauge
	turn, lateness           prometheus.Observer
	skippedTicks             prometheus.Counter
	moves, failedMoves       prometheus.Counter
	restores                 prometheus.Counter
	desyncs                  prometheus.Counter
	failedSaves              prometheus.Counter
	ended                    *prometheus.CounterVec
	direct, relayed          linkMetrics
}

type linkMetrics struct {
	players        prometheus.Gauge
	rtt            prometheus.Observer
	packets, lost  prometheus.Counter
	inputs, missed prometheus.Counter
}

func newMetrics(env process.Env) metrics {
	tick := []float64{.0001, .00025, .0005, .001, .002, .003, .004, .006, .008, .012, .016, .025, .05, .1, .5}
	players := metric.Gauges(env.Metrics, "roomd_players", "People who are playing, by link.", "link")
	rtt := metric.Histograms(env.Metrics, "roomd_rtt_seconds", "Each player's round trip, once a second.", []float64{.01, .025, .05, .075, .1, .15, .2, .3, .5, 1}, "link")
	packets := metric.Counters(env.Metrics, "roomd_packets_total", "Packets that players sent, lost ones included.", "link")
	lost := metric.Counters(env.Metrics, "roomd_lost_packets_total", "Packets that players sent and that did not come.", "link")
	inputs := metric.Counters(env.Metrics, "roomd_inputs_total", "Inputs that were due from players who were sending any.", "link")
	missed := metric.Counters(env.Metrics, "roomd_missed_inputs_total", "Those of them that were not there at their tick.", "link")
	of := func(link string) linkMetrics {
		return linkMetrics{
			players.WithLabelValues(link), rtt.WithLabelValues(link), packets.WithLabelValues(link), lost.WithLabelValues(link),
			inputs.WithLabelValues(link), missed.WithLabelValues(link),
		}
	}
	m := metrics{
		drop:         metric.DropCounter(env.Metrics, "roomd"),
		rooms:        metric.Gauge(env.Metrics, "roomd_rooms", "Rooms running."),
		spectators:   metric.Gauge(env.Metrics, "roomd_spectators", "People who are watching a match."),
		seats:        metric.Gauge(env.Metrics, "roomd_max_seats", "The pod's --max-players."),
		overloaded:   metric.Gauge(env.Metrics, "roomd_overloaded", "1 while the pod takes no rooms because its ticks are late."),
		turn:         metric.Histograms(env.Metrics, "roomd_tick_seconds", "How long a loop spent reading, stepping and sending, in a sixtieth of a second that had ticks.", tick).WithLabelValues(),
		lateness:     metric.Histograms(env.Metrics, "roomd_tick_lateness_seconds", "How long after it was due the last of a turn's rooms began its tick.", tick).WithLabelValues(),
		skippedTicks: metric.Counter(env.Metrics, "roomd_skipped_ticks_total", "Ticks that rooms gave up after a stall."),
		moves:        metric.Counter(env.Metrics, "roomd_moves_total", "Rooms moved to another pod."),
		failedMoves:  metric.Counter(env.Metrics, "roomd_failed_moves_total", "Moves that were begun and undone."),
		restores:     metric.Counter(env.Metrics, "roomd_restores_total", "Rooms restored from a checkpoint."),
		desyncs:      metric.Counter(env.Metrics, "roomd_desyncs_total", "Clients that reported computing a different state."),
		failedSaves:  metric.Counter(env.Metrics, "roomd_unsaved_checkpoints_total", "Checkpoints that Redis did not take, or had no room for."),
		ended:        metric.Counters(env.Metrics, "roomd_ended_rooms_total", "Rooms ended: with a result, by a fault of the game's code, or closed for another reason.", "outcome"),
		direct:       of(statslog.WebRTC), relayed: of(statslog.WebSocket),
	}
	for _, outcome := range []string{endedWithResult, endedByFault, endedOtherwise} {
		m.ended.WithLabelValues(outcome)
	}
	return m
}

// How a room ended.
const (
	endedWithResult = "result"
	endedByFault    = "fault"
	endedOtherwise  = "closed"
)

func (m *metrics) of(link string) *linkMetrics {
	if link == statslog.WebRTC {
		return &m.direct
	}
	return &m.relayed
}
