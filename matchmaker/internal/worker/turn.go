package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/matchmaker/internal/rules"
)

// One turn looks at maxTickets tickets at most, and starts maxMatches matches at most.
const (
	maxTickets = 200_000
	maxMatches = 512
)

// A turn is one go at one queue.
type turn struct {
	*queues.Turn
	matcher *Matcher
	store   *store.Store
	queue   queue.Queue
	paused  bool

	waiters  []queues.Waiter
	openings map[string]cluster.Opening // by room
}

// A startingMatch is a match that can start in this turn.
type startingMatch struct {
	rules.Match
	pod cluster.Pod // unless it joins a running room
}

func (t *turn) run(ctx context.Context, fleet *placement.Fleet) error {
	hosts := fleet.HostsOf(t.queue, "")
	formed, err := t.form(ctx, hosts.Build())
	if err != nil || len(formed) == 0 {
		return err
	}
	if err := fleet.YieldToRunning(ctx, t.store); err != nil {
		return err
	}
	fresh, late, err := t.assignSeats(ctx, t.findPods(ctx, formed, hosts))
	if err != nil {
		return err
	}
	return errors.Join(t.commitLate(ctx, late), t.commitFresh(ctx, fresh))
}

// form reads the queue, and applies the rules. Running rooms are filled only if they
// have the build that a new one would get, so that the others come to an end.
func (t *turn) form(ctx context.Context, build string) (formed []rules.Match, err error) {
	t.waiters, err = t.Waiters(ctx, maxTickets)
	if len(t.waiters) == 0 {
		return nil, err
	}
	tickets := make([]rules.Ticket, len(t.waiters))
	for i, w := range t.waiters {
		tickets[i] = rules.TicketOf(w.ID, w.Waited)
		t.Waiting += tickets[i].Size
	}
	if t.paused {
		return nil, nil
	}
	openings, err := t.readOpenings(ctx, build)
	if err != nil {
		return nil, err
	}
	return rules.Form(t.queue, tickets, openings), nil
}

// readOpenings returns the queue's running rooms that take more people.
func (t *turn) readOpenings(ctx context.Context, build string) ([]*rules.Opening, error) {
	if !t.queue.Backfill {
		return nil, nil
	}
	found, err := t.Openings(ctx, t.queue, build, t.Waiting)
	if err != nil {
		return nil, err
	}
	t.openings = make(map[string]cluster.Opening, len(found))
	openings := make([]*rules.Opening, len(found))
	for i, o := range found {
		t.openings[o.Room] = o
		openings[i] = &rules.Opening{Room: o.Room, Free: freeByTeam(o, t.queue.Teams), Allows: o.Allows}
	}
	return openings, nil
}

func freeByTeam(o cluster.Opening, teams int) []int {
	free := make([]int, teams)
	for _, seat := range o.Seats {
		free[seat%teams]++
	}
	return free
}

// findPods returns the matches that can start in this turn. The tickets of the rest keep
// their places, and those matches that no pod has space for count as unmet demand.
func (t *turn) findPods(ctx context.Context, formed []rules.Match, hosts *placement.Hosts) (starting []startingMatch) {
	var shortage error
	for _, m := range formed {
		var pod cluster.Pod
		needsPod, withinLimit := m.Opening == nil, len(starting) < maxMatches
		if needsPod && withinLimit && shortage == nil {
			pod, shortage = hosts.Choose()
		}
		if needsPod && shortage != nil {
			oldest := t.waiters[slices.Min(m.Tickets)]
			t.Unmet += t.queue.Seats()
			t.Starved = max(t.Starved, oldest.Waited)
		} else if withinLimit {
			starting = append(starting, startingMatch{m, pod})
		}
	}
	t.matcher.noteSeats(ctx, t.Queue, shortage)
	return starting
}

