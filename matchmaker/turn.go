package matchmaker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/matchmaker/internal/rules"
)

// What one turn takes on.
const (
	maxTickets  = 200_000
	maxMatches  = 512
	maxReclaims = 128
)

// A turn is one go at one queue.
type turn struct {
	*matchmaker
	*queues.Turn
	queue   queue.Queue
	paused  bool
	waiters []queues.Waiter
	open    map[string]cluster.Opening
}

// work starts the matches that a queue can make, unless another matchmaker is at
// it. One that is paused makes none, and one that has been removed has only its name.
func (m *matchmaker) work(ctx context.Context, q queue.Queue, f *placement.Fleet, paused bool) error {
	taken, err := m.Store.Queues.TakeTurn(ctx, q.Name, m.id)
	if taken == nil {
		return err
	}
	abandoned, err := m.Store.Queues.Reclaim(ctx, q.Name, maxReclaims)
	for _, match := range abandoned {
		m.launch(ctx, match, nil)
	}
	if taken.Waiting, taken.Unmet, taken.Starved = 0, 0, 0; err == nil && q.Game != "" {
		err = (&turn{matchmaker: m, Turn: taken, queue: q, paused: paused}).run(ctx, f)
	}
	return errors.Join(err, taken.End(ctx))
}

func (t *turn) run(ctx context.Context, f *placement.Fleet) error {
	hosts := f.HostsOf(t.queue, "")
	formed, err := t.form(ctx, hosts.Build())
	if err != nil || len(formed) == 0 {
		return err
	}
	formed, pods := t.findPods(ctx, formed, hosts)
	fresh, late, err := t.fill(ctx, formed, pods)
	if err != nil {
		return err
	}
	return errors.Join(t.commitLate(ctx, late), t.commitFresh(ctx, fresh))
}

// form reads the queue, and applies the rules. Running rooms are filled only if they
// have the build that a new one would get, so that the others come to an end.
func (t *turn) form(ctx context.Context, build string) (formed []rules.Match, err error) {
	if t.waiters, err = t.Waiters(ctx, maxTickets); len(t.waiters) == 0 {
		return nil, err
	}
	tickets := make([]rules.Ticket, len(t.waiters))
	for i, w := range t.waiters {
		terms := w.ID.Terms()
		terms.Skill = cmp.Or(terms.Skill, rating.New().Mu) // it was queued before the queue was rated
		tickets[i] = rules.Ticket{Size: terms.Size, Skill: terms.Skill, Waited: w.Waited, Group: terms.Group, Expect: terms.Expect}
		t.Waiting += terms.Size
	}
	if t.paused {
		return nil, nil
	}
	var openings []*rules.Opening
	if t.queue.Backfill {
		open, err := t.Openings(ctx, t.queue, build, t.Waiting)
		if err != nil {
			return nil, err
		}
		t.open = map[string]cluster.Opening{}
		for _, o := range open {
			free := make([]int, t.queue.Teams)
			for _, seat := range o.Seats {
				free[seat%t.queue.Teams]++
			}
			t.open[o.Room], openings = o, append(openings, &rules.Opening{Room: o.Room, Free: free, Allows: o.Allows})
		}
	}
	return rules.Form(t.queue, tickets, openings), nil
}

// findPods returns the matches that can start in this turn, with a pod for each
// that needs one. The rest keep their places, and those with no pod count as
// demand.
func (t *turn) findPods(ctx context.Context, formed []rules.Match, h *placement.Hosts) (starting []rules.Match, pods []cluster.Pod) {
	var full error
	for _, m := range formed {
		var pod cluster.Pod
		if m.Opening == nil && full == nil && len(starting) < maxMatches {
			pod, full = h.Choose()
		}
		if m.Opening == nil && full != nil {
			t.Unmet, t.Starved = t.Unmet+t.queue.Seats(), max(t.Starved, t.waiters[slices.Min(m.Tickets)].Waited)
		} else if len(starting) < maxMatches {
			starting, pods = append(starting, m), append(pods, pod)
		}
	}
	if t.stalled[t.Queue] == nil {
		t.stalled[t.Queue] = &process.FailureLog{Log: t.Log.With("queue", t.Queue), What: "finding seats for a match"}
	}
	t.stalled[t.Queue].Note(ctx, full)
	return starting, pods
}

