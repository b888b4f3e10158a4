package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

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

// getPlayer looks for the player's seat while it reads their records, since either may be far away.
func (a *admin) getPlayer(ctx context.Context, in *part.Named) (adminapi.PlayerDetail, error) {
	records := a.Store.Records
	var (
		reads   errgroup.Group
		p       adminapi.PlayerDetail
		ban     *cluster.Ban
		given   map[string]string
		seasons ratings.Seasons
		rated   []ratings.Contender // for each season
	)
	reads.Go(func() (err error) {
		p, err = a.locatePlayer(ctx, in.ID)
		return err
	})
	reads.Go(func() (err error) {
		ban, err = records.Bans.Get(ctx, in.ID)
		return err
	})
	reads.Go(func() (err error) {
		given, err = records.Renames.Get(ctx, in.ID)
		return err
	})
	reads.Go(func() (err error) {
		seasons, rated, err = a.ratingsOf(ctx, in.ID)
		return err
	})
	if err := reads.Wait(); err != nil {
		return p, err
	}
	p.Ban, p.GivenName, p.Ratings = (*adminapi.Ban)(ban), given[in.ID], []adminapi.Ranking{}
	for i, season := range seasons {
		c := rated[i]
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
	return p, nil
}

// ratingsOf returns every season, and a player's record in each.
func (a *admin) ratingsOf(ctx context.Context, player string) (ratings.Seasons, []ratings.Contender, error) {
	seasons, err := a.Store.Records.Ratings.AllSeasons(ctx)
	if err != nil {
		return nil, nil, err
	}
	rated := make([]ratings.Contender, len(seasons))
	err = eachSeason(seasons, func(i int, ladder string) error {
		found, err := a.Store.Records.Ratings.Contenders(ctx, ladder, player)
		copy(rated[i:], found)
		return err
	})
	return seasons, rated, err
}

func ranking(queue, player string, c ratings.Contender) adminapi.Ranking {
	return adminapi.Ranking{Queue: queue, Player: player, Name: c.Name, Mu: c.Mu, Sigma: c.Sigma, Matches: c.Matches}
}

const playerIdle = "idle"

var findSeatTask = task[string, adminapi.PlayerDetail]{"find-seat", (*admin).findSeat}

// locatePlayer returns a player's seat or ticket. It asks the other regions only if this one has neither.
func (a *admin) locatePlayer(ctx context.Context, player string) (adminapi.PlayerDetail, error) {
	here, err := a.findSeat(ctx, player)
	if err != nil || here.State != playerIdle {
		return here, err
	}
	others, err := findSeatTask.askOthers(ctx, a, player)
	for _, there := range others.values {
		if there.State != playerIdle {
			return there, nil
		}
	}
	here.SilentRegions = others.silent
	return here, err
}

// findSeat returns a player's seat or ticket in this region.
func (a *admin) findSeat(ctx context.Context, player string) (adminapi.PlayerDetail, error) {
	p := adminapi.PlayerDetail{ID: player, State: playerIdle}
	held, err := a.Store.Players.Holding(ctx, player)
	if held.Ticket != "" {
		p.State, p.Queue, p.Region = "queued", held.Queue, a.Region
	}
	if held.Room == "" {
		return p, err
	}
	listings, err := a.Store.Rooms.Listings(ctx, held.Room)
	if err != nil || listings[0].State == cluster.Ended || listings[0].State == "" {
		return p, err
	}
	l := listings[0]
	p.State, p.Queue, p.Region = "playing", l.Queue, a.Region
	p.Seat = &adminapi.Sitter{ID: player, Room: l.ID, Queue: l.Queue, Pod: l.Pod, Seat: held.Seat, Link: "none"}
	for _, s := range describeSeats(l) {
		if s.ID == player {
			p.Name, p.Seat = s.Name, &s
		}
	}
	return p, nil
}

func (a *admin) postNotice(ctx context.Context, notices ...cluster.Notice) error {
	defer a.Bus.Hint(bus.Notices)
	return a.Store.Notices.Post(ctx, notices...)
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
	return adminapi.Done{Message: "the player is being removed"}, a.postKick(ctx, in.ID, held, cmp.Or(in.Body, &adminapi.Why{}).Reason)
}

// postKick takes a player out of what they hold in this region. The notice names their room, so that
// it cannot remove them from their next match.
func (a *admin) postKick(ctx context.Context, player string, held cluster.Holding, reason string) error {
	defer a.Bus.Hint(bus.Notices)
	return a.Store.Notices.PostHere(ctx, cluster.Notice{Kick: true, Player: player, Room: held.Room, Text: reason})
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
	if _, err := a.Store.Records.Bans.Set(ctx, b, true); err != nil {
		return adminapi.Ban{}, err
	}
	return adminapi.Ban(b), a.enforceBans(ctx, b)
}

var leavePartiesTask = task[[]string, struct{}]{"leave-parties", (*admin).leaveParties}

// enforceBans disconnects the players of bans that have just been stored, and takes them off the leaderboards.
func (a *admin) enforceBans(ctx context.Context, bans ...cluster.Ban) error {
	var notices []cluster.Notice
	for _, b := range bans {
		notices = append(notices, cluster.Notice{Ban: &b, Player: b.Player})
	}
	players := playersOf(bans)
	// A player's gateway also takes them out of their party. But they may not be connected to one
	// now, and the party would then wait for them.
	return cmp.Or(a.postNotice(ctx, notices...), a.updateListings(ctx, players...), leavePartiesTask.tellAll(ctx, a, players))
}

func (a *admin) leaveParties(ctx context.Context, players []string) (none struct{}, _ error) {
	for _, player := range players {
		if err := a.Store.Parties.Leave(ctx, player); err != nil {
			return none, err
		}
	}
	return none, nil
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