// assignSeats reads the chosen tickets, and gives their players seats. It returns the
// matches that need a new room, and those that join a running one.
func (t *turn) assignSeats(ctx context.Context, starting []startingMatch) (fresh []cluster.Placement, late []cluster.Match, err error) {
	var ids []cluster.TicketID
	for _, m := range starting {
		for _, i := range m.Tickets {
			ids = append(ids, t.waiters[i].ID)
		}
	}
	bodies, err := t.Tickets(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	for _, m := range starting {
		var tickets []cluster.Ticket
		for _, i := range m.Tickets {
			if ticket, waiting := bodies[t.waiters[i].ID]; waiting {
				tickets = append(tickets, ticket)
			}
		}
		switch {
		case len(tickets) < len(m.Tickets): // One has been cancelled.
			continue
		case repeatsAPlayer(tickets): // One of those is stale, and will soon expire.
			continue
		case m.Opening != nil:
			late = append(late, lateMatch(t.queue, t.openings[m.Opening.Room], tickets, m.Teams))
		default:
			fresh = append(fresh, cluster.Placement{Match: newMatch(t.matcher.env.Region, t.queue, tickets, m.Teams), Pod: m.pod})
		}
		t.noteWaits(m.Match)
	}
	return fresh, late, nil
}

// repeatsAPlayer reports whether one player is on two of some tickets. That can happen when
// Redis has lost writes.
func repeatsAPlayer(tickets []cluster.Ticket) bool {
	var players []string
	for _, ticket := range tickets {
		players = append(players, ticket.Players()...)
	}
	slices.Sort(players)
	return len(slices.Compact(players)) < len(players)
}

// noteWaits updates the queue's figures for a match that is about to start.
func (t *turn) noteWaits(m rules.Match) {
	const weight = 8 // roughly how many tickets the usual wait looks back over
	for _, i := range m.Tickets {
		w := t.waiters[i]
		t.matcher.waits.WithLabelValues(t.Queue).Observe(w.Waited.Seconds())
		t.Waiting -= w.ID.Terms().Size
		if isGroup := m.Teams == nil; !isGroup { // A group's wait says nothing of a stranger's.
			before := cmp.Or(t.Usual, w.Waited)
			t.Usual = max((before*(weight-1)+w.Waited)/weight, time.Millisecond)
		}
	}
}

// commitFresh starts new rooms. It reserves the seats before it claims the tickets, so that
// the tickets keep their places if the seats turn out to be taken.
func (t *turn) commitFresh(ctx context.Context, placements []cluster.Placement) error {
	// After a failure, the pods free the seats that stay unused, and the claims expire.
	reserved, err := t.store.Fleet.Reserve(ctx, placements...)
	if err != nil {
		return err
	}
	placements, _ = partition(placements, reserved)
	matches := make([]cluster.Match, len(placements))
	for i, p := range placements {
		matches[i] = p.Match
	}
	claimed, err := t.store.Queues.Claim(ctx, matches...)
	if err != nil {
		return err
	}
	placements, lost := partition(placements, claimed)
	for _, p := range lost { // A ticket was cancelled, or another matchmaker has claimed it.
		err = errors.Join(err, t.store.Fleet.Release(ctx, p.Pod.ID, p.Room))
	}
	t.matcher.matches.Add(float64(len(placements)))

	sites, placeErr := t.store.Rooms.Place(ctx, placements...)
	var open []string
	for i, site := range sites {
		match := placements[i].Match
		t.matcher.launcher.launch(ctx, match, &site)
		if match.Queue.Backfill {
			open = append(open, match.Room)
		}
	}
	// The rooms are advertised at once, so that the next ticket does not start a room of its own.
	return errors.Join(err, placeErr, t.store.Queues.Advertise(ctx, t.Queue, open...))
}

// commitLate adds players to running rooms. It too takes the seats before the tickets.
func (t *turn) commitLate(ctx context.Context, matches []cluster.Match) error {
	setAside, err := t.store.Rooms.SetAside(ctx, matches...)
	if err != nil {
		return err
	}
	matches, _ = partition(matches, setAside)
	claimed, err := t.store.Queues.Claim(ctx, matches...)
	if err != nil {
		return err
	}
	matches, lost := partition(matches, claimed)
	for _, m := range lost {
		err = errors.Join(err, t.store.Rooms.GiveBack(ctx, m.Room, m.Seats...))
	}
	for _, m := range matches {
		t.matcher.launcher.launch(ctx, m, nil)
	}
	return err
}

// partition splits items by the answer for each.
func partition[T any](items []T, answers []bool) (yes, no []T) {
	for i, answer := range answers {
		if answer {
			yes = append(yes, items[i])
		} else {
			no = append(no, items[i])
		}
	}
	return yes, no
}
