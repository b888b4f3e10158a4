// Package statslog writes and sums up the log of how each player's link did:
// JSON Lines, as docs/lab.md describes.
package statslog

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"
)

// Format is the version that every line carries.
const Format = 1

// The events.
const (
	SessionStart = "session_start"
	WebRTCReady  = "webrtc_ready"
	Stats        = "stats"
	SessionEnd   = "session_end"
)

// The links.
const (
	WebRTC    = "webrtc"
	WebSocket = "websocket"
)

// A Line is one event of one session, which is one client in one seat.
type Line struct {
	Format  int       `json:"v"`
	Event   string    `json:"event"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Room    string    `json:"room"`
	Player  string    `json:"player"`

	*Start
	NegotiationMS float64 `json:"negotiation_ms,omitzero"` // from the offer to the open channel
	*Second
	Reason string `json:"reason,omitzero"` // why it ended
}

// A Start is what a session plays.
type Start struct {
	Region       string `json:"region,omitzero"`
	Pod          string `json:"pod"`
	Queue        string `json:"queue"`
	Game         string `json:"game"`
	TickRate     int    `json:"tick_rate"`
	SnapshotRate int    `json:"snapshot_rate"`
}

// A Second is what the room saw of a client since the last one.
type Second struct {
	Link         string    `json:"link"`
	RTTs         []float64 `json:"rtt_ms"`
	Sent         Rate      `json:"sent"`
	Received     Rate      `json:"received"`
	Gaps         int       `json:"sequence_gaps"` // It is negative when packets that were counted as gaps arrive late.
	Cadence      float64   `json:"ticks_per_s"`
	Tick         uint32    `json:"tick"`
	SnapshotTick uint32    `json:"snapshot_tick"` // the newest that the client has acknowledged
}

// A Rate is one direction's traffic.
type Rate struct {
	Packets float64 `json:"packets_per_s"`
	Bytes   float64 `json:"bytes_per_s"`
}

// backlog is how many lines may wait for the disk: a few seconds of a full pod.
const backlog = 8192

// A Writer writes lines on a goroutine of its own, so that a slow disk never
// holds up a tick.
type Writer struct {
	lines   chan Line
	dropped atomic.Int64
	done    chan struct{}
}

// NewWriter starts writing to out, and logs whatever goes wrong with that.
func NewWriter(out io.Writer, log *slog.Logger) *Writer {
	w := &Writer{lines: make(chan Line, backlog), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		if err := w.copyTo(out); err != nil {
			log.Error("the stats log has stopped", "error", err)
		}
	}()
	return w
}

func (w *Writer) copyTo(out io.Writer) error {
	buffered := bufio.NewWriter(out)
	for line := range w.lines {
		text, err := json.Marshal(line)
		if err == nil && len(text) >= buffered.Available() {
			err = buffered.Flush() // Each write is whole lines, so that rotation never splits one.
		}
		if err == nil {
			_, err = buffered.Write(append(text, '\n'))
		}
		if err == nil && len(w.lines) == 0 {
			err = buffered.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Write queues a line, or drops it if too many are waiting.
func (w *Writer) Write(line Line) {
	line.Format, line.Time = Format, time.Now().UTC().Truncate(time.Millisecond)
	select {
	case w.lines <- line:
	default:
		w.dropped.Add(1)
	}
}

// Close waits for the queued lines, and reports any that were dropped. Nothing
// may be written after it.
func (w *Writer) Close() error {
	close(w.lines)
	<-w.done
	if n := w.dropped.Load() + int64(len(w.lines)); n > 0 {
		return fmt.Errorf("%d lines of the stats log could not be written", n)
	}
	return nil
}
