package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	// headroom is how much longer than a round trip snapshots keep going out
	// with no acknowledgement.
	headroom = 300 * netcode.Millisecond
	// queued is the extra delay that means a queue, and not just jitter.
	queued = 130 * netcode.Millisecond
	// maxDelay is the longest round trip that is believed.
	maxDelay = 2 * netcode.Second
	// lossWindow is how many snapshots loss is judged over.
	lossWindow = 32
)

// flow decides which snapshots a client gets. The links do no congestion
// control, so this is all there is: a window of unacknowledged snapshots that
// closes when they queue. One that would only wait is skipped, since the next
// supersedes it anyway.
type flow struct {
	rate, every int

	sent          [netcode.Baselines]sim.Tick // by number
	count, judged int                         // snapshots sent, and acknowledged or passed over
	window        int

	// Ticks from a snapshot to its acknowledgement: the latest, and what it takes
	// with no queue. A longer path looks like a queue until a snapshot that had
	// the path to itself, number alone, tells them apart.
	delay, floor int
	alone        int

	lossy        bool // halves the rate
	skip         bool
	lossFrom     int
	lossReceived uint8
}

func newFlow(tickRate, every int) flow {
	f := flow{rate: tickRate, every: every, floor: headroom.Ticks(tickRate), alone: -1}
	f.window = f.widest()
	return f
}

func (f *flow) widest() int {
	return min((f.floor+headroom.Ticks(f.rate))/f.every+1, netcode.Baselines)
}

// allow reports whether to send the snapshot of tick now.
func (f *flow) allow(now sim.Tick) bool {
	if f.count-f.judged >= f.window {
		// One still goes out each round trip, in case those before were lost.
		return now.Sub(f.sent[(f.count-1)%netcode.Baselines]) >= f.delay+queued.Ticks(f.rate)
	}
	f.skip = f.lossy && !f.skip
	return !f.skip
}

// record notes that the snapshot of a tick went out, in one packet or not.
func (f *flow) record(tick sim.Tick, onePacket bool) {
	if onePacket && f.judged == f.count {
		f.alone = f.count
	}
	f.sent[f.count%netcode.Baselines] = tick
	f.count++
}

// find returns the number of a snapshot that is recent enough for the client
// to hold still, or -1.
func (f *flow) find(tick sim.Tick) int {
	for n := f.count - 1; n >= max(0, f.count-netcode.Baselines); n-- {
		if f.sent[n%netcode.Baselines] == tick {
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
	if f.delay = min(now.Sub(tick), maxDelay.Ticks(f.rate)); f.delay < f.floor || n == f.alone {
		f.floor = f.delay
	}
	if f.delay <= f.floor+queued.Ticks(f.rate) {
		f.window = min(f.window+1, f.widest())
	} else {
		f.window = max(f.window/2, 1)
	}

	if sent := f.judged - f.lossFrom; sent >= lossWindow {
		lost := sent - int(received-f.lossReceived)
		// A count stretched by an outage says nothing of steady loss.
		f.lossy = sent < lossWindow*5/4 && (lost > sent/2 || (f.lossy && lost > sent/4))
		f.lossFrom, f.lossReceived = f.judged, received
	}
}
