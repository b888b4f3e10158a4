package service

import (
	"io"
	"time"

	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/pkg/game"
)

// Loadtest is a load test's settings.
type Loadtest struct {
	URL, Queue     string
	Games          []*game.Game
	Players        int
	Ramp, Duration time.Duration
	Churn          time.Duration // how long a bot stays on average, or 0 for good

	// The shares of the bots that stay on the WebSocket, and that predict and check hashes.
	WebSocket, Checking float64
	Pion                bool
	Network             impair.Conditions

	Limits Limits
	// Search runs it again and again, with more bots or fewer, to find the most within Limits.
	Search bool
	// Merge, unless it is nil, has the output of other runs to report on, in place of running.
	Merge []io.Reader

	JSON           bool
	HTML           io.Writer // or nil
	Stdout, Stderr io.Writer
	Live           bool // Stderr is a terminal
}

// Limits are what a load test must keep to. A zero time is no limit.
type Limits struct {
	Failed, Dropped      int
	JoinP99, GapP99, Gap time.Duration
	Missed, WebRTC       float64 // the largest share of inputs, and the least of bots
}
