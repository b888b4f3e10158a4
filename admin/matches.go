package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// matchStartTimeout is how long a new match may wait for a matchmaker and a pod.
const matchStartTimeout = 6 * time.Second

func (a *admin) routeMatches() {
	get(a, "list-matches", "/v1/matches", "List the results of finished matches, newest first", a.listMatches)
	get(a, "get-match", "/v1/matches/{id}", "Inspect a finished match", a.getMatch)
	post(a, "create-match", "/v1/matches", http.StatusCreated, "Start a match for named players, who have 30 s to connect", a.createMatch)
}

type matchQuery struct {
	Queue  string `query:"queue"`
	Player string `query:"player"`
	part.Paging
}

func (a *admin) listMatches(ctx context.Context, in *matchQuery) (adminapi.Page[*control.Result], error) {
	played := func(s control.Standing) bool { return passesFilter(in.Player, s.Player) }
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[*control.Result], err error) {
		results, places, err := a.Store.Records.Results.List(ctx, after, limit)
		for i, r := range results {
			found = append(found, entryAt(places[i], r, r != nil && passesFilter(in.Queue, r.Queue) && slices.ContainsFunc(r.Everyone(), played)))
		}
		return found, err
	})
}

func (a *admin) getMatch(ctx context.Context, in *part.Named) (*control.Result, error) {
	result, err := a.Store.Records.Results.Get(ctx, in.ID)
	if result == nil && err == nil {
		err = problem(http.StatusNotFound, "there is no result %.64q: its match has not finished, or it is no longer kept", in.ID)
	}
	return result, err
}

// createMatch queues the players as one private group, so that the match is placed,
// and survives failures, as any other.
func (a *admin) createMatch(ctx context.Context, in *body[adminapi.NewMatch]) (adminapi.RoomDetail, error) {
	t, err := a.ticketFor(ctx, in.Body)
	if err != nil {
		return adminapi.RoomDetail{}, err
	}
	first := t.Members[0]
	held, err := a.Store.Queues.Enqueue(ctx, t, cluster.Asker{ID: token.NewID(), New: true})
	if busy, ok := errors.AsType[cluster.BusyError](err); ok || (err == nil && held.Ticket != t.ID) {
		return adminapi.RoomDetail{}, problem(http.StatusConflict, "the player %q is in another match", cmp.Or(busy.ID, first.ID))
	}
	a.Bus.Hint(bus.NewTickets)
	for deadline := time.Now().Add(matchStartTimeout); err == nil && held.Ticket == t.ID && sched.Sleep(ctx, 20*time.Millisecond); {
		if time.Now().After(deadline) {
			// If it cannot be cancelled, the match is about to start.
			if cancelled, _ := a.Store.Queues.Cancel(ctx, first.ID, held); cancelled != nil {
				return adminapi.RoomDetail{}, problem(http.StatusServiceUnavailable, "no pod had room for the match within %s, or no matchmaker is running", matchStartTimeout)
			}
		}
		held, err = a.Store.Players.Holding(ctx, first.ID)
	}
	if err == nil && held.Room == "" {
		err = problem(http.StatusConflict, "one of the players queued for something else before the match could start")
	}
	if err == nil {
		a.tellPlayers(ctx, t, held.Room)
	}
	return a.roomAfter(ctx, held.Room, err)
}

// tellPlayers has the gateways give a new match to those of its players who are connected.
// The match stands if that fails, and they find their seats when they next queue or connect.
func (a *admin) tellPlayers(ctx context.Context, t cluster.Ticket, room string) {
	for _, player := range t.Players() {
		if err := a.postNotice(ctx, cluster.Notice{Arranged: true, Player: player, Room: room}); err != nil {
			a.Log.Warn("could not tell a new match's players of it", "room", room, "error", err)
			return
		}
	}
}

func unprocessable(format string, args ...any) error {
	return problem(http.StatusUnprocessableEntity, format, args...)
}

