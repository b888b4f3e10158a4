package roomd

import (
	"context"
	"errors"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	drainRound = 250 * time.Millisecond
	// movesAtOnce bounds the handshakes that a target gets from this pod together.
	movesAtOnce = 8
	// arenaWarning is how long an arena that cannot be moved plays on after saying so.
	arenaWarning = 15 * time.Second
)

// draining reports whether the pod is stopping, or has been told to empty itself.
func (p *pod) draining() bool { return p.stopping.Load() || p.ordered.Load() }

// pressed reports whether the drain has a deadline. The scaler's has none: saving a pod
// is not worth a match.
func (p *pod) pressed() bool { return p.stopping.Load() || p.insisted.Load() }

// keepDraining moves the rooms away whenever the pod is draining. Once stop is
// closed, it returns as soon as the pod is empty or its time is up.
func (p *pod) keepDraining(ctx context.Context, stop <-chan struct{}, limit time.Duration) {
	var began, deadline time.Time
	for ctx.Err() == nil {
		select {
		case <-stop:
			if stop = nil; limit == 0 {
				return
			}
			p.stopping.Store(true)
			brief, cancel := context.WithTimeout(ctx, drainRound)
			_, _ = p.heartbeat(brief) // so that the matchmakers know at once
			cancel()
		case <-time.After(drainRound):
		case <-ctx.Done():
		}
		if !p.draining() {
			began, deadline = time.Time{}, time.Time{}
			continue
		}
		if began.IsZero() {
			began = time.Now()
			p.announce("pod.draining")
			p.Log.Info("draining", "rooms", p.count())
		}
		// Only an order drains a pod with no limit, and it is in no hurry.
		if limit == 0 || !p.pressed() {
			deadline = time.Time{}
		} else if deadline.IsZero() {
			deadline = time.Now().Add(limit)
		}
		p.drainOnce(ctx, drain{began, deadline, limit})
		if stop == nil && (p.count() == 0 || time.Now().After(deadline)) {
			return
		}
	}
}

// A drain is one spell of draining.
type drain struct {
	began    time.Time
	deadline time.Time // or zero
	limit    time.Duration
}

func (d drain) left() time.Duration {
	if d.deadline.IsZero() {
		return math.MaxInt64
	}
	return time.Until(d.deadline)
}

// drainOnce tries to move each room. One that has nowhere to go finishes here, if
// it can in the time that is left.
func (p *pod) drainOnce(ctx context.Context, d drain) {
	rooms := p.running()
	for _, r := range rooms {
		if d.left() <= 0 {
			r.loop.do(r.evict)
		} else if r.record.Queue.Arena && d.left() < min(arenaWarning, d.limit/2) { // whatever keeps it here
			r.warnOrEvict(d, d.left())
		}
	}
	if len(rooms) == 0 || d.left() <= 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(d.left(), time.Hour))
	defer cancel()
	pods, err := p.Store.Fleet.Pods(ctx)
	if err != nil {
		return // the heartbeat reports that
	}
	var moves errgroup.Group
	moves.SetLimit(movesAtOnce)
	for _, r := range rooms {
		moves.Go(func() error {
			if !p.draining() {
				return nil
			}
			switch err := p.move(ctx, r, pods, d.left() < d.limit/2); {
			case errors.Is(err, errNowhere) && r.record.Queue.Arena && p.pressed():
				r.warnOrEvict(d, min(arenaWarning, d.left()/2))
			case err != nil && !errors.Is(err, errNowhere) && !errors.Is(err, errOver):
				r.log.Warn("could not move a room", "error", err)
			}
			return nil
		})
	}
	_ = moves.Wait()
}

// warnOrEvict ends an arena, which would not end by itself, after a warning.
func (r *room) warnOrEvict(d drain, warning time.Duration) {
	if !r.warnedIn.Equal(d.began) {
		r.warnedIn, r.closesAt = d.began, time.Now().Add(warning)
		r.loop.do(func() {
			r.tellAll(control.Message{Type: control.Closing, Room: r.record.Room, InMS: int(warning.Milliseconds())})
		})
	} else if time.Now().After(r.closesAt) {
		r.loop.do(r.evict)
	}
}

// evict closes a room that cannot stay.
func (r *room) evict() { r.shut(control.ServerStopped, true) }

// shut closes a room. An arena's players get their results, and may be told to queue
// again.
func (r *room) shut(reason string, again bool) {
	for i := range r.seats {
		if s := &r.seats[i]; s.Player != "" && r.record.Queue.Arena && r.outcome == nil {
			if result := r.depart(s); result != nil {
				s.dismiss(control.Message{Type: control.Ended, Room: r.record.Room, Result: result, Again: again})
			}
		}
	}
	r.end(cluster.Outcome{Reason: reason})
}
