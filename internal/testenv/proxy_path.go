package testenv

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"time"
)

const (
	// maxInFlight bounds the packets that a path holds.
	maxInFlight = 1 << 15
	// throttleQueue is how much a throttled path buffers before it drops.
	throttleQueue = 200 * time.Millisecond
)

// Conditions describe one direction of a network. The zero value is perfect.
type Conditions struct {
	// Delay is the one-way delay.
	Delay time.Duration
	// Jitter moves each packet's delay by up to this much either way, which
	// can reorder packets.
	Jitter time.Duration
	// Loss is the share of packets lost, from 0 to 1.
	Loss float64
	// BytesPerSecond throttles the UDP payload, unless it is 0.
	BytesPerSecond int
	// Silent loses every packet.
	Silent bool
	// Lose, if set, sees each packet in turn and says whether to lose it. It
	// must not keep the packet or call the proxy.
	Lose func(packet []byte) bool
}

// Counts are a path's totals since it was made.
type Counts struct {
	Packets int // sent into the path, lost or not
	Bytes   int // in those packets
	Lost    int
}

// A Path is one direction of a [Proxy]. It is safe for concurrent use.
type Path struct {
	wake chan struct{}
	stop chan struct{}
	done chan struct{}

	mu         sync.Mutex
	conditions Conditions
	counts     Counts
	random     *rand.Rand
	busyUntil  time.Time // when the throttle has passed all that it holds
	inFlight   []flight  // the earliest first
}

type flight struct {
	due     time.Time
	packet  []byte
	deliver func([]byte)
}

func newPath(seed, stream uint64) *Path {
	p := &Path{
		wake:   make(chan struct{}, 1),
		stop:   make(chan struct{}),
		done:   make(chan struct{}),
		random: rand.New(rand.NewPCG(seed, stream)),
	}
	go p.run()
	return p
}

// Set changes the conditions for the packets that enter from now on.
func (p *Path) Set(c Conditions) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conditions = c
}

// Counts returns the totals so far.
func (p *Path) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts
}

// carry has deliver called with a copy of packet when it is due, if ever.
func (p *Path) carry(packet []byte, deliver func([]byte)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Packets++
	p.counts.Bytes += len(packet)
	due, ok := p.arrival(packet, time.Now())
	if !ok {
		p.counts.Lost++
		return
	}
	i := sort.Search(len(p.inFlight), func(i int) bool { return p.inFlight[i].due.After(due) })
	p.inFlight = slices.Insert(p.inFlight, i, flight{due, bytes.Clone(packet), deliver})
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// arrival decides the fate of a packet that enters at now.
func (p *Path) arrival(packet []byte, now time.Time) (due time.Time, arrives bool) {
	c := p.conditions
	// Always draw both, so that a packet's luck depends only on its number.
	luck, jitter := p.random.Float64(), 2*p.random.Float64()-1
	if c.Lose != nil && c.Lose(packet) || c.Silent || luck < c.Loss || len(p.inFlight) == maxInFlight {
		return time.Time{}, false
	}
	if c.BytesPerSecond > 0 {
		wait := max(p.busyUntil.Sub(now), 0)
		if wait > throttleQueue {
			return time.Time{}, false
		}
		now = now.Add(wait + time.Duration(len(packet))*time.Second/time.Duration(c.BytesPerSecond))
		p.busyUntil = now
	}
	return now.Add(c.Delay + time.Duration(jitter*float64(c.Jitter))), true
}

func (p *Path) run() {
	defer close(p.done)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		next, wait := p.takeDue()
		if wait <= 0 {
			next.deliver(next.packet)
			continue
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-p.wake:
		case <-p.stop:
			return
		}
	}
}

// takeDue returns the first flight if it is due, or else how long to wait.
func (p *Path) takeDue() (next flight, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.inFlight) == 0 {
		return flight{}, time.Hour
	}
	next = p.inFlight[0]
	wait = time.Until(next.due)
	if wait <= 0 {
		p.inFlight = p.inFlight[1:]
	}
	return next, wait
}

func (p *Path) close() {
	close(p.stop)
	<-p.done
}
