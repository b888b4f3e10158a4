package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) routePlayers() {
	get(a, "list-players", "/v1/players", "List the people who are in matches, a whole room at a time", a.listPlayers)
	get(a, "get-player", "/v1/players/{id}", "Inspect a player; one who has never played is idle", a.getPlayer)
	post(a, "kick-player", "/v1/players/{id}/kick", http.StatusAccepted, "Take a player out of their match or queue; they can queue again", a.kick)
	post(a, "ban-player", "/v1/players/{id}/ban", http.StatusOK, "Turn a player out, and keep them out", a.ban)
	post(a, "unban-player", "/v1/players/{id}/unban", http.StatusOK, "Lift a player's ban, if they have one", a.unban)
	post(a, "rename-player", "/v1/players/{id}/rename", http.StatusOK, "Give a player a name in place of their own", a.rename)
	get(a, "list-bans", "/v1/bans", "List the bans that hold, by player", a.listBans)
	post(a, "announce", "/v1/announcements", http.StatusAccepted, "Show a text to the players who are connected", a.announce)
}

func (a *admin) listPlayers(ctx context.Context, in *struct {
	part.RoomFilter
	Name string `query:"name" doc:"Part of a name, in any case."`
	Link string `query:"link" enum:"webrtc,websocket,none"`
	part.Paging
}) (adminapi.Page[adminapi.Sitter], error) {
	unwanted := func(s adminapi.Sitter) bool {
		return !passesFilter(in.Link, s.Link) || !strings.Contains(strings.ToLower(s.Name), strings.ToLower(in.Name))
	}
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.Sitter], err error) {
		listings, err := a.scanRooms(ctx, in.RoomFilter, after, limit)
		for _, l := range listings {
			found = append(found, pageEntry[adminapi.Sitter]{l.ID, slices.DeleteFunc(describeSeats(l), unwanted)})
		}
		return found, err
	})
}

func (a *admin) getPlayer(ctx context.Context, in *part.Named) (adminapi.PlayerDetail, error) {
	p := adminapi.PlayerDetail{ID: in.ID, State: "idle", Ratings: []adminapi.Ranking{}}
	if err := a.findSeat(ctx, &p); err != nil {
		return p, err
	}
	ban, err := a.Store.Records.Bans.Get(ctx, in.ID)
	p.Ban = (*adminapi.Ban)(ban)
	if err != nil {
		return p, err
	}
	given, err := a.Store.Records.Renames.Get(ctx, in.ID)
	if err != nil {
		return p, err
	}
	p.GivenName = given[in.ID]
	seasons, err := a.Store.Records.Ratings.AllSeasons(ctx)
	for _, season := range seasons {
		contenders, err := a.Store.Records.Ratings.Contenders(ctx, season.Ladder(), in.ID)
		if err != nil {
			return p, err
		}
		c := contenders[0]
		if !c.Listed() {
			continue
		}
		p.Name = cmp.Or(p.Name, c.Name)
		if season.Name == "" {
			p.Ratings = append(p.Ratings, ranking(season.Queue, in.ID, c))
		} else {
			p.PastRatings = append(p.PastRatings, adminapi.PastRanking{Season: season.Name, Ranking: ranking(season.Queue, in.ID, c)})
		}
	}
	return p, err
}

func ranking(queue, player string, c ratings.Contender) adminapi.Ranking {
	return adminapi.Ranking{Queue: queue, Player: player, Name: c.Name, Mu: c.Mu, Sigma: c.Sigma, Matches: c.Matches}
}

func (a *admin) findSeat(ctx context.Context, p *adminapi.PlayerDetail) error {
	held, err := a.Store.Players.Holding(ctx, p.ID)
	if held.Ticket != "" {
		p.State, p.Queue = "queued", held.Queue
	}
	if held.Room == "" {
		return err
	}
	listings, err := a.Store.Rooms.Listings(ctx, held.Room)
	if err != nil || listings[0].State == cluster.Ended || listings[0].State == "" {
		return err
	}
	l := listings[0]
	p.State, p.Queue = "playing", l.Queue
	p.Seat = &adminapi.Sitter{ID: p.ID, Room: l.ID, Queue: l.Queue, Pod: l.Pod, Seat: held.Seat, Link: "none"}
	for _, s := range describeSeats(l) {
		if s.ID == p.ID {
			p.Name, p.Seat = s.Name, &s
		}
	}
	return nil
}

