// Package metric registers Prometheus metrics under the project's prefix.
package metric

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Counter registers a counter named tickyard_NAME.
func Counter(r prometheus.Registerer, name, help string) prometheus.Counter {
	return promauto.With(r).NewCounter(prometheus.CounterOpts{Namespace: "tickyard", Name: name, Help: help})
}

// Gauge registers a gauge named tickyard_NAME.
func Gauge(r prometheus.Registerer, name, help string) prometheus.Gauge {
	return promauto.With(r).NewGauge(prometheus.GaugeOpts{Namespace: "tickyard", Name: name, Help: help})
}

// Gauges registers a gauge named tickyard_NAME for each value of a label.
func Gauges(r prometheus.Registerer, name, help, label string) *prometheus.GaugeVec {
	return promauto.With(r).NewGaugeVec(prometheus.GaugeOpts{Namespace: "tickyard", Name: name, Help: help}, []string{label})
}

// Counters registers a counter named tickyard_NAME for each value of some labels.
func Counters(r prometheus.Registerer, name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(r).NewCounterVec(prometheus.CounterOpts{Namespace: "tickyard", Name: name, Help: help}, labels)
}

// Histograms registers a histogram named tickyard_NAME for each value of some labels.
func Histograms(r prometheus.Registerer, name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return promauto.With(r).NewHistogramVec(prometheus.HistogramOpts{Namespace: "tickyard", Name: name, Help: help, Buckets: buckets}, labels)
}

// DropCounter registers tickyard_SERVICE_drops_total, and returns a function
// that counts one drop. Reasons must be constants. Counting a reason again
// does not allocate, since junk can come at any rate.
func DropCounter(r prometheus.Registerer, service string) func(reason string) {
	drops := Counters(r, service+"_drops_total", "Packets, messages and connections refused or discarded, by reason.", "reason")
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

// OneIf returns the value of a gauge that says whether something holds.
func OneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
