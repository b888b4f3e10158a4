package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

const (
	baseMargin = 3 * netcode.OneTick / 2 // how early inputs arrive on a perfect link
	maxPadding = 5 * netcode.OneTick / 2 // the most that missed inputs add to that
	maxSlew    = 20                      // steering changes the speed by at most 1 part in this
	jumpAbove  = 4 * netcode.OneTick     // further behind than this, the clock jumps
	holdAbove  = 500 * netcode.Millisecond
	maxStride  = 150 * netcode.Millisecond
	// stepAfter is how many outliers in a row mean that the path has changed.
	stepAfter = 3
)

// A clock says which tick the client should be at, so that each input reaches
// the room just before it is needed.
//
// Each echo tells it that a packet sent at some local time was just in time
// for some tick. That fixes the offset between the two directly, and no
// adjustment made since can spoil it, so the steering cannot oscillate.
type clock struct {
	rate   int
	sentAt [256]netcode.Time // by sequence number
	next   wire.Seq          // of the next packet
	echoed wire.Seq

	synced    bool
	offset    netcode.Subticks // mean of: the tick a packet was in time for, less its local time
	deviation netcode.Subticks // mean distance of a sample from offset
	outliers  int              // in a row; negative if they were early
	rtt       netcode.Time

	padding netcode.Subticks // added to the margin for inputs that were missed
	stride  netcode.Subticks // mean time between updates

	running  bool
	last     netcode.Time
	position netcode.Subticks
}

func (c *clock) local(t netcode.Time) netcode.Subticks { return t.Subticks(c.rate) }

// stamp numbers a packet that leaves now.
func (c *clock) stamp(now netcode.Time) wire.Seq {
	seq := c.next
	c.sentAt[int(seq)%len(c.sentAt)] = now
	c.next++
	return seq
}

// observe learns from a header's echo, and reports whether it was news.
func (c *clock) observe(h *wire.Header, now netcode.Time) bool {
	age := c.next.Sub(h.Echo)
	if !h.HasEcho || age < 1 || age > len(c.sentAt) || (c.synced && uint16(c.next-c.echoed) <= uint16(age)) {
		return false
	}
	c.echoed = h.Echo
	sentAt := c.sentAt[int(h.Echo)%len(c.sentAt)]
	// The packet also waited for the next tick: half a tick, on average.
	rtt := max(0, now-sentAt-netcode.Time(2*h.Waited+1)*netcode.Second/netcode.Time(2*c.rate))
	miss := (netcode.Subticks(h.Tick.Add(-h.Waited))*netcode.OneTick - c.local(sentAt) - c.offset).Wrapped()

	bound := 2*netcode.OneTick + 3*c.deviation
	switch {
	case miss > bound:
		c.outliers = max(c.outliers, 0) + 1
	case miss < -bound:
		c.outliers = min(c.outliers, 0) - 1
	default:
		c.outliers = 0
	}
	if !c.synced || c.outliers == stepAfter || c.outliers == -stepAfter {
		c.synced, c.offset, c.outliers, c.rtt = true, c.offset+miss, 0, rtt
		return true
	}
	miss = min(max(miss, -bound), bound)
	c.offset += miss / 16
	c.deviation += (miss.Abs() - c.deviation) / 16
	if c.outliers == 0 {
		c.rtt += (rtt - c.rtt) / 16
	}
	return true
}

// missed widens the margin, so that more repeats of an input arrive in time.
func (c *clock) missed() { c.padding = min(c.padding+netcode.OneTick/2, maxPadding) }

// margin is how early inputs should reach the room. A client that is updated
// rarely sends its inputs in batches, whose oldest must still be in time.
func (c *clock) margin() netcode.Subticks {
	return baseMargin + 2*c.deviation + c.padding + max(0, c.stride-netcode.OneTick)
}

// advance moves the clock on to now, and returns the tick to be at. It never
// goes back. It needs a synced clock.
func (c *clock) advance(now netcode.Time) sim.Tick {
	target := c.local(now) + c.offset + c.margin()
	if !c.running {
		c.running, c.last, c.position = true, now, target
	}
	elapsed := max(0, c.local(now)-c.local(c.last))
	c.last = now
	// Weighing by the time they cover, long strides are not hidden by short ones.
	stride := min(elapsed, c.local(maxStride))
	c.stride += (stride - c.stride) * stride / c.local(netcode.Second)
	c.padding -= c.padding * stride / c.local(20*netcode.Second)

	switch behind := (target - c.position - elapsed).Wrapped(); {
	case behind > jumpAbove:
		c.position += elapsed + behind
	case behind < -c.local(holdAbove):
		// Inputs for the ticks it has passed are on their way, so it waits.
	default:
		c.position += elapsed + min(max(behind, -elapsed/maxSlew), elapsed/maxSlew)
	}
	return c.position.Tick()
}
