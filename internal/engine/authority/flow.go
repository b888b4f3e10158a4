package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	// headroom is how much longer than a round trip snapshots keep going out
	// with no acknowledgement.
	headroom = 300 * netcode.Millisecond
	// queueingDelay is the extra delay that is taken to mean a queue, and not just jitter.
	queueingDelay = 130 * netcode.Millisecond
	// maxDelay caps a measured round trip.
	maxDelay = 2 * netcode.Second
	// lossWindow is how many snapshots the loss rate is measured over.
	lossWindow = 32
)

// flowControl decides which snapshots a client gets. The links have no congestion control of
// their own, so it keeps a window of unacknowledged snapshots, and shrinks the window when
// they start to queue. A snapshot that does not fit is skipped, since the next one supersedes
// it anyway.
type flowControl struct {
	tickRate, snapshotEvery int

	// Snapshots are numbered in the order in which they are sent.
	sent     [netcode.Baselines]sim.Tick // the ticks of the latest, by number
	count    int                         // how many have been sent
	resolved int                         // how many have been acknowledged, or overtaken by one that was
	window   int

	// delay is the ticks from the latest acknowledged snapshot to its acknowledgement,
	// and baseDelay is what that takes with no queue.
	delay, baseDelay int
	// probe is the number of the last snapshot that was sent with no other in flight. It
	// cannot have queued, so its delay tells a longer path from a queue.
	probe int

	lossy        bool  // Loss is heavy, so every second snapshot is skipped.
	skipped      bool  // The last snapshot was skipped for that reason.
	lossFrom     int   // the number of the first snapshot in the loss window
	lossReceived uint8 // the client's count of snapshots at the start of that window
}

func newFlowControl(tickRate, every int) flowControl {
	f := flowControl{tickRate: tickRate, snapshotEvery: every, baseDelay: headroom.Ticks(tickRate), probe: -1}
	f.window = f.maxWindow()
	return f
}

func (f *flowControl) maxWindow() int {
	return min((f.baseDelay+headroom.Ticks(f.tickRate))/f.snapshotEvery+1, netcode.Baselines)
}

// allow reports whether to send the snapshot of tick now.
func (f *flowControl) allow(now sim.Tick) bool {
	if f.count-f.resolved >= f.window {
		// One still goes out each round trip, in case those before were lost.
		return now.Sub(f.sent[(f.count-1)%netcode.Baselines]) >= f.delay+queueingDelay.Ticks(f.tickRate)
	}
	f.skipped = f.lossy && !f.skipped
	return !f.skipped
}

// record notes that the snapshot of a tick went out, either in one packet or in pieces.
func (f *flowControl) record(tick sim.Tick, onePacket bool) {
	if onePacket && f.resolved == f.count {
		f.probe = f.count
	}
	f.sent[f.count%netcode.Baselines] = tick
	f.count++
}

// find returns the number of the snapshot of a tick, or -1 if it is too old for the client
// still to hold it.
func (f *flowControl) find(tick sim.Tick) int {
	for n := f.count - 1; n >= max(0, f.count-netcode.Baselines); n-- {
		if f.sent[n%netcode.Baselines] == tick {
			return n
		}
	}
	return -1
}

// acknowledge notes the client's newest snapshot and its count of them.
func (f *flowControl) acknowledge(tick sim.Tick, received uint8, now sim.Tick) {
	n := f.find(tick)
	if n < f.resolved {
		return
	}
	f.resolved = n + 1
	f.delay = min(now.Sub(tick), maxDelay.Ticks(f.tickRate))
	if f.delay < f.baseDelay || n == f.probe {
		f.baseDelay = f.delay
	}
	if f.delay <= f.baseDelay+queueingDelay.Ticks(f.tickRate) {
		f.window = min(f.window+1, f.maxWindow())
	} else {
		f.window = max(f.window/2, 1)
	}

	if sent := f.resolved - f.lossFrom; sent >= lossWindow {
		lost := sent - int(received-f.lossReceived)
		// A window that an outage has stretched says nothing about steady loss.
		f.lossy = sent < lossWindow*5/4 && (lost > sent/2 || (f.lossy && lost > sent/4))
		f.lossFrom, f.lossReceived = f.resolved, received
	}
}
