package service

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Counter registers a counter named tickyard_NAME.
func (e Env) Counter(name, help string) prometheus.Counter {
	return promauto.With(e.Metrics).NewCounter(prometheus.CounterOpts{Namespace: "tickyard", Name: name, Help: help})
}

// Gauge registers a gauge named tickyard_NAME.
func (e Env) Gauge(name, help string) prometheus.Gauge {
	return promauto.With(e.Metrics).NewGauge(prometheus.GaugeOpts{Namespace: "tickyard", Name: name, Help: help})
}

// DropCounter registers tickyard_SERVICE_drops_total, and returns a function
// that counts one drop. Reasons must be constants. Counting a reason again
// does not allocate, since junk can come at any rate.
func (e Env) DropCounter(service string) func(reason string) {
	drops := promauto.With(e.Metrics).NewCounterVec(prometheus.CounterOpts{
		Namespace: "tickyard", Subsystem: service, Name: "drops_total", Help: "Packets and messages discarded, by reason.",
	}, []string{"reason"})
	var mu sync.Mutex
	known := map[string]prometheus.Counter{}
	return func(reason string) {
		mu.Lock()
		defer mu.Unlock()
		if known[reason] == nil {
			known[reason] = drops.WithLabelValues(reason)
		}
		known[reason].Inc()
	}
}
