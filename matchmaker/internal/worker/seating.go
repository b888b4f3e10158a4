package worker

import (
	"crypto/rand"
	"encoding/binary"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// newMatch returns a match for a new room. teams has one for each ticket, or is
// nil for a group.
func newMatch(region string, q queue.Queue, tickets []cluster.Ticket, teams []int) cluster.Match {
	seats := make([]int, q.Seats())
	for i := range seats {
		seats[i] = i
	}
	if teams == nil {
		// Players who choose their opponents could trade wins.
		q.Rated = false
		q.Backfill = q.Backfill && !tickets[0].ID.Terms().Private()
	}
	if tickets[0].ID.Terms().Private() {
		q = q.WithSetup(tickets[0].Members[0].Setup)
	}
	q.Host = nil // A room has no use for it, and its record is written often.
	order := tickets[0].Order
	if order != nil {
		q.Rated, q.Options = order.Rated, order.Options
	}
	id := control.RoomInRegion(region, token.NewID())
	return cluster.Match{ID: id, Room: id, Queue: q, Seed: newSeed(), Seats: seatPlayers(seats, q.Teams, tickets, teams), Arranged: order != nil}
}

func newSeed() uint64 {
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // It never fails.
	return binary.LittleEndian.Uint64(seed[:])
}

// lateMatch returns a match that joins a running room.
func lateMatch(q queue.Queue, o cluster.Opening, tickets []cluster.Ticket, teams []int) cluster.Match {
	return cluster.Match{ID: token.NewID(), Room: o.Room, Late: true, Queue: q, Seats: seatPlayers(o.Seats, q.Teams, tickets, teams)}
}

// seatPlayers gives each player one of some free seats. A player in a group gets
// the team they asked for while it has room, and otherwise the emptiest.
func seatPlayers(seats []int, teamCount int, tickets []cluster.Ticket, teams []int) (seated []cluster.MatchSeat) {
	free := make([][]int, teamCount)
	for _, seat := range seats {
		free[seat%teamCount] = append(free[seat%teamCount], seat)
	}
	give := func(s cluster.MatchSeat, team int) {
		s.Seat = free[team][0]
		free[team] = free[team][1:]
		seated = append(seated, s)
	}
	var undecided []cluster.MatchSeat
	for n, t := range tickets {
		for _, m := range t.Members {
			s := cluster.MatchSeat{Ticket: t.ID, Member: m}
			switch {
			case teams != nil:
				give(s, teams[n])
			case m.Team != nil && *m.Team >= 0 && *m.Team < teamCount && len(free[*m.Team]) > 0:
				give(s, *m.Team)
			default:
				undecided = append(undecided, s)
			}
		}
	}
	for _, s := range undecided {
		most := len(slices.MaxFunc(free, func(a, b []int) int { return len(a) - len(b) }))
		give(s, slices.IndexFunc(free, func(seats []int) bool { return len(seats) == most }))
	}
	return seated
}
