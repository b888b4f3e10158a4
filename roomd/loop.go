package roomd

import (
	"context"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

const (
	// idleWait is the longest that a loop sleeps, so that its port is drained.
	idleWait = 250 * netcode.Millisecond
	// briskWait is the longest while links are opening to a room that is moving here.
	briskWait = 10 * netcode.Millisecond
)

// A loop runs rooms on one goroutine and one UDP port. Each turn it reads what
// has arrived, steps the rooms that are due, and sends what they produced. It
// does not wake for a packet: an input is of no use before its tick.
type loop struct {
	endpoint rtc.Endpoint
	metrics  *metrics
	mailbox  mailbox
	calls    chan func()
	stopped  chan struct{}
	origin   time.Time
	watch    watch
	load     load

	assigned int // rooms; guarded by the pod's mutex

	// Only the loop's goroutine touches these.
	rooms               []*room
	now, turnedAt       netcode.Time
	countAt, briskUntil netcode.Time
	round               netcode.Time
	took, late          time.Duration // in that round
}

func newLoop(endpoint rtc.Endpoint, m *metrics) *loop {
	return &loop{endpoint: endpoint, metrics: m, calls: make(chan func()), stopped: make(chan struct{}), origin: time.Now()}
}

// do has the loop make a call, and waits for it. It reports false if the loop
// has stopped.
func (l *loop) do(call func()) bool {
	done := make(chan struct{})
	select {
	case l.calls <- func() { call(); close(done) }:
		<-done
		return true
	case <-l.stopped:
		return false
	}
}

func (l *loop) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			l.turn(time.Now())
		case call := <-l.calls:
			l.now = l.clock(time.Now())
			call()
		case <-ctx.Done():
			l.stop()
			return
		}
		timer.Reset(time.Duration(l.nextTurn()-l.clock(time.Now())) * time.Microsecond)
	}
}

func (l *loop) clock(t time.Time) netcode.Time { return netcode.Time(t.Sub(l.origin).Microseconds()) }

// expectRoom keeps the loop brisk for as long as a paused copy waits.
func (l *loop) expectRoom() { l.briskUntil = l.now + netcode.Time(standbyFor.Microseconds()) }

func (l *loop) nextTurn() netcode.Time {
	if len(l.rooms) == 0 && l.turnedAt < l.briskUntil {
		return l.turnedAt + briskWait
	}
	next := l.turnedAt + idleWait // and not from now, or calls could put it off for ever
	for _, r := range l.rooms {
		next = min(next, r.dueAt())
	}
	return next
}

func (l *loop) turn(now time.Time) {
	busy := len(l.rooms) > 0
	l.now = l.clock(now)
	l.turnedAt = l.now
	l.endpoint.Poll(now)
	l.mailbox.deliver()
	var late time.Duration // of the room that waited longest
	for i, r := range l.rooms {
		if i+1 < len(l.rooms) && l.rooms[i+1].dueAt() <= l.now {
			l.rooms[i+1].core.Warm()
		}
		if due := r.dueAt(); due <= l.now {
			late = max(late, time.Duration(l.clock(time.Now())-due)*time.Microsecond)
			r.advance()
		}
	}
	l.endpoint.Flush(now)
	l.rooms = slices.DeleteFunc(l.rooms, func(r *room) bool { return r.outcome != nil })
	if busy {
		l.metrics.lateness.Observe(late.Seconds())
		l.account(time.Since(now), late)
	}
	if l.now >= l.countAt {
		l.countAt = l.now + idleWait
		l.load.count(l.rooms)
	}
}

// account adds up the turns of each sixtieth of a second, so that a tick's time
// means the same however its rooms are spread.
func (l *loop) account(took, late time.Duration) {
	if round := l.now * 60 / netcode.Second; round != l.round {
		if l.took > 0 {
			l.load.noteTurn(l.took, l.late)
			l.metrics.turn.Observe(l.took.Seconds())
		}
		l.round, l.took, l.late = round, 0, 0
	}
	l.took, l.late = l.took+took, max(l.late, late)
}

func (l *loop) stop() {
	close(l.stopped)
	for _, r := range l.rooms {
		r.evict()
	}
	l.endpoint.Flush(time.Now())
	_ = l.endpoint.Close()
}
