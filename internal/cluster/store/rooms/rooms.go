// Package rooms is the directory of rooms: who owns each, its checkpoint, its seats and its
// outcome. Ending a room also reports its result, and frees its players and its seats on the pod.
package rooms

import (
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/fleet"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/store/players"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// A Store keeps the rooms. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	fleet   *fleet.Store
	players *players.Store
	results *results.Store
}

// New returns the store on a connection.
func New(client redis.UniversalClient, fleet *fleet.Store, players *players.Store, results *results.Store) *Store {
	return &Store{redis: client, fleet: fleet, players: players, results: results}
}

func holderField(seat int) string { return "holder:" + strconv.Itoa(seat) }

// initialFields returns the fields that a room is made with, and their values.
func initialFields(r *cluster.Room) []any {
	return []any{
		"token", r.Token, "pod", r.Pod, "instance", r.Instance, "match", record.Encode(r.Match), "build", r.Build, "bundle", r.Bundle,
		"seats", r.Queue.Seats(), "people", r.Queue.MaxPlayers, "shape", r.Queue.Shape(), "queue", r.Queue.Name, "game", r.Queue.Game,
	}
}

func readRoom(fields map[string]string, err error) (*cluster.Room, error) {
	if err != nil || fields == nil {
		return nil, err
	}
	r := &cluster.Room{
		Site:     cluster.Site{Owner: cluster.Owner{Epoch: lua.Number(fields["epoch"]), Token: fields["token"]}, State: cluster.RoomState(fields["state"]), Pod: fields["pod"]},
		Instance: fields["instance"], Build: fields["build"], Bundle: fields["bundle"],
		Restores: lua.Number(fields["restores"]), Crashes: lua.Number(fields["crashes"]), Heir: fields["heir"],
	}
	if r.Match, err = record.Decode[cluster.Match](fields["match"]); err == nil && r.State == cluster.Ended {
		r.Outcome, err = record.Decode[cluster.Outcome](fields["outcome"])
	}
	return r, err
}

// Get returns a room, or nil if there is none.
func (s *Store) Get(ctx context.Context, id string) (*cluster.Room, error) {
	return readRoom(lua.Hash(lua.ReadHash.Run(ctx, s.redis, keys.Room(id))))
}

// Listings returns a listing of each of some rooms.
func (s *Store) Listings(ctx context.Context, ids ...string) ([]cluster.Listing, error) {
	pipe, replies := s.redis.Pipeline(), make([]*redis.SliceCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipe.HMGet(ctx, keys.Room(id)[0], "queue", "game", "state", "pod", "glance")
	}
	_, err := pipe.Exec(ctx)
	listings := make([]cluster.Listing, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		field := func(n int) string { text, _ := replies[i].Val()[n].(string); return text }
		listings[i] = cluster.Listing{ID: ids[i], Queue: field(0), Game: field(1), State: cluster.RoomState(field(2)), Pod: field(3)}
		if field(4) != "" {
			listings[i].RoomSummary, err = record.Decode[cluster.RoomSummary](field(4))
		}
	}
	return listings, err
}

var placeScript = lua.Script(`
	local room = redis.call('HMGET', KEYS[1], 'state', 'token')
	if (not room[1] and ARGV[2] == '') or (room[1] == 'placed' and room[2] == ARGV[2]) then
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'state', 'placed', unpack(ARGV, 3))
		redis.call('HINCRBY', KEYS[1], 'epoch', 1)
	end
	return redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token', 'pod')`)

// Place gives rooms to pods, if they are new or their owners have not started
// them. It returns where each then is, which may be another matchmaker's doing.
func (s *Store) Place(ctx context.Context, placements ...cluster.Placement) ([]cluster.Site, error) {
	replies, err := lua.Each(ctx, s.redis, placeScript, placements, func(p cluster.Placement) lua.Call {
		build, _ := p.Pod.Build(p.Queue.Game)
		r := cluster.Room{Match: p.Match, Site: cluster.Site{Owner: cluster.Owner{Token: token.NewID()}, Pod: p.Pod.ID}, Instance: p.Pod.Instance, Build: build.Build, Bundle: build.Bundle}
		args := append([]any{record.Format, p.From.Token}, initialFields(&r)...)
		for _, seat := range p.Seats {
			args = append(args, holderField(seat.Seat), seat.ID)
		}
		return lua.Call{Keys: keys.Room(p.Room), Args: args}
	})
	sites := make([]cluster.Site, len(replies))
	for i, reply := range replies {
		if fields, err := reply.StringSlice(); err == nil { // or they are nil
			sites[i] = cluster.Site{Owner: cluster.Owner{Epoch: lua.Number(fields[1]), Token: fields[2]}, State: cluster.RoomState(fields[0]), Pod: fields[3]}
		}
	}
	return sites, err
}

// ifOwned starts a script that only the owner in ARGV[1] and ARGV[2] may run.
const ifOwned = `
	local room = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token')
	if room[2] ~= ARGV[1] or room[3] ~= ARGV[2] then return 0 end`

var startScript = lua.Script(ifOwned + `
	if room[1] == 'ended' then return 0 end
	redis.call('HSET', KEYS[1], 'state', 'running')
	return 1`)

// Start marks a room as running, and reports whether o may run it.
func (s *Store) Start(ctx context.Context, id string, o cluster.Owner) (bool, error) {
	return startScript.Run(ctx, s.redis, keys.Room(id), o.Epoch, o.Token).Bool()
}

var endScript = lua.Script(ifOwned + `
	if room[1] ~= 'ended' then
		redis.call('DEL', KEYS[2])
		redis.call('HSET', KEYS[1], 'state', 'ended', 'outcome', ARGV[3])
		redis.call('PEXPIRE', KEYS[1], ARGV[4])
	end
	local reply = {redis.call('HGET', KEYS[1], 'outcome')}
	for seat = 0, redis.call('HGET', KEYS[1], 'seats') - 1 do
		local player = redis.call('HGET', KEYS[1], 'holder:' .. seat)
		if player then table.insert(reply, player) end
	end
	return reply`)

// End records a room's outcome, unless it has one, passes on its result, and
// frees its players and its seats. If r's owner has lost the room, only the
// seats on r's pod are freed. They go last, because the ledger is what brings
// somebody back to finish a job that was cut short.
func (s *Store) End(ctx context.Context, r *cluster.Room, o cluster.Outcome) error {
	reply := endScript.Run(ctx, s.redis, keys.Room(r.Room), r.Epoch, r.Token, record.Encode(o), cluster.OutcomeLife.Milliseconds())
	err := reply.Err()
	if fields, _ := reply.StringSlice(); len(fields) > 0 {
		if o, err = record.Decode[cluster.Outcome](fields[0]); err == nil && o.Result != nil {
			err = s.results.Report(ctx, o.Result)
		}
		err = errors.Join(err, s.players.Unseat(ctx, r.Room, fields[1:]...))
	}
	if err != nil {
		return err
	}
	return s.fleet.Release(ctx, r.Pod, r.Room)
}

// Abandon deals with an entry in a pod's ledger that no process there will run.
// A room that the pod was running is ended for a reason. One that it never
// started is left for the matchmakers to place again.
func (s *Store) Abandon(ctx context.Context, pod, room, reason string) error {
	r, err := s.Get(ctx, room)
	switch {
	case err != nil:
		return err
	case r != nil && r.Pod == pod && r.State != cluster.Placed:
		return s.End(ctx, r, cluster.Outcome{Reason: reason})
	default:
		return s.fleet.Release(ctx, pod, room)
	}
}