func (a *admin) postNotice(ctx context.Context, n cluster.Notice) error {
	err := a.Store.Notices.Post(ctx, n)
	a.Bus.Hint(bus.Notices)
	return err
}

func (a *admin) kick(ctx context.Context, in *struct {
	part.Named
	Body *adminapi.Why
}) (adminapi.Done, error) {
	held, err := a.Store.Players.Holding(ctx, in.ID)
	if err != nil {
		return adminapi.Done{}, err
	}
	if held.Room == "" && held.Ticket == "" {
		return adminapi.Done{}, problem(http.StatusNotFound, "no player with the id %.64q is in a match or a queue", in.ID)
	}
	// The notice names the room, so that it cannot remove the player from their next match.
	n := cluster.Notice{Kick: true, Player: in.ID, Room: held.Room, Text: cmp.Or(in.Body, &adminapi.Why{}).Reason}
	return adminapi.Done{Message: "the player is being removed"}, a.postNotice(ctx, n)
}

func (a *admin) ban(ctx context.Context, in *struct {
	part.Named
	Body *adminapi.NewBan
}) (adminapi.Ban, error) {
	asked := cmp.Or(in.Body, &adminapi.NewBan{})
	b := cluster.Ban{Player: in.ID, Reason: asked.Reason, By: tokenOf(ctx).Name, At: time.Now().UTC().Truncate(time.Millisecond)}
	if asked.Seconds > 0 {
		b.Until = b.At.Add(time.Duration(asked.Seconds) * time.Second)
	}
	_, err := a.applyBan(ctx, b, true)
	return adminapi.Ban(b), err
}

// applyBan stores a ban and disconnects its player. Unless replace is set, a ban that the
// player already has is kept. It reports whether it stored this one.
func (a *admin) applyBan(ctx context.Context, b cluster.Ban, replace bool) (bool, error) {
	stored, err := a.Store.Records.Bans.Set(ctx, b, replace)
	if !stored {
		return false, err
	}
	// The player's gateway also takes them out of their party. But they may not be connected to
	// one now, and the party would then wait for them.
	return true, cmp.Or(a.postNotice(ctx, cluster.Notice{Ban: &b, Player: b.Player}), a.Store.Parties.Leave(ctx, b.Player), a.updateListings(ctx, b.Player))
}

func (a *admin) unban(ctx context.Context, in *part.Named) (adminapi.Done, error) {
	if err := a.Store.Records.Bans.Lift(ctx, in.ID); err != nil {
		return adminapi.Done{}, err
	}
	return adminapi.Done{Message: "the player is not banned"}, cmp.Or(a.postNotice(ctx, cluster.Notice{Unban: true, Player: in.ID}), a.updateListings(ctx, in.ID))
}

func (a *admin) listBans(ctx context.Context, in *struct{ part.Paging }) (adminapi.Page[adminapi.Ban], error) {
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.Ban], err error) {
		bans, err := a.Store.Records.Bans.List(ctx, after, limit)
		for _, b := range bans {
			found = append(found, entryAt(b.Player, adminapi.Ban(b), b.Holds(time.Now())))
		}
		return found, err
	})
}

func (a *admin) announce(ctx context.Context, in *body[adminapi.Announcement]) (adminapi.Done, error) {
	n := cluster.Notice{Announce: true, Text: strings.TrimSpace(in.Body.Text), Room: in.Body.Room, Player: in.Body.Player}
	if n.Text == "" {
		return adminapi.Done{}, problem(http.StatusUnprocessableEntity, "the text is blank")
	}
	if n.Room != "" {
		if _, _, err := a.findRoom(ctx, n.Room); err != nil {
			return adminapi.Done{}, err
		}
	}
	return adminapi.Done{Message: "the announcement is on its way"}, a.postNotice(ctx, n)
}
