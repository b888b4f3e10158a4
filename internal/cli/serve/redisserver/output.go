//go:build linux || darwin

package redisserver

import (
	"log/slog"
	"strings"
)

// An outputLog passes a server's output to the log. Redis writes whole lines.
type outputLog struct {
	log *slog.Logger
	// last is the latest line. It may be read once the process has been waited for.
	last string
}

func (o *outputLog) Write(output []byte) (int, error) {
	for line := range strings.Lines(string(output)) {
		line = strings.TrimSpace(line)
		if line != "" {
			o.last = line
			o.log.Info("Redis says", "line", line)
		}
	}
	return len(output), nil
}
