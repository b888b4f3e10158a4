package worker

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/directory"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/matchmaker/internal/rules"
)

const (
	// exchangeEvery is how often a region publishes its status and reads the others'.
	exchangeEvery = time.Second
	// maxPlanningAge keeps a region that has just stopped out of new meetings. Its tickets may be gone.
	maxPlanningAge = 3 * exchangeEvery
)

// A liaison connects a region to the others through the directory. One matchmaker's at a time is
// at work. It has two loops, so that a records store that is slow or away holds up only the one that
// talks to it, and the region's gateways still hear that its matchmakers are alive.
type liaison struct {
	Env
	id string
	// cluster is the id of the region's Redis while this matchmaker has the turn, and otherwise nil.
	cluster atomic.Pointer[string]
	latest  atomic.Pointer[datedOutlook]
	// tookTurn wakes the exchange, and learned wakes the loop that tells the gateways.
	tookTurn, learned *sched.Signal

	peers    *peerWatch
	closed   prometheus.Gauge
	meetings prometheus.Counter
}

type datedOutlook struct {
	cluster.Outlook
	at time.Time
}

func newLiaison(env Env) *liaison {
	return &liaison{
		Env: env, id: token.NewID(), tookTurn: sched.NewSignal(env.Scheduler), learned: sched.NewSignal(env.Scheduler),
		peers:    newPeerWatch(env),
		closed:   metric.Gauge(env.Metrics, "matchmaker_region_closed", "1 while an operator has the region closed."),
		meetings: metric.Counter(env.Metrics, "matchmaker_meetings_total", "Matches planned for tickets of several regions."),
	}
}

// keepTurn takes or renews the turn, and tells the gateways what the exchange has learned.
func (l *liaison) keepTurn(ctx context.Context) {
	failures := process.FailureLog{Log: l.Log, What: "telling the gateways of the other regions"}
	for ctx.Err() == nil {
		failures.Note(ctx, l.renewTurn(ctx))
		l.learned.Wait(ctx, exchangeEvery)
	}
}

func (l *liaison) renewTurn(ctx context.Context) error {
	clusterID, granted, err := l.Store.Region.TakeTurn(ctx, l.id, l.Region)
	if !granted {
		l.cluster.Store(nil)
		return err
	}
	if l.cluster.Swap(&clusterID) == nil {
		l.tookTurn.Raise()
	}
	outlook := cluster.Outlook{Unknown: true}
	if latest := l.latest.Load(); latest != nil && l.Scheduler.Now().Sub(latest.at) < cluster.RegionLease {
		outlook = latest.Outlook
	}
	return l.Store.Region.SetOutlook(ctx, outlook)
}

func (l *liaison) keepExchanging(ctx context.Context) {
	failures := process.FailureLog{Log: l.Log, What: "exchanging news with the other regions"}
	for ctx.Err() == nil {
		began := l.Scheduler.Now()
		failures.Note(ctx, l.exchange(ctx))
		l.tookTurn.Wait(ctx, max(minRest, exchangeEvery-l.Scheduler.Now().Sub(began)))
	}
}

// exchange publishes the region's status, reads the others', and arranges meetings.
func (l *liaison) exchange(ctx context.Context) error {
	config, err := l.config(ctx)
	if err != nil {
		return err
	}
	l.closed.Set(metric.OneIf(config.Closed))
	clusterID := l.cluster.Load()
	if _, listed := config.Region(l.Region); !listed || clusterID == nil {
		l.peers.reset()
		return nil
	}
	own, err := l.describeRegion(ctx, config)
	if err != nil {
		return err
	}
	own.Cluster, own.Proof = *clusterID, l.Keys.SignRegion(l.Region)
	err = l.Store.Records.Directory.Publish(ctx, own)
	if errors.Is(err, directory.ErrNameTaken) {
		l.peers.noteNameTaken(ctx)
		return nil
	}
	if err != nil {
		return err
	}
	listing, err := l.Store.Records.Directory.Read(ctx)
	if err != nil {
		return err
	}
	peers := l.peers.review(ctx, config, listing.Regions)
	open := slices.DeleteFunc(peers, func(peer cluster.RegionStatus) bool { return peer.Closed })
	l.latest.Store(&datedOutlook{outlookOf(own, open, listing.Meetings), l.Scheduler.Now()})
	l.learned.Raise()
	return l.arrange(ctx, planMeetings(config, append(open, own), listing.Meetings))
}

func (l *liaison) arrange(ctx context.Context, meetings []cluster.Meeting) error {
	if len(meetings) == 0 {
		return nil
	}
	stored, err := l.Store.Records.Directory.Arrange(ctx, meetings...)
	arranged, _ := partition(meetings, stored)
	l.meetings.Add(float64(len(arranged)))
	return err
}

// planMeetings plans for the tickets that are in no meeting yet. Every region plans for all, so no
// region has to lead, and the directory keeps the first plan for each ticket.
func planMeetings(config cluster.Config, regions []cluster.RegionStatus, arranged map[directory.Attendee]directory.Invitation) (meetings []cluster.Meeting) {
	for _, q := range config.Queues {
		var shares []rules.RegionQueue
		for _, name := range config.RegionNames() { // The list's order breaks ties.
			i := slices.IndexFunc(regions, func(r cluster.RegionStatus) bool { return r.Name == name })
			if i < 0 || regions[i].Closed || regions[i].Age > maxPlanningAge {
				continue
			}
			state, has := regions[i].Queue(q.Name)
			if !has {
				continue
			}
			state.Tickets = slices.DeleteFunc(slices.Clone(state.Tickets), func(t cluster.WaitingTicket) bool {
				_, invited := arranged[directory.Attendee{Queue: q.Name, Owner: t.Owner}]
				return invited
			})
			shares = append(shares, rules.RegionQueue{Region: name, QueueState: state})
		}
		meetings = append(meetings, rules.Meet(q, shares)...)
	}
	return meetings
}

// outlookOf returns what a region's gateways need to know of the open regions and the meetings.
func outlookOf(own cluster.RegionStatus, open []cluster.RegionStatus, arranged map[directory.Attendee]directory.Invitation) cluster.Outlook {
	outlook := cluster.Outlook{Moves: map[cluster.TicketID]string{}}
	for _, peer := range open {
		region := cluster.OpenRegion{Name: peer.Name}
		for _, q := range peer.Queues {
			if q.HasSeats {
				region.Queues = append(region.Queues, q.Name)
			}
		}
		outlook.Others = append(outlook.Others, region)
	}
	for _, q := range own.Queues {
		for _, t := range q.Tickets {
			invitation := arranged[directory.Attendee{Queue: q.Name, Owner: t.Owner}]
			// A player who has queued again since the plan was made must not be moved for it.
			if invitation.Ticket == t.ID && invitation.Region != own.Name {
				outlook.Moves[t.ID] = invitation.Region
			}
		}
	}
	return outlook
}
