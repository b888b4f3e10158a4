package roomd

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// A quietPort counts how often it is read.
type quietPort struct {
	rtc.Endpoint
	polls int
}

func (p *quietPort) Poll(time.Time) { p.polls++ }
func (*quietPort) Flush(time.Time)  {}
func (*quietPort) Close() error     { return nil }

func TestAnEmptyLoopReadsItsPortHoweverOftenItIsCalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		port := &quietPort{}
		l := newLoop(port, &metrics{})
		go l.run(t.Context())
		pollsInASecond := func() (polls int) {
			l.do(func() { port.polls = 0 })
			for range time.Second / movePoll {
				time.Sleep(movePoll)
				l.do(func() { polls = port.polls })
			}
			return polls
		}
		idle := pollsInASecond()
		l.do(l.expectRoom)
		expecting := pollsInASecond()
		time.Sleep(standbyFor)
		if after := pollsInASecond(); idle < 3 || expecting < 60 || after > 5 {
			t.Errorf("%d polls a second when idle, %d while a room is moving to it, and %d afterwards", idle, expecting, after)
		}
	})
}