// fill reads the chosen tickets, and gives their players seats.
func (t *turn) fill(ctx context.Context, formed []rules.Match, pods []cluster.Pod) (fresh []cluster.Placement, late []cluster.Match, err error) {
	var ids []cluster.TicketID
	for _, m := range formed {
		for _, i := range m.Tickets {
			ids = append(ids, t.waiters[i].ID)
		}
	}
	bodies, err := t.Tickets(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	for n, m := range formed {
		var tickets []cluster.Ticket
		for _, i := range m.Tickets {
			if ticket, waiting := bodies[t.waiters[i].ID]; waiting {
				tickets = append(tickets, ticket)
			}
		}
		switch {
		case len(tickets) < len(m.Tickets): // one has been cancelled
			continue
		case m.Opening != nil:
			late = append(late, lateMatch(t.queue, t.open[m.Opening.Room], tickets, m.Teams))
		default:
			fresh = append(fresh, cluster.Placement{Match: newMatch(t.queue, tickets, m.Teams), Pod: pods[n]})
		}
		t.noteWaits(m)
	}
	return fresh, late, nil
}

// noteWaits keeps the queue's figures up with a match that is about to start.
func (t *turn) noteWaits(m rules.Match) {
	const weight = 8 // roughly how many tickets the usual wait looks back over
	for _, i := range m.Tickets {
		w := t.waiters[i]
		t.waits.WithLabelValues(t.Queue).Observe(w.Waited.Seconds())
		if t.Waiting -= w.ID.Terms().Size; m.Teams != nil {
			t.Usual = max((cmp.Or(t.Usual, w.Waited)*(weight-1)+w.Waited)/weight, time.Millisecond)
		}
	}
}

// commitFresh starts new rooms. Seats come before the claim, so that if there
// turn out to be none the tickets keep their place.
func (t *turn) commitFresh(ctx context.Context, placements []cluster.Placement) error {
	reserved, err := t.Store.Fleet.Reserve(ctx, placements...)
	placements, _ = sift(placements, reserved)
	matches := make([]cluster.Match, len(placements))
	for i, p := range placements {
		matches[i] = p.Match
	}
	claimed, failure := t.Store.Queues.Claim(ctx, matches...)
	if err = errors.Join(err, failure); err != nil {
		return err // the pods free what is left reserved, and claims lapse
	}
	placements, lost := sift(placements, claimed)
	for _, p := range lost { // a ticket was cancelled, or another matchmaker is ahead
		err = errors.Join(err, t.Store.Fleet.Release(ctx, p.Pod.ID, p.Room))
	}
	t.matches.Add(float64(len(placements)))

	sites, failure := t.Store.Rooms.Place(ctx, placements...)
	var open []string
	for i, site := range sites {
		if t.launch(ctx, placements[i].Match, &site); placements[i].Queue.Backfill {
			open = append(open, placements[i].Room)
		}
	}
	// Offered at once, so that the next ticket does not start a room of its own.
	return errors.Join(err, failure, t.Store.Queues.Offer(ctx, t.Queue, open...))
}

// commitLate adds players to running rooms, in the same order.
func (t *turn) commitLate(ctx context.Context, matches []cluster.Match) error {
	setAside, err := t.Store.Rooms.SetAside(ctx, matches...)
	matches, _ = sift(matches, setAside)
	claimed, failure := t.Store.Queues.Claim(ctx, matches...)
	matches, lost := sift(matches, claimed)
	for _, m := range lost {
		err = errors.Join(err, t.Store.Rooms.GiveBack(ctx, m.Room, m.Seats...))
	}
	for _, m := range matches {
		t.launch(ctx, m, nil)
	}
	return errors.Join(err, failure)
}

// sift parts items by their answers. One with no answer is in neither part.
func sift[T any](items []T, answers []bool) (yes, no []T) {
	for i, answer := range answers {
		if answer {
			yes = append(yes, items[i])
		} else {
			no = append(no, items[i])
		}
	}
	return yes, no
}
