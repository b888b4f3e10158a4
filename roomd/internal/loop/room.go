package loop

import (
	"runtime/debug"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

// A tick may use half of its interval. When a match's overruns add up to maxOverrun, it is
// closed. One tick counts for at most maxStall, since the whole process may have been held up.
const (
	maxOverrun = 2 * time.Second
	maxStall   = 250 * time.Millisecond
)

// A Room is a match's place on a loop. The loop steps the match whenever it is playing.
type Room struct {
	// Match may be used only within a call that was posted to the room.
	Match *match.Match

	loop     *Loop
	id       string
	tickRate int
	seats    int

	// Only the loop's goroutine touches the rest.
	paused   bool
	schedule schedule
	overrun  time.Duration
	waiting  []func(playing bool) // for the next tick
}

// NewRoom returns the place of a match that has yet to start.
func (l *Loop) NewRoom(id string, tickRate, seats int) *Room {
	return &Room{loop: l, id: id, tickRate: tickRate, seats: seats}
}

// Now returns the time of the loop's present turn. Only the loop's goroutine may call it.
func (r *Room) Now() time.Time { return r.loop.wallNow }

// Post is like [Loop.Post] for a call that uses the room's match. If the game's code panics
// in it, that ends the match and nothing else.
func (r *Room) Post(call func()) {
	r.loop.Post(func() {
		r.guard(call)
		r.followMatch()
	})
}

// PostBetweenTicks is like [Room.Post], but waits for a tick if the match is not capturable
// until then. The call is told whether the match is playing.
func (r *Room) PostBetweenTicks(call func(playing bool)) {
	r.Post(func() {
		r.waiting = append(r.waiting, call)
	})
}

// followMatch starts or stops stepping the match, as it now requires.
func (r *Room) followMatch() {
	l, m := r.loop, r.Match
	for len(r.waiting) > 0 && (m.Capturable() || !m.Playing()) {
		call := r.waiting[0]
		r.waiting = r.waiting[1:]
		r.guard(func() { call(m.Playing()) })
	}
	switch i := slices.Index(l.playing, r); {
	case m.Playing() && i < 0:
		r.schedule = newSchedule(l.playing, r, l.now)
		l.playing = append(l.playing, r)
	case !m.Playing() && i >= 0:
		l.playing = slices.Delete(l.playing, i, i+1)
	}
	paused := !m.Playing() && !m.Over()
	if paused && !r.paused {
		l.paused++
	} else if r.paused && !paused {
		l.paused--
	}
	r.paused = paused
}

func (r *Room) guard(call func()) {
	r.loop.activity.enter(r)
	defer r.survivePanic()
	call()
}

func (r *Room) survivePanic() {
	r.loop.activity.leave()
	if cause := recover(); cause != nil {
		r.loop.Observer.Panicked(r.id, cause, debug.Stack())
		r.Match.Fail("the game's code failed on the server")
	}
}

func (r *Room) dueAt() netcode.Time { return r.schedule.next() }

// advance steps the ticks that are due.
func (r *Room) advance() {
	l := r.loop
	steps, skipped := r.schedule.due(l.now)
	l.load.noteDue(steps + skipped)
	if skipped > 0 {
		l.Observer.SkippedTicks(skipped)
	}
	r.guard(func() {
		for ; steps > 0 && r.Match.Playing(); steps-- {
			began := l.Now()
			r.Match.Tick()
			if r.overruns(l.Now().Sub(began)) && r.Match.Playing() {
				l.Observer.TooSlow(r.id)
				r.Match.Fail("the game's code was too slow for the server")
			}
		}
	})
	if len(r.waiting) > 0 {
		l.Post(r.followMatch) // The list of rooms must not change in mid-turn.
	}
}

// overruns takes how long a tick took, and reports whether the match is too slow to keep.
func (r *Room) overruns(took time.Duration) bool {
	allowed := time.Second / time.Duration(2*r.tickRate)
	r.overrun = max(0, r.overrun+min(took, maxStall)-allowed)
	return r.overrun > maxOverrun
}
