package netcode

import "github.com/tickyard/tickyard/internal/sim"

const (
	// Snapshots slow to one in each crawl when an acknowledgement is overdue
	// by slowAbove, until none is overdue by more than fastBelow.
	slowAbove = 300 * Millisecond
	fastBelow = 130 * Millisecond
	crawl     = 200 * Millisecond
	// A delay that outlasts this much crawling is the path's own, not a queue.
	drained = Second
	// Loss is judged over this many snapshots.
	lossWindow = 32
)

// flow decides which snapshots a client gets. The links do no congestion
// control, so this is all there is: a snapshot that would only wait in some
// queue is skipped, since the next one supersedes it anyway.
type flow struct {
	rate int

	sent          [baselines]sim.Tick // by number
	count, judged int                 // snapshots sent, and acknowledged or passed over

	floor     int // ticks from a snapshot to its acknowledgement, with no queue
	slow      bool
	slowSince sim.Tick

	lossy          bool // halves the rate
	skip           bool
	windowStart    int
	windowReceived uint8
}

func newFlow(tickRate int) flow { return flow{rate: tickRate, floor: Second.ticks(tickRate) / 2} }

// allow reports whether to send the snapshot of tick now.
func (f *flow) allow(now sim.Tick) bool {
	overdue := 0
	if f.judged < f.count {
		overdue = now.Sub(f.sent[max(f.judged, f.count-baselines)%baselines]) - f.floor
	}
	switch {
	case !f.slow && overdue > slowAbove.ticks(f.rate):
		f.slow, f.slowSince = true, now
	case overdue <= fastBelow.ticks(f.rate):
		f.slow = false
	}
	if f.slow {
		return now.Sub(f.sent[(f.count-1)%baselines]) >= crawl.ticks(f.rate)
	}
	f.skip = f.lossy && !f.skip
	return !f.skip
}

// record notes that the snapshot of a tick went out.
func (f *flow) record(tick sim.Tick) {
	f.sent[f.count%baselines] = tick
	f.count++
}

// find returns the number of a snapshot that is recent enough for the client
// to hold still, or -1.
func (f *flow) find(tick sim.Tick) int {
	for n := f.count - 1; n >= max(0, f.count-baselines); n-- {
		if f.sent[n%baselines] == tick {
			return n
		}
	}
	return -1
}

// acknowledge notes the client's newest snapshot and its count of them.
func (f *flow) acknowledge(tick sim.Tick, received uint8, now sim.Tick) {
	n := f.find(tick)
	if n < f.judged {
		return
	}
	f.judged = n + 1
	if delay := now.Sub(tick); delay < f.floor || (f.slow && tick.Sub(f.slowSince) >= drained.ticks(f.rate)) {
		f.floor = delay
	}
	if sent := f.judged - f.windowStart; sent >= lossWindow {
		lost := sent - int(received-f.windowReceived)
		// A window stretched by an outage says nothing of steady loss.
		f.lossy = sent < lossWindow*5/4 && (lost > sent/2 || (f.lossy && lost > sent/4))
		f.windowStart, f.windowReceived = f.judged, received
	}
}
