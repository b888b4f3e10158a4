package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

func (a *admin) routeRooms() {
	get(a, "list-rooms", "/v1/rooms", "List the rooms that have not ended, by id", a.listRooms)
	get(a, "get-room", "/v1/rooms/{id}", "Inspect a room, for up to 10 minutes after its end", a.getRoom)
	post(a, "close-room", "/v1/rooms/{id}/close", http.StatusOK, "End a room without a result, even if its pod is lost", a.closeRoom)
	post(a, "move-room", "/v1/rooms/{id}/move", http.StatusOK, "Move a room to another pod while it plays", a.moveRoom)
}

// scanRooms returns the listings of the rooms after a given id. Those that do not pass the
// filter have only their ids.
func (a *admin) scanRooms(ctx context.Context, f part.RoomFilter, after string, limit int) ([]cluster.Listing, error) {
	ids, err := a.Store.Fleet.RoomIDs(ctx, f.Pod, after, limit)
	if err != nil {
		return nil, err
	}
	listings, err := a.Store.Rooms.Listings(ctx, ids...)
	for i, l := range listings {
		if l.State == cluster.Ended || !passesFilter(f.Queue, l.Queue) || !passesFilter(f.Game, l.Game) || !passesFilter(f.Pod, l.Pod) {
			listings[i] = cluster.Listing{ID: l.ID}
		}
	}
	return listings, err
}

func (a *admin) listRooms(ctx context.Context, in *struct {
	part.RoomFilter
	part.Paging
}) (adminapi.Page[adminapi.Room], error) {
	pods, err := a.pods(ctx)
	if err != nil {
		return adminapi.Page[adminapi.Room]{}, err
	}
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.Room], err error) {
		listings, err := a.scanRooms(ctx, in.RoomFilter, after, limit)
		for _, l := range listings {
			found = append(found, entryAt(l.ID, describeRoom(l, pods[l.Pod]), l.State != ""))
		}
		return found, err
	})
}

func describeRoom(l cluster.Listing, pod cluster.Pod) adminapi.Room {
	r := adminapi.Room{ID: l.ID, Queue: l.Queue, Game: l.Game, Pod: l.Pod, State: string(l.State), Bots: l.Bots, Tick: l.Tick, AgeS: int(l.AgeMS / 1000)}
	switch {
	case l.State == cluster.Ended:
		return r
	case l.State == cluster.Placed:
		r.State = "starting"
	case !pod.Live():
		r.State = "orphaned"
	}
	for _, s := range l.People {
		if s.Link == "" {
			r.Away++
		} else {
			r.Players++
		}
	}
	return r
}

func describeSeats(l cluster.Listing) []adminapi.Sitter {
	found := []adminapi.Sitter{}
	for _, s := range l.People {
		found = append(found, adminapi.Sitter{
			ID: s.Player, Name: s.Name, Room: l.ID, Queue: l.Queue, Pod: l.Pod, Seat: s.Seat, Team: s.Team,
			Link: cmp.Or(s.Link, "none"), RTTMS: s.RTTMS, Loss: s.Loss, Missed: s.Missed,
		})
	}
	return found
}

// findRoom returns a room and its pod. The pod is zero if it is not in the fleet.
func (a *admin) findRoom(ctx context.Context, id string) (*cluster.Room, cluster.Pod, error) {
	room, err := a.Store.Rooms.Get(ctx, id)
	if room == nil || err != nil {
		return nil, cluster.Pod{}, cmp.Or(err, problem(http.StatusNotFound, "there is no room %.64q; if it ended over 10 minutes ago, look among the matches", id))
	}
	pods, err := a.pods(ctx)
	return room, pods[room.Pod], err
}

