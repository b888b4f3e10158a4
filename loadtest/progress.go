package loadtest

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// Where the line of progress cannot be redrawn, it is printed after firstLine seconds, and
// then once in every secondsPerLine.
const (
	firstLine      = 2
	secondsPerLine = 10
)

const eraseLine = "\r\x1b[K"

// trackProgress keeps the timeline and shows the progress, until the run's time is up or ctx ends.
func (c *crowd) trackProgress(ctx context.Context) {
	out := c.settings.Stderr
	for seconds := 1; ; seconds++ {
		// Samples are taken on the clock's whole seconds, so that generators' timelines line up.
		nextSecond := time.Now().Truncate(time.Second).Add(time.Second)
		sched.Sleep(ctx, min(time.Until(nextSecond), time.Until(c.endsAt)))
		over := ctx.Err() != nil || !time.Now().Before(c.endsAt)
		line := c.sample()
		if c.settings.Live {
			fmt.Fprint(out, eraseLine)
		}
		switch {
		case over:
			return
		case c.settings.Live:
			fmt.Fprint(out, line)
		case seconds%secondsPerLine == firstLine:
			fmt.Fprintln(out, line)
		}
	}
}

// sample adds the past second to the timeline, and returns it as a line of progress.
func (c *crowd) sample() string {
	playing, onWebRTC := 0, 0
	for _, b := range c.bots {
		isPlaying, isOnWebRTC := c.count(b)
		if isPlaying {
			playing++
		}
		if isOnWebRTC {
			onWebRTC++
		}
	}
	ticks, late := c.pacer.Count()

	c.mu.Lock()
	defer c.mu.Unlock()
	t, s := c.tally, c.second
	s.Playing, s.WebRTC = playing, onWebRTC
	s.Ticks, s.Late = ticks-t.Ticks, late-t.Late
	t.Ticks, t.Late = ticks, late
	t.addSecond(time.Now().Unix(), *s)
	c.second = &span{}
	return fmt.Sprintf("%s left: %d/%d playing, %d on WebRTC, %.0f snapshots/s each, longest gap %d ms, %d lost",
		time.Until(c.endsAt).Round(time.Second), playing, t.Players, onWebRTC, ratio(s.Snapshots, s.Seconds), s.GapMS, t.Failed+t.Dropped)
}
