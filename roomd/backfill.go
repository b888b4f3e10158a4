package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/engine/netcode"
)

const offerEvery = cluster.OfferLease / 3

// admit gives a seat that no person has to a player who joins in mid-match. It
// returns nil if that cannot be.
func (r *room) admit(m cluster.Member, index int) *seat {
	s := r.seatOf("", index)
	if s == nil || !r.record.Queue.Backfill {
		return nil
	}
	s.holdFor(m)
	s.late = true
	r.rosterChanged()
	return s
}

// An offer is what the matchmakers should know of a room that backfills.
type offer struct {
	room             *room
	open             bool
	changes          int
	holders, arrived []string // only if there are changes that Redis lacks
}

func (r *room) offer() offer {
	q, o, people := r.record.Queue, offer{room: r, changes: r.changes}, 0
	for _, s := range r.seats {
		if s.Player != "" {
			people++
		}
		if o.changes != r.settled {
			if o.holders = append(o.holders, s.Player); s.late {
				o.arrived = append(o.arrived, s.Player)
			}
		}
	}
	o.open = !r.pod.draining() && people < q.MaxPlayers && (q.BackfillUntil == 0 || r.loop.now-r.began < netcode.Time(q.BackfillUntil.Microseconds()))
	return o
}

// offersChanged has the offers made again soon, if a room makes any.
func (p *pod) offersChanged(r *room) {
	if r.record.Queue.Backfill {
		select {
		case p.offerNow <- struct{}{}:
		default:
		}
	}
}

// keepOffers tells the matchmakers which rooms take people, until ctx ends.
func (p *pod) keepOffers(ctx context.Context) error {
	const rest = 20 * time.Millisecond
	trouble, offered := process.FailureLog{Log: p.Log, What: "offering seats"}, map[*room]bool{}
	for sched.Sleep(ctx, rest) {
		var err error
		offered, err = p.makeOffers(ctx, offered)
		trouble.Note(ctx, err)
		select {
		case <-p.offerNow:
		case <-time.After(offerEvery):
		case <-ctx.Done():
		}
	}
	return nil
}

// makeOffers takes and returns the rooms that are on offer.
func (p *pod) makeOffers(ctx context.Context, before map[*room]bool) (offered map[*room]bool, err error) {
	offers := make([]offer, 0, p.count()) // made here, to spare the loops
	for _, l := range p.loops {
		l.do(func() {
			for _, r := range l.rooms {
				if r.record.Queue.Backfill && r.outcome == nil {
					offers = append(offers, r.offer())
				}
			}
		})
	}
	offered, byQueue := map[*room]bool{}, map[string][]string{}
	for _, o := range offers {
		r := o.room
		if o.holders != nil {
			if err := p.Store.Rooms.Settle(ctx, r.listing.Load(), o.holders, o.arrived); err != nil {
				return before, err
			}
			r.settled = o.changes
		}
		if name := r.record.Queue.Name; o.open {
			offered[r], byQueue[name] = true, append(byQueue[name], r.record.Room)
		} else if before[r] {
			err = errors.Join(err, p.Store.Queues.Withdraw(ctx, name, r.record.Room))
		}
	}
	for name, rooms := range byQueue {
		err = errors.Join(err, p.Store.Queues.Offer(ctx, name, rooms...))
	}
	return offered, err
}