func (a *admin) getRoom(ctx context.Context, in *part.Named) (adminapi.RoomDetail, error) {
	room, pod, err := a.findRoom(ctx, in.ID)
	if err != nil {
		return adminapi.RoomDetail{}, err
	}
	listings, err := a.Store.Rooms.Listings(ctx, in.ID)
	if err != nil {
		return adminapi.RoomDetail{}, err
	}
	l, watchURL := listings[0], ""
	if l.State == cluster.Ended {
		l.People = nil
	} else if room.Queue.Spectators > 0 {
		watchURL, err = a.watchURL(ctx, room.Room)
	}
	return adminapi.RoomDetail{
		Room: describeRoom(l, pod), Region: a.Region, Build: room.Build, Rated: room.Queue.Rated, Options: room.Queue.Options, Restores: room.Restores,
		Seats: describeSeats(l), WatchURL: watchURL, Reason: room.Outcome.Reason, Result: room.Outcome.Result,
	}, err
}

// watchURL returns the spectators' page of one of this region's rooms, or "" if no lobby is known.
func (a *admin) watchURL(ctx context.Context, room string) (string, error) {
	lobby := a.playURL
	if lobby == "" && a.Region != "" {
		config, err := a.Store.Config.Get(ctx)
		if err != nil {
			return "", err
		}
		own, _ := config.Region(a.Region)
		lobby = own.URL
	}
	if lobby == "" {
		return "", nil
	}
	return strings.TrimSuffix(lobby, "/") + "/?watch=" + room, nil
}

func (a *admin) closeRoom(ctx context.Context, in *struct {
	part.Named
	Body *adminapi.Why
}) (adminapi.RoomDetail, error) {
	reason := "an operator closed the match"
	if in.Body != nil && in.Body.Reason != "" {
		reason += ": " + in.Body.Reason
	}
	for {
		room, pod, err := a.findRoom(ctx, in.ID)
		if err != nil || room.State == cluster.Ended {
			return a.roomAfter(ctx, in.ID, err)
		}
		// The room's pod tells the players at once, and gives an arena's players their results. A
		// pod that cannot be reached finds out at its next checkpoint.
		_ = podlink.CloseRoom.Ask(ctx, a.Network(), pod.Address, podlink.Command{Room: in.ID, Owner: room.Token, Reason: reason})
		// End does nothing if the room has just moved, and then the loop tries again.
		if err := a.Store.Rooms.End(ctx, room, cluster.Outcome{Reason: reason}); err != nil {
			return adminapi.RoomDetail{}, err
		}
	}
}

func (a *admin) roomAfter(ctx context.Context, id string, err error) (adminapi.RoomDetail, error) {
	if err != nil {
		return adminapi.RoomDetail{}, err
	}
	return a.getRoom(ctx, &part.Named{ID: id})
}

func (a *admin) moveRoom(ctx context.Context, in *struct {
	part.Named
	Body *adminapi.Move
}) (adminapi.RoomDetail, error) {
	to := cmp.Or(in.Body, &adminapi.Move{}).To
	room, pod, err := a.findRoom(ctx, in.ID)
	switch {
	case err != nil:
	case room.State != cluster.Running:
		err = problem(http.StatusConflict, "the room has ended, or has yet to start")
	case to != room.Pod:
		if err = a.checkTarget(ctx, to); err == nil {
			err = podProblem(room.Pod, podlink.MoveRoom.Ask(ctx, a.Network(), pod.Address, podlink.Command{Room: in.ID, Owner: room.Token, To: to}))
		}
	}
	return a.roomAfter(ctx, in.ID, err)
}

func (a *admin) checkTarget(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	pod, err := a.getPod(ctx, &part.Named{ID: id})
	if err == nil && pod.State != podReady {
		return problem(http.StatusConflict, "pod %s is %s, so it takes no rooms", id, pod.State)
	}
	return err
}

func podProblem(pod string, err error) error {
	if refusal, ok := errors.AsType[podlink.Refusal](err); ok {
		return problem(http.StatusConflict, "the room stays on pod %s: %s", pod, string(refusal))
	} else if err != nil {
		return problem(http.StatusBadGateway, "pod %s did not answer: %v", pod, err)
	}
	return nil
}
