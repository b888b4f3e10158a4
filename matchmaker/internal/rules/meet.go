package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A RegionQueue is one region's share of a queue.
type RegionQueue struct {
	Region string
	cluster.QueueState
}

// A candidate is a ticket in the region where it waits.
type candidate struct {
	cluster.WaitingTicket
	region string
}

// A proposal is a meeting that could be arranged.
type proposal struct {
	cluster.Meeting
	worstMS int // the longest round trip in its match
	movers  int // its tickets that are in other regions
}

// Meet returns meetings for the tickets of a queue that cannot be matched where they are. Each
// meeting would make a match at once, and no ticket is in two. Those with the shortest worst round
// trip are chosen first, so two players may meet in a third region between them.
func Meet(q queue.Queue, regions []RegionQueue) (meetings []cluster.Meeting) {
	var unmatched []candidate
	for _, r := range regions {
		unmatched = append(unmatched, unmatchedIn(q, r)...)
	}
	slices.SortStableFunc(unmatched, func(a, b candidate) int { return cmp.Compare(b.Waited, a.Waited) })

	var proposals []proposal
	for _, host := range regions {
		proposals = append(proposals, propose(q, host, unmatched)...)
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Or(a.worstMS-b.worstMS, a.movers-b.movers) })

	taken := map[string]bool{} // by owner
	for _, p := range proposals {
		if slices.ContainsFunc(p.Tickets, func(t cluster.WaitingTicket) bool { return taken[t.Owner] }) {
			continue
		}
		for _, t := range p.Tickets {
			taken[t.Owner] = true
		}
		meetings = append(meetings, p.Meeting)
	}
	return meetings
}

// unmatchedIn returns the tickets of a region that its own matchmakers are not about to match.
func unmatchedIn(q queue.Queue, r RegionQueue) (unmatched []candidate) {
	waiting := make([]candidate, len(r.Tickets))
	for i, t := range r.Tickets {
		waiting[i] = candidate{t, r.Region}
	}
	matched := map[int]bool{}
	for _, m := range formIn(q, r, waiting) {
		for _, i := range m.Tickets {
			matched[i] = true
		}
	}
	for i, c := range waiting {
		if !matched[i] {
			unmatched = append(unmatched, c)
		}
	}
	return unmatched
}

// propose returns the matches that a region could make if other regions' tickets came to it.
func propose(q queue.Queue, host RegionQueue, unmatched []candidate) (proposals []proposal) {
	willing := slices.DeleteFunc(slices.Clone(unmatched), func(c candidate) bool { return !c.mayPlayIn(host.Region, q.Reach) })
	for _, m := range formIn(q, host, willing) {
		p := proposal{Meeting: cluster.Meeting{Queue: q.Name, Region: host.Region}}
		owners := map[string]bool{}
		for _, i := range m.Tickets {
			c := willing[i]
			owners[c.Owner] = true
			p.Tickets = append(p.Tickets, c.WaitingTicket)
			p.worstMS = max(p.worstMS, c.LatencyMS[host.Region])
			if c.region != host.Region {
				p.movers++
			}
		}
		// A player who waits in two regions cannot be their own opponent.
		if p.movers > 0 && len(owners) == len(p.Tickets) {
			proposals = append(proposals, p)
		}
	}
	return proposals
}

func (c candidate) mayPlayIn(region string, reach queue.Reach) bool {
	if c.region == region {
		return true
	}
	ms, measured := c.LatencyMS[region]
	return measured && c.Waited >= reach.MoveAfter && time.Duration(ms)*time.Millisecond <= reach.CapAfter(c.Waited)
}

// formIn returns the matches that a region could start from some tickets, which are oldest first.
func formIn(q queue.Queue, r RegionQueue, candidates []candidate) []Match {
	tickets := make([]Ticket, len(candidates))
	for i, c := range candidates {
		tickets[i] = TicketOf(c.ID, c.Waited)
		tickets[i].Group = "" // A rematch is listed only once it is open to any match.
	}
	var openings []*Opening
	for _, o := range r.Openings {
		if len(o.Free) == q.Teams { // The regions' configurations differ during a deploy.
			openings = append(openings, &Opening{Free: slices.Clone(o.Free), Allows: o.Allows})
		}
	}
	return slices.DeleteFunc(Form(q, tickets, openings), func(m Match) bool { return m.Opening == nil && !r.HasSeats })
}
