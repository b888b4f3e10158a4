package worker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/matchmaker/internal/rules"
)

// These bound a region's status, which every other region reads each second. A queue lists at
// least ticketsPerQueue of its tickets, or a whole match if that is more.
const (
	ticketsPerQueue  = 32
	ticketsPerRegion = 512
	openingsPerQueue = 8
)

// describeRegion returns the load and the queues of this region.
func (env Env) describeRegion(ctx context.Context, config cluster.Config) (cluster.RegionStatus, error) {
	pods, err := env.Store.Fleet.Pods(ctx)
	if err != nil {
		return cluster.RegionStatus{}, err
	}
	statuses, err := env.Store.Queues.Statuses(ctx, config.Names())
	if err != nil {
		return cluster.RegionStatus{}, err
	}
	region := cluster.RegionStatus{Name: env.Region, Closed: config.Closed, Load: loadOf(pods)}
	fleet := placement.NewFleet(pods, config.Spread)
	ticketsLeft := ticketsPerRegion
	for i, q := range config.Queues {
		region.Load.Waiting += statuses[i].Waiting
		if slices.Contains(config.Paused, q.Name) {
			continue
		}
		build := fleet.HostsOf(q, "").Build()
		state := cluster.QueueState{Name: q.Name, HasSeats: build != "" && statuses[i].Unmet == 0}
		if !config.Closed && (statuses[i].Waiting > 0 || q.Backfill) {
			limit := min(max(ticketsPerQueue, q.MaxPlayers), ticketsLeft)
			state.Tickets, state.Openings, err = env.describeQueue(ctx, q, build, limit)
			if err != nil {
				return cluster.RegionStatus{}, err
			}
		}
		ticketsLeft -= len(state.Tickets)
		region.Queues = append(region.Queues, state)
	}
	return region, nil
}

func loadOf(pods []cluster.Pod) (load cluster.RegionLoad) {
	for _, pod := range pods {
		if !pod.Live() {
			continue
		}
		load.Pods++
		load.Rooms += pod.Load.Rooms
		load.Players += pod.Load.Players
		if pod.TakesRooms() {
			load.Seats += pod.MaxSeats
			load.UsedSeats += pod.Used
		}
	}
	return load
}

// describeQueue returns up to limit of a queue's tickets, and some of its running matches that take more people.
func (env Env) describeQueue(ctx context.Context, q queue.Queue, build string, limit int) (tickets []cluster.WaitingTicket, open []cluster.OpenMatch, _ error) {
	turn, err := env.Store.Queues.Peek(ctx, q.Name)
	if err != nil {
		return nil, nil, err
	}
	tickets, err = publicTickets(ctx, turn, limit)
	if err != nil || !q.Backfill {
		return tickets, nil, err
	}
	openings, err := turn.Openings(ctx, q, build, q.MaxPlayers)
	for _, o := range openings[:min(len(openings), openingsPerQueue)] {
		open = append(open, cluster.OpenMatch{Free: freeByTeam(o, q.Teams), Allows: o.Allows})
	}
	return tickets, open, err
}

// publicTickets returns those among a queue's oldest tickets that are open to any match.
func publicTickets(ctx context.Context, turn *queues.Turn, limit int) (tickets []cluster.WaitingTicket, _ error) {
	waiters, err := turn.Waiters(ctx, limit)
	if err != nil {
		return nil, err
	}
	waiters = slices.DeleteFunc(waiters, func(w queues.Waiter) bool {
		terms := w.ID.Terms()
		return terms.Private() || (terms.IsRematch() && w.Waited < rules.RematchWait)
	})
	ids := make([]cluster.TicketID, len(waiters))
	for i, w := range waiters {
		ids[i] = w.ID
	}
	bodies, err := turn.Tickets(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, w := range waiters {
		body := bodies[w.ID]
		if len(body.Members) == 0 { // It has just been matched or cancelled.
			continue
		}
		owner := sha256.Sum256([]byte(body.Members[0].ID))
		ticket := cluster.WaitingTicket{ID: w.ID, Owner: hex.EncodeToString(owner[:8]), Waited: w.Waited}
		// Without latencies a ticket is never moved, though others may come to it.
		if body.Region == "" && !w.ID.Terms().IsRematch() {
			ticket.LatencyMS = body.LatencyMS
		}
		tickets = append(tickets, ticket)
	}
	return tickets, nil
}
