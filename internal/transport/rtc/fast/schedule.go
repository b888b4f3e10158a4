package fast

import (
	"slices"
	"time"
)

// A sendSchedule says which links have something to send, and when. Nearly every link owes a
// SACK, which a snapshot will carry before it is due. Visiting every link in each Flush to
// check on that would cost a cache miss for each.
type sendSchedule struct {
	ready  []*link
	alarms []alarm
}

type alarm struct {
	at   time.Time
	link *link
}

// schedule adds the link to its endpoint's schedule, if its association has or will have a
// packet to send.
func (l *link) schedule() {
	e := l.endpoint
	switch at, due := l.association.Due(e.now); {
	case !due || l.ready:
	case !at.After(e.now):
		e.schedule.add(l)
	case l.alarm.IsZero() || at.Before(l.alarm):
		l.alarm = at
		e.schedule.alarms = append(e.schedule.alarms, alarm{at, l})
	}
}

// add makes the next run visit a link, once.
func (a *sendSchedule) add(l *link) {
	if !l.ready {
		l.ready = true
		a.ready = append(a.ready, l)
	}
}

// run transmits on each link that is due.
func (a *sendSchedule) run(now time.Time) {
	a.alarms = slices.DeleteFunc(a.alarms, func(x alarm) bool {
		if x.at.After(now) {
			return false
		}
		if l := x.link; l.alarm.Equal(x.at) {
			l.alarm = time.Time{}
			a.add(l)
		}
		return true
	})
	for _, l := range a.ready {
		l.ready = false
		if l.state != ended {
			l.transmit()
			l.schedule() // This sets a later alarm, since transmit left nothing that is due now.
		}
	}
	clear(a.ready)
	a.ready = a.ready[:0]
}
