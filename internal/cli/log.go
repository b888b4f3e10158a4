package cli

import (
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/process"
)

// logFlushLimit is how long an exiting process waits for its queued log lines.
const logFlushLimit = 2 * time.Second

type logFormat struct {
	LogFormat string `default:"text" enum:"text,json" placeholder:"text|json" help:"How log lines are written (${default})."`
}

func (f logFormat) newLogger(w io.Writer, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// A logOutput is a process's standard error. From the moment that a command asks for a
// logger, all that is written to it goes through one queue, so no write can block.
type logOutput struct {
	stderr io.Writer
	once   sync.Once
	queue  *process.LogQueue // It is nil until there is a logger.
}

// logger returns a logger that never blocks.
func (o *logOutput) logger(level slog.Level, format logFormat) *slog.Logger {
	o.once.Do(func() {
		direct := format.newLogger(o.stderr, slog.LevelWarn)
		o.queue = process.NewLogQueue(o.stderr, func(lines int) {
			direct.Warn("log lines were dropped while standard error did not accept them", "lines", lines)
		})
	})
	return format.newLogger(o.queue, level)
}

// dropCounter returns the metric of dropped lines. Call it after logger.
func (o *logOutput) dropCounter() prometheus.Collector {
	return prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "tickyard_log_dropped_lines_total",
		Help: "Log lines that were dropped because standard error did not accept them.",
	}, func() float64 { return float64(o.queue.Dropped()) })
}

// Write is for the message with which a process exits.
func (o *logOutput) Write(line []byte) (int, error) {
	if o.queue == nil {
		return o.stderr.Write(line)
	}
	return o.queue.Write(line)
}

// flush writes what is queued, as far as standard error accepts it within logFlushLimit.
func (o *logOutput) flush() {
	if o.queue != nil {
		o.queue.Close(logFlushLimit)
	}
}
