package loadtest

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// A line of progress that cannot be redrawn is printed once in so many seconds.
const quietSeconds = 10

// watch keeps the timeline and shows the progress, until the run's time is up or ctx ends.
func (c *crowd) watch(ctx context.Context) {
	out := c.settings.Stderr
	c.tally.Step = 1 + int((c.settings.Ramp+c.settings.Duration)/time.Second)/maxSpans
	for seconds, more := 1, true; more; seconds++ {
		more = sched.Sleep(ctx, min(time.Until(time.Now().Truncate(time.Second).Add(time.Second)), time.Until(c.ends))) && time.Now().Before(c.ends)
		line := c.sample()
		switch {
		case c.settings.Live && more:
			fmt.Fprintf(out, "\r\x1b[K%s", line)
		case c.settings.Live:
			fmt.Fprint(out, "\r\x1b[K")
		case more && seconds%quietSeconds == 2:
			fmt.Fprintln(out, line)
		}
	}
}

// sample ends a second, and words it.
func (c *crowd) sample() string {
	playing, direct := 0, 0
	for _, b := range c.bots {
		if plays, onWebRTC := c.count(b); onWebRTC {
			playing, direct = playing+1, direct+1
		} else if plays {
			playing++
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t, s := c.tally, c.current
	ticks, late := c.beat.Count()
	s.Playing, s.WebRTC, s.Ticks, s.Late = playing, direct, ticks-t.Ticks, late-t.Late
	t.Ticks, t.Late, c.current = ticks, late, &span{}
	t.follow(time.Now().Unix(), *s)
	return fmt.Sprintf("%s left: %d/%d playing, %d on WebRTC, %.0f snapshots/s each, longest gap %d ms, %d lost",
		time.Until(c.ends).Round(time.Second), playing, t.Players, direct, ratio(s.Snapshots, s.Seconds), s.GapMS, t.Failed+t.Dropped)
}
