package loadtest

import (
	"io"
	"time"

	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/pkg/game"
)

// Settings describe a load test.
type Settings struct {
	URL, Queue string
	// Region is where the bots ask to play. If it is empty, they take the nearest.
	Region         string
	Games          []*game.Game
	Players        int
	Ramp, Duration time.Duration
	// Churn is how long a bot stays on average. With 0, bots stay for the whole run.
	Churn time.Duration

	// WebSocket is the share of the bots that stay on the WebSocket.
	WebSocket float64
	// Checking is the share of the bots that predict and check hashes.
	Checking float64
	// Pion gives each bot a full pion connection in place of the light WebRTC client.
	Pion    bool
	Network impair.Conditions

	Limits Limits
	// Search repeats the run with more bots or fewer, to find the most that keep within Limits.
	Search bool
	// Merge holds the output of other runs. If it is not nil, they are reported on and no bot plays.
	Merge []io.Reader

	JSON           bool
	HTML           io.Writer // It is nil if no page is wanted.
	Stdout, Stderr io.Writer
	Live           bool // Stderr is a terminal, so the line of progress can be redrawn.
}

// Limits are what a load test must keep to. A duration of 0 is no limit.
type Limits struct {
	Failed, Dropped      int
	JoinP99, GapP99, Gap time.Duration
	// Missed is the largest share of inputs that rooms may go without.
	Missed float64
	// WebRTC is the smallest share of bots that must end on WebRTC.
	WebRTC float64
}
