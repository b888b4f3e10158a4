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

// Gauges registers a gauge named tickyard_NAME for each value of a label.
func (e Env) Gauges(name, help, label string) *prometheus.GaugeVec {
	return promauto.With(e.Metrics).NewGaugeVec(prometheus.GaugeOpts{Namespace: "tickyard", Name: name, Help: help}, []string{label})
}

// Counters registers a counter named tickyard_NAME for each value of some labels.
func (e Env) Counters(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(e.Metrics).NewCounterVec(prometheus.CounterOpts{Namespace: "tickyard", Name: name, Help: help}, labels)
}

// Histograms registers a histogram named tickyard_NAME for each value of some labels.
func (e Env) Histograms(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return promauto.With(e.Metrics).NewHistogramVec(prometheus.HistogramOpts{Namespace: "tickyard", Name: name, Help: help, Buckets: buckets}, labels)
}

// DropCounter registers tickyard_SERVICE_drops_total, and returns a function
// that counts one drop. Reasons must be constants. Counting a reason again
// does not allocate, since junk can come at any rate.
func (e Env) DropCounter(service string) func(reason string) {
	drops := e.Counters(service+"_drops_total", "Packets, messages and connections refused or discarded, by reason.", "reason")
	drops.WithLabelValues("malformed") // so that the metric is there from the start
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
