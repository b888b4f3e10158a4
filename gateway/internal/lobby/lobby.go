// Package lobby carries out a session's work in Redis on its player's party and ticket. The
// session decides what is done and when, so nothing here remembers anything between calls.
package lobby

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// Services are what all of a gateway's visitors share.
type Services struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Hints     bus.Hints
	Keys      *token.Keys
	Catalog   *catalog.Catalog
	Bans      *Bans
	Records   *Records
	Admission *Admission
	Moderator *Moderator
	Report    *report.Reporter

	Region    string                 // or empty
	Redirects *prometheus.CounterVec // by reason
}

// A Visitor is one connection's player.
type Visitor struct {
	*Services
	// Member is the player as their hello gave them. [Visitor.Player] has their present name.
	Member  cluster.Member
	IsGuest bool
	// ConnectionID tells this connection's ticket from those of the player's other connections.
	ConnectionID string
	// RenewedToken replaces the token that the player came with, unless it is empty.
	RenewedToken string
	// Transfer is the token of the redirect that brought the player here, or empty.
	Transfer string
	// Guesses limits wrong party codes. It is nil for a player who has no such limit.
	Guesses GuessLimit

	newName atomic.Pointer[string] // It is set once a guest has renamed themselves in a party.
}

// Player returns the player under their present name.
func (v *Visitor) Player() control.Player {
	player := v.Member.Player
	if name := v.newName.Load(); name != nil {
		player.Name = *name
	}
	return player
}

// self is [Visitor.Player] as a member of a party or a ticket.
func (v *Visitor) self() cluster.Member {
	me := v.Member
	me.Player = v.Player()
	return me
}

// Perform carries out an effect, and returns the event that answers it.
func (v *Visitor) Perform(ctx context.Context, effect session.LobbyEffect) session.Event {
	switch e := effect.(type) {
	case session.Greet:
		return v.greet(ctx)
	case session.ReadParty:
		read := v.readParty(ctx)
		partyMember{v}.notePlaying(ctx, read.Party, e.Waiting)
		return read
	case session.ChangeParty:
		return v.changeParty(ctx, e)
	case session.Chat:
		return partyMember{v}.chat(ctx, e)
	case session.ReadRematch:
		return rematches{v}.read(ctx, e.Room)
	case session.Depart:
		v.depart(ctx, e)
		return session.Departed{}
	case session.Draft:
		return v.drafter(e.Party).draftAndRoute(ctx, e)
	case session.Recheck:
		return v.drafter(e.Party).recheckAndRoute(ctx, e.Ticket)
	case session.Relocate:
		return traveller{v}.relocate(ctx, e)
	case session.FollowParty:
		return traveller{v}.followParty(ctx, e.Code, cluster.Transfer{})
	case session.Enqueue:
		return v.enqueue(ctx, e)
	case session.ReadHolding:
		return v.readHolding(ctx, e)
	case session.Withdraw:
		return v.withdraw(ctx, e)
	case session.Watch:
		return session.WatchAnswered{Answer: v.watch(ctx, e.Request)}
	default:
		panic(fmt.Sprintf("the lobby has no case for %T", effect))
	}
}

func (v *Visitor) drafter(party cluster.Party) drafter {
	return drafter{Services: v.Services, member: v.self(), party: party}
}

// greet prepares the welcome. Without Redis a player is still welcome, and hears of their
// seat when they queue.
func (v *Visitor) greet(ctx context.Context) session.Greeted {
	transfer := traveller{v}.arrive(ctx)
	ctx, cancel := v.Scheduler.WithTimeout(ctx, catalog.Patience)
	defer cancel()
	if ban := v.Bans.Find(ctx, v.Member.ID, v.Scheduler.Now()); ban != nil {
		return session.Greeted{Ban: ban.Problem()}
	}
	welcome := control.Message{
		Type: control.Welcome, Protocol: control.Protocol, Capabilities: []string{control.CapabilityWebRTC},
		Player: &v.Member.Player, Token: v.RenewedToken, HeartbeatMS: int(control.Heartbeat.Milliseconds()),
		Region: v.Region,
	}
	held, err := v.Store.Players.Holding(ctx, v.Member.ID)
	if err == nil && held.Room != "" {
		welcome.Assignment, _ = v.assignment(ctx, held, false)
	}
	party := v.readParty(ctx).Party
	welcome.Party = session.PublicParty(party)
	return session.Greeted{Welcome: welcome, Party: party, Transfer: transfer}
}

// assignment describes the seat that the player holds. If its room is over, it frees the
// player and returns nil. With evenIfEnded it still describes a seat in a match that has
// ended, so that a player who never heard of that match learns its outcome by joining.
func (v *Visitor) assignment(ctx context.Context, held cluster.Holding, evenIfEnded bool) (*control.Assignment, error) {
	room, err := v.Store.Rooms.Get(ctx, held.Room)
	if err != nil {
		return nil, err
	}
	if room == nil || (room.State == cluster.Ended && !evenIfEnded) || room.Missed(v.Member.ID) {
		return nil, v.Store.Players.Unseat(ctx, held.Room, v.Member.ID, held.SeatTicket)
	}
	return v.signSeat(room, token.Seat{Index: held.Seat, Ticket: string(held.SeatTicket)}), nil
}

// signSeat returns the assignment of a place in a room.
func (v *Visitor) signSeat(room *cluster.Room, place token.Seat) *control.Assignment {
	place.Player = v.Member.ID
	place.Room = room.Room
	place.Pod = room.Pod
	return &control.Assignment{
		Room: room.Room, Seat: place.Index, Queue: room.Queue.Name, Game: room.Queue.Game, Rated: room.Queue.Rated,
		Build: room.Build, Bundle: catalog.BundlePath(room.Bundle), Token: v.Keys.SignSeat(place),
		Watchable: room.Queue.Spectators > 0, Watching: place.Watching, Arranged: room.Arranged && !place.Watching,
		LoadWaitMS: int(room.Queue.LoadWait.Milliseconds()),
	}
}

// watch answers with an assignment that joins a room as a spectator. Whoever knows a room's
// id may watch it: the id is as hard to guess as a password, and only the room's players and
// the operators are told it.
func (v *Visitor) watch(ctx context.Context, request control.Message) control.Message {
	notFound := control.Problemf(control.NotFound, "that match is over, or the link is wrong")
	if request.Room == "" || len(request.Room) > control.MaxSession || strings.ContainsAny(request.Room, "{}") {
		return session.Refusal(request, notFound)
	}
	if region, found := v.Catalog.Regions().Other(control.RegionOfRoom(request.Room)); found && !request.Redirected {
		return session.Refusal(request, elsewhere(region, "that match is in the region %s; watch it at %s", region.Name, region.URL))
	}
	room, err := v.Store.Rooms.Get(ctx, request.Room)
	switch {
	case err != nil:
		return session.Refusal(request, v.Report.Unavailable("find that match", err))
	case room == nil || room.State == cluster.Ended:
		return session.Refusal(request, notFound)
	case room.Queue.Spectators == 0:
		return session.Refusal(request, control.Problemf(control.NoPlace, "matches of %s cannot be watched", room.Queue.Name))
	}
	place := token.Seat{Index: -1, Watching: true}
	return control.Message{Type: control.Assigned, ID: request.ID, Assignment: v.signSeat(room, place)}
}

// hint has the sessions of some players look in Redis.
func (v *Visitor) hint(members []cluster.Member) {
	for _, m := range members {
		v.Hints.Hint(bus.Player(m.ID))
	}
}
