package roomd

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/store"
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
	var since time.Time
	for ctx.Err() == nil {
		select {
		case <-stop:
			if stop = nil; limit == 0 {
				return
			}
			p.stopping.Store(true)
			_, _ = p.heartbeat(ctx) // so that the matchmakers know at once
		case <-time.After(drainRound):
		case <-ctx.Done():
		}
		if !p.draining() {
			since = time.Time{}
			continue
		}
		if since.IsZero() {
			since = time.Now()
			p.announce("pod.draining")
			p.Log.Info("draining", "rooms", p.count())
		}
		if !p.pressed() {
			since = time.Now()
		}
		left := limit - time.Since(since)
		if limit == 0 || !p.pressed() {
			left = time.Hour // only an order drains such a pod, and it is in no hurry
		}
		p.drainOnce(ctx, left, left < limit/2)
		if stop == nil && (p.count() == 0 || left <= 0) {
			return
		}
	}
}

// drainOnce tries to move each room. One that has nowhere to go finishes here, if
// it can in the time that is left.
func (p *pod) drainOnce(ctx context.Context, left time.Duration, urgent bool) {
	rooms := p.running()
	if left <= 0 {
		for _, r := range rooms {
			r.loop.do(r.evict)
		}
		return
	}
	if len(rooms) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	pods, err := p.Store.Pods(ctx)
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
			switch err := p.move(ctx, r, pods, urgent); {
			case errors.Is(err, errNowhere) && r.record.Queue.Arena && p.pressed():
				r.warnOrEvict(min(arenaWarning, left/2))
			case err != nil && !errors.Is(err, errNowhere) && !errors.Is(err, errOver):
				r.log.Warn("could not move a room", "error", err)
			}
			return nil
		})
	}
	_ = moves.Wait()
}

// warnOrEvict ends an arena, which would not end by itself, after a warning.
func (r *room) warnOrEvict(warning time.Duration) {
	if r.closesAt.IsZero() {
		r.closesAt = time.Now().Add(warning)
		r.loop.do(func() {
			r.tellAll(control.Message{Type: control.Closing, Room: r.record.Room, InMS: int(warning.Milliseconds())})
		})
	} else if time.Now().After(r.closesAt) {
		r.loop.do(r.evict)
	}
}

// evict closes a room that cannot stay.
func (r *room) evict() { r.shut(stopping, true) }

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
	r.end(store.Outcome{Reason: reason})
}
