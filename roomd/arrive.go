package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// This file is the target's side of a move, which move.go describes.

var errNoStandby = errors.New("it is not expecting that room")

// standby reports whether a room is a paused copy that waits for its handover.
func (r *room) standby() bool { return r.expected != nil && r.outcome == nil }

// discard drops a room if it is such a copy.
func (r *room) discard() {
	r.loop.do(func() {
		if r.standby() {
			r.drop(r.detached())
		}
	})
}

func (p *pod) answerPrepare(_ context.Context, a arrival) (err error) {
	if a.Room == nil || a.Room.Instance != p.self.Instance || p.draining() {
		return errors.New("it has restarted, or is draining")
	}
	if !p.runs(a.Room) {
		return errors.New("it has another build of the game")
	}
	if old := p.room(a.Room.Room); old != nil { // from a try that failed
		old.discard()
	}
	err = errors.New("it already has that room")
	_ = p.once(a.Room.Room, func() error {
		r, tape := p.add(a.Room), p.arriving(&a)
		r.loop.do(func() {
			if err = r.load(&a.Checkpoint); err != nil {
				r.drop(control.Message{})
			} else {
				r.expected, r.tape = a.Checkpoint.Seats, tape
				r.loop.expectRoom()
			}
		})
		time.AfterFunc(standbyFor, r.discard)
		return nil
	})
	return err
}

// answerGather waits until the players have the links here that they have there. In
// the end it goes ahead without some, but not without a player who is playing well on
// their channel and has not heard of the move, unless it is urgent.
func (p *pod) answerGather(ctx context.Context, g gathering) error {
	r, deadline := p.room(g.Room), time.Now().Add(gatherFor)
	for waiting, gathered, told := true, false, false; r != nil && waiting; {
		if !r.loop.do(func() { waiting = r.standby(); gathered, told = r.gathered() }) || !sched.Sleep(ctx, movePoll) {
			break
		}
		switch {
		case !waiting || (!gathered && time.Now().Before(deadline)):
		case told || g.Urgent:
			return nil
		default:
			return errUntold
		}
	}
	return errNoStandby
}

func (r *room) gathered() (all, told bool) {
	all, told = true, true
	for i, there := range r.expected {
		s := &r.seats[i]
		all = all && (!there.Relay || (s.stream != nil && (!there.Direct || (s.channel != nil && s.channel.open))))
		told = told && (!there.Relay || !there.Direct || s.stream != nil)
	}
	return all, told
}

func (p *pod) answerHandOver(_ context.Context, a arrival) error {
	err := errNoStandby
	if a.Room == nil {
		return err
	}
	if r := p.room(a.Room.Room); r != nil && r.record.Owner == a.Room.Owner {
		r.loop.do(func() {
			if r.standby() {
				err = r.takeOver(&a)
			}
		})
	}
	return err
}

func (r *room) takeOver(a *arrival) error {
	config, _ := r.configure() // it worked for the copy
	core, err := authority.TakeOver(config, a.Handover)
	if err == nil {
		_, err = a.Checkpoint.frame(r.game, len(r.seats))
	}
	if err != nil {
		return err
	}
	r.core, r.expected = core, nil
	r.catchUp(a.Replay)
	r.adopt(&a.Checkpoint)
	for i := range r.seats {
		if s := &r.seats[i]; s.session != "" {
			s.watch()
		}
	}
	r.run()
	r.pod.offersChanged(r)
	r.log.Info("room arrived", "tick", core.Frame().Tick())
	return nil
}
