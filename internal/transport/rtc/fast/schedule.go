package fast

import (
	"slices"
	"time"
)

// An agenda says which links have something to send, and when. Nearly every link
// owes an acknowledgement that a snapshot will carry before it is due, and a look
// at each of them in each Flush would cost a cache miss apiece.
type agenda struct {
	ready  []*link
	alarms []alarm
}

type alarm struct {
	at   time.Time
	link *link
}

// schedule puts the link in the agenda, if its association will have a packet.
func (l *link) schedule() {
	e := l.endpoint
	switch at, due := l.association.Due(e.now); {
	case !due || l.ready:
	case !at.After(e.now):
		e.agenda.add(l)
	case l.alarm.IsZero() || at.Before(l.alarm):
		l.alarm, e.agenda.alarms = at, append(e.agenda.alarms, alarm{at, l})
	}
}

// add has the next run visit a link, once.
func (a *agenda) add(l *link) {
	if !l.ready {
		l.ready, a.ready = true, append(a.ready, l)
	}
}

// run has the links transmit whose time has come.
func (a *agenda) run(now time.Time) {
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
		if l.ready = false; l.state != ended {
			l.transmit()
			l.schedule() // for later, since transmit left nothing that is due
		}
	}
	clear(a.ready)
	a.ready = a.ready[:0]
}
