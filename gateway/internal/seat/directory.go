package seat

import (
	"context"
	"encoding/json"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A directory finds rooms and their pods. When a pod fails, all the players of a room look
// for it at once, so they share their polls and their requests to its heir.
type directory struct {
	*Services
	life     context.Context
	detector *crashDetector
	polls    *sched.SingleFlight[string, session.Location] // by room
	restores *sched.SingleFlight[restoreRequest, bool]
	orphans  *sched.SingleFlight[string, error] // by room
}

type restoreRequest struct{ room, heir string }

func newDirectory(life context.Context, s *Services, detector *crashDetector) *directory {
	return &directory{
		Services: s, life: life, detector: detector,
		polls:    sched.NewSingleFlight[string, session.Location](s.Scheduler),
		restores: sched.NewSingleFlight[restoreRequest, bool](s.Scheduler),
		orphans:  sched.NewSingleFlight[string, error](s.Scheduler),
	}
}

func (d *directory) locate(ctx context.Context, e session.Locate) session.Located {
	located := session.Located{Query: e.Query, Location: d.readLocation(ctx, e.Claim.Room)}
	room := located.Room
	if isOrphan(located.Location) {
		d.reportOrphan(room)
	}
	switch {
	case room == nil:
		located.Pod = d.findPod(ctx, e.LastPod)
		located.Gone = d.detector.crashed(located.Pod.Instance)
	case room.State != cluster.Ended && room.Queue.Backfill && !e.Claim.Watching:
		located.Latecomer, located.Err = d.latecomer(ctx, e.Claim)
	}
	return located
}

// isOrphan reports whether a running room has lost its pod, and has no heir yet.
func isOrphan(l session.Location) bool {
	if l.Room == nil || l.Room.State != cluster.Running || l.Room.Heir != "" {
		return false
	}
	return l.Gone || !l.Pod.Live()
}

// reportOrphan does not wait, and after a failure the player's next join tries again.
func (d *directory) reportOrphan(room *cluster.Room) {
	d.Scheduler.Go(func() {
		_, _ = d.orphans.Do(d.life, room.Room, func() error { return d.Store.Fleet.ReportOrphan(d.life, room) })
	})
}

func (d *directory) poll(ctx context.Context, e session.Poll) session.Located {
	location, ok := d.polls.Do(ctx, e.Room, func() session.Location {
		d.Scheduler.Sleep(d.life, e.After)
		return d.readLocation(d.life, e.Room)
	})
	if !ok {
		location.Unreadable = true
	}
	return session.Located{Query: e.Query, Location: location}
}

func (d *directory) readLocation(ctx context.Context, roomID string) session.Location {
	brief, cancel := d.Scheduler.WithTimeout(ctx, catalog.Patience)
	defer cancel()
	room, err := d.Store.Rooms.Get(brief, roomID)
	switch {
	case err != nil:
		return session.Location{Unreadable: true}
	case room == nil || room.State == cluster.Ended:
		return session.Location{Room: room}
	}
	return session.Location{
		Room: room, Pod: d.findPod(ctx, room.Pod), Heir: d.findPod(ctx, room.Heir),
		Gone: d.detector.crashed(room.Instance),
	}
}

// findPod returns the pod that has an id and an address, or the zero pod.
func (d *directory) findPod(ctx context.Context, id string) cluster.Pod {
	if id == "" {
		return cluster.Pod{}
	}
	return d.Catalog.Pod(ctx, func(p cluster.Pod) bool { return p.ID == id && p.Address != "" })
}

func (d *directory) findHost(ctx context.Context, e session.FindHost) session.HostFound {
	pod := d.Catalog.Pod(ctx, func(p cluster.Pod) bool { return p.Instance == e.Host })
	return session.HostFound{Query: e.Query, Pod: pod}
}

// latecomer returns the [cluster.MatchSeat] of a player whose seat was set aside in mid-match,
// or nil for any other player. A pod of the first release reads it as a [cluster.Member].
func (d *directory) latecomer(ctx context.Context, claim token.Seat) (json.RawMessage, error) {
	late, err := d.Store.Rooms.Latecomer(ctx, claim.Room, claim.Index)
	if err != nil || late == nil || late.ID != claim.Player {
		return nil, err
	}
	return json.Marshal(late)
}

func (d *directory) askHeir(ctx context.Context, e session.AskHeir) session.HeirAnswered {
	restored, _ := d.restores.Do(ctx, restoreRequest{e.Room, e.Heir.ID}, func() bool {
		err := podlink.Inherit.Ask(d.life, d.Network, e.Heir.Address, e.Room)
		if err != nil {
			d.Report.Log.Debug("an heir did not restore a room", "room", e.Room, "pod", e.Heir.ID, "error", err)
		}
		return err == nil
	})
	return session.HeirAnswered{Query: e.Query, Restored: restored}
}

// unseat frees a player on the word of the claim's pod. It does not if the room now runs on
// another pod, where the player may still have the seat. If it does nothing or fails, the
// room's owner frees them a little later.
func (d *directory) unseat(ctx context.Context, claim token.Seat) {
	ctx, cancel := d.Scheduler.WithTimeout(ctx, catalog.Patience)
	defer cancel()
	room, err := d.Store.Rooms.Get(ctx, claim.Room)
	if err == nil && room != nil && room.State == cluster.Running && room.Pod != claim.Pod {
		return
	}
	_ = d.Store.Players.Unseat(ctx, claim.Room, claim.Player, cluster.TicketID(claim.Ticket))
}

// reseat does not wait. If it fails, the player plays on, and only cannot come back after a reload.
func (d *directory) reseat(claim token.Seat) {
	holders := make([]string, claim.Index+1)
	holders[claim.Index] = claim.Player
	d.Scheduler.Go(func() {
		ctx, cancel := d.Scheduler.WithTimeout(d.life, catalog.Patience)
		defer cancel()
		_ = d.Store.Players.Reseat(ctx, claim.Room, holders)
	})
}
