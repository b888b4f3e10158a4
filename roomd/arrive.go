package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/service"
)

// This file is the target's side of a move, which move.go describes.

var errNoStandby = errors.New("it is not expecting that room")

// standby reports whether a room is a paused copy that waits for its handover.
func (r *room) standby() bool { return r.expected != nil && r.outcome == nil }

func (p *pod) answerPrepare(_ context.Context, a arrival) (err error) {
	if a.Room == nil || a.Room.Instance != p.self.Instance || p.draining() {
		return errors.New("it has restarted, or is draining")
	}
	if build, _ := p.self.Build(a.Room.Queue.Game); build.Build != a.Room.Build {
		return errors.New("it has another build of the game")
	}
	discard := func(r *room) {
		r.loop.do(func() {
			if r.standby() {
				r.drop(r.detached())
			}
		})
	}
	if old := p.room(a.Room.Room); old != nil { // from a try that failed
		discard(old)
	}
	err = errors.New("it already has that room")
	_ = p.once(a.Room.Room, func() error {
		r := p.add(a.Room)
		r.loop.do(func() {
			if err = r.load(&a.Checkpoint); err != nil {
				r.drop(control.Message{})
			} else {
				r.expected = a.Checkpoint.Seats
			}
		})
		time.AfterFunc(standbyFor, func() { discard(r) })
		return nil
	})
	return err
}

// answerGather waits until the players have the links here that they have there.
func (p *pod) answerGather(ctx context.Context, id string) error {
	r, deadline := p.room(id), time.Now().Add(gatherFor)
	for waiting, gathered := true, false; r != nil && waiting; {
		if !r.loop.do(func() { waiting, gathered = r.standby(), r.gathered() }) || !service.Sleep(ctx, movePoll) {
			break
		}
		if waiting && (gathered || time.Now().After(deadline)) {
			return nil
		}
	}
	return errNoStandby
}

func (r *room) gathered() bool {
	for i, there := range r.expected {
		if s := &r.seats[i]; there.Relay && (s.stream == nil || (there.Direct && (s.channel == nil || !s.channel.open))) {
			return false
		}
	}
	return true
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
	core, err := netcode.TakeOver(config, a.Handover)
	if err == nil {
		_, err = a.Checkpoint.frame(r.game, len(r.seats))
	}
	if err != nil {
		return err
	}
	if a.Replay != nil && r.pod.replayDir != "" {
		r.tape, _ = a.Replay.Resume(r.game) // or it starts from here
	}
	r.core, r.expected = core, nil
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
