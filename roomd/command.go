package roomd

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// This file does what operators ask.

var errNotOwner = errors.New("the room has just ended or moved")

func (p *pod) commanded(c podlink.Command) *room {
	if r := p.room(c.Room); r != nil && r.listing.Load().Token == c.Owner {
		return r
	}
	return nil
}

func (p *pod) answerClose(ctx context.Context, c podlink.Command) error {
	r := p.commanded(c)
	if r == nil {
		return errNotOwner
	}
	return r.betweenTicks(ctx, func() { r.shut(c.Reason, false) })
}

func (p *pod) answerMove(_ context.Context, c podlink.Command) error {
	ctx, cancel := context.WithTimeout(p.afterlife, podlink.MoveRoom.Timeout) // it goes on if the caller hangs up
	defer cancel()
	r := p.commanded(c)
	if r == nil {
		return errNotOwner
	}
	pods, err := p.Store.Fleet.Pods(ctx)
	if err != nil {
		return err
	}
	return p.move(ctx, r, slices.DeleteFunc(pods, func(other cluster.Pod) bool { return c.To != "" && other.ID != c.To }), false)
}

// heed takes a kicked or banned player out of their seat. Their gateway cannot be left
// to, since a player on WebRTC needs none.
func (p *pod) heed(n cluster.Notice) {
	why := n.Expulsion()
	if why == nil {
		return
	}
	p.mu.Lock()
	rooms := slices.Collect(maps.Values(p.rooms))
	p.mu.Unlock()
	for _, l := range p.loops {
		l.do(func() {
			for _, r := range rooms {
				if r.loop == l && (n.Room == "" || n.Room == r.record.Room) {
					r.expel(n.Player, *why)
				}
			}
		})
	}
}

// expel vacates a player's seat. In a room that is arriving or leaving, it waits to
// see whether the room runs here.
func (r *room) expel(player string, why control.Problem) {
	const again = 100 * time.Millisecond
	switch i := slices.IndexFunc(r.seats, func(s seat) bool { return s.Player == player }); {
	case i < 0 || r.outcome != nil:
	case r.ticking:
		r.log.Info("player removed", "player", player, "why", why.Code)
		r.seats[i].vacate(left(r.record.Room, why.Code, why.Message))
	default:
		time.AfterFunc(again, func() { r.loop.do(func() { r.expel(player, why) }) })
	}
}