// ticketFor checks a request for a match, and returns its ticket.
func (a *admin) ticketFor(ctx context.Context, m adminapi.NewMatch) (t cluster.Ticket, _ error) {
	config, err := a.Store.Config.Get(ctx)
	q, found := config.Queue(m.Queue)
	switch size := len(m.Players); {
	case !found:
		return t, cmp.Or(err, noQueue(m.Queue, config.Names()))
	case config.Closed:
		return t, problem(http.StatusConflict, "region %s is closed to new matches; open it, or arrange the match in another region", a.Region)
	case slices.Contains(config.Paused, q.Name):
		return t, problem(http.StatusConflict, "the queue %s is paused", q.Name)
	case size > q.MaxPlayers:
		return t, unprocessable("a match of %s has room for %d players, not %d", q.Name, q.MaxPlayers, size)
	case size < q.MinPlayers && !q.Bots:
		return t, unprocessable("a match of %s needs %d players, not %d", q.Name, q.MinPlayers, size)
	case m.Rated && !q.Rated:
		return t, unprocessable("the queue %s is not rated", q.Name)
	}
	pods, err := a.Store.Fleet.Pods(ctx)
	build, running := cluster.NewestBuild(pods, q.Game)
	if !running {
		return t, cmp.Or(err, problem(http.StatusServiceUnavailable, "no live pod runs %s", q.Game))
	}
	t = cluster.Ticket{Queue: q.Name, Order: &cluster.Order{Rated: m.Rated, Options: map[string]any{}}}
	maps.Copy(t.Order.Options, q.Options)
	maps.Copy(t.Order.Options, m.Options)
	if err := build.Options.Check(t.Order.Options); err != nil {
		return t, unprocessable("%v", err)
	}
	for _, e := range m.Players {
		member, err := checkEntrant(e, q, build, t.Members)
		t.Members = append(t.Members, member)
		if err != nil {
			return t, err
		}
	}
	// While the records store is away, the gateways still turn away the players whom they know to be banned.
	if err := a.applyModeration(ctx, t); err != nil && !errors.Is(err, store.ErrRecordsAway) {
		return t, err
	}
	t.ID = cluster.Terms{Size: len(t.Members), Expect: len(t.Members), Group: cluster.PrivateGroup(token.NewID())}.NewID()
	return t, nil
}

// checkEntrant checks one of a match's players against the queue, and against the players
// before.
func checkEntrant(e adminapi.Entrant, q queue.Queue, build cluster.Build, before []cluster.Member) (m cluster.Member, _ error) {
	teammates := 0
	for _, other := range before {
		if other.ID == e.ID {
			return m, unprocessable("the player %q is named twice", e.ID)
		}
		if e.Team != nil && other.Team != nil && *other.Team == *e.Team {
			teammates++
		}
	}
	if e.Team != nil && (*e.Team >= q.Teams || teammates == q.TeamSize) {
		return m, unprocessable("the player %q cannot be on team %d: %s has teams 0 to %d, of %d each", e.ID, *e.Team, q.Name, q.Teams-1, q.TeamSize)
	}
	name, err := accounts.CleanName(e.Name)
	if err = cmp.Or(err, build.PlayerData.Check(e.Data)); err != nil {
		return m, unprocessable("the player %q: %v", e.ID, err)
	}
	m = cluster.Member{Player: control.Player{ID: e.ID, Name: name}, Team: e.Team}
	if e.Data != nil {
		m.Granted, _ = json.Marshal(e.Data) // The data came from JSON, so this cannot fail.
	}
	return m, nil
}

// applyModeration refuses a ticket that has a banned player, and gives its members any names that
// operators have chosen for them.
func (a *admin) applyModeration(ctx context.Context, t cluster.Ticket) error {
	banned, err := a.Store.Records.Bans.Ends(ctx, t.Players()...)
	if err != nil {
		return err
	}
	given, err := a.Store.Records.Renames.Get(ctx, t.Players()...)
	for i, m := range t.Members {
		if _, isBanned := banned[m.ID]; isBanned {
			return problem(http.StatusConflict, "the player %q is banned", m.ID)
		}
		t.Members[i].Name = cmp.Or(given[m.ID], m.Name)
	}
	return err
}
