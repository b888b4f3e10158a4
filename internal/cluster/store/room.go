package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// outcomeLife is how long an ended room's record stays. While it does, nothing
// late can bring the room back.
const outcomeLife = 10 * time.Minute

// A room's key is a hash: state, epoch, token, pod, instance, match, build,
// bundle and outcome, its size and kind (seats, people, shape, queue, game), and
// holder:N for each seat that a person has. backfill.go and owner.go add more. Its
// second key is its checkpoint.
func roomKeys(id string) []string {
	key := prefix + "{room:" + id + "}"
	return []string{key, key + ":checkpoint"}
}

func holderField(seat int) string { return "holder:" + strconv.Itoa(seat) }

// A RoomState is a stage in a room's life, which only moves forward.
type RoomState string

// The stages.
const (
	Placed  RoomState = "placed" // a pod has been chosen, and another still could be
	Running RoomState = "running"
	Ended   RoomState = "ended"
)

// An Owner is one pod's right to a room. Every lasting effect is checked
// against it. The epoch alone would not do, since a Redis failover can hand out
// the same one twice.
type Owner struct {
	Epoch int    `json:"epoch"`
	Token string `json:"token"`
}

// An Outcome is how a room ended: with a result, or for a reason.
type Outcome struct {
	Result *control.Result `json:"result,omitzero"`
	Reason string          `json:"reason,omitzero"`
}

// Message tells a client of the outcome.
func (o Outcome) Message(room string) control.Message {
	if o.Result != nil {
		return control.Message{Type: control.Ended, Room: room, Result: o.Result}
	}
	return control.Message{Type: control.Left, Room: room, Problem: control.Problem{Code: control.RoomClosed, Message: o.Reason}}
}

// A Room is a match's entry in the directory.
type Room struct {
	Match
	Site
	Instance      string
	Build, Bundle string
	Outcome       Outcome
	// Restores counts the times that it has been brought back, after each of which
	// its clients start afresh. Crashes counts those that it did not long outlast.
	Restores, Crashes int
	Heir              string // the pod that will restore it if a player comes, or empty
}

// Missed reports whether a room has ended without a player who was to join it in
// mid-match.
func (r *Room) Missed(player string) bool {
	played := slices.ContainsFunc(r.Seats, func(s MatchSeat) bool { return s.ID == player })
	if result := r.Outcome.Result; result != nil {
		played = played || slices.ContainsFunc(result.Standings, func(s control.Standing) bool { return s.Player == player })
	}
	return r.State == Ended && !played
}

// fields returns those that a room is made with, and their values.
func (r *Room) fields() []any {
	return []any{
		"token", r.Token, "pod", r.Pod, "instance", r.Instance, "match", encode(r.Match), "build", r.Build, "bundle", r.Bundle,
		"seats", r.Queue.Seats(), "people", r.Queue.MaxPlayers, "shape", r.Queue.Shape(), "queue", r.Queue.Name, "game", r.Queue.Game,
	}
}

func readRoom(fields map[string]string, err error) (*Room, error) {
	if err != nil || fields == nil {
		return nil, err
	}
	r := &Room{
		Site:     Site{Owner{number(fields["epoch"]), fields["token"]}, RoomState(fields["state"]), fields["pod"]},
		Instance: fields["instance"], Build: fields["build"], Bundle: fields["bundle"],
		Restores: number(fields["restores"]), Crashes: number(fields["crashes"]), Heir: fields["heir"],
	}
	if r.Match, err = decode[Match](fields["match"]); err == nil && r.State == Ended {
		r.Outcome, err = decode[Outcome](fields["outcome"])
	}
	return r, err
}

// Room returns a room, or nil if there is none.
func (s *Store) Room(ctx context.Context, id string) (*Room, error) {
	return readRoom(hash(readScript.Run(ctx, s.redis, roomKeys(id))))
}

var placeScript = script(`
	local room = redis.call('HMGET', KEYS[1], 'state', 'token')
	if (not room[1] and ARGV[2] == '') or (room[1] == 'placed' and room[2] == ARGV[2]) then
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'state', 'placed', unpack(ARGV, 3))
		redis.call('HINCRBY', KEYS[1], 'epoch', 1)
	end
	return redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token', 'pod')`)

// A Placement is a match's room on a pod.
type Placement struct {
	Match
	Pod  Pod
	From Owner // who has the room now, or zero if it is new
}

// A Site is where a room is.
type Site struct {
	Owner
	State RoomState // empty if there is no such room
	Pod   string
}

// Place gives rooms to pods, if they are new or their owners have not started
// them. It returns where each then is, which may be another matchmaker's doing.
func (s *Store) Place(ctx context.Context, placements ...Placement) ([]Site, error) {
	replies, err := each(ctx, s, placeScript, placements, func(p Placement) call {
		build, _ := p.Pod.Build(p.Queue.Game)
		r := Room{Match: p.Match, Site: Site{Owner: Owner{Token: token.NewID()}, Pod: p.Pod.ID}, Instance: p.Pod.Instance, Build: build.Build, Bundle: build.Bundle}
		args := append([]any{Format, p.From.Token}, r.fields()...)
		for _, seat := range p.Seats {
			args = append(args, holderField(seat.Seat), seat.ID)
		}
		return call{roomKeys(p.Room), args}
	})
	sites := make([]Site, len(replies))
	for i, reply := range replies {
		if fields, err := reply.StringSlice(); err == nil { // or they are nil
			sites[i] = Site{Owner{number(fields[1]), fields[2]}, RoomState(fields[0]), fields[3]}
		}
	}
	return sites, err
}

// ifOwned starts a script that only the owner in ARGV[1] and ARGV[2] may run.
const ifOwned = `
	local room = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token')
	if room[2] ~= ARGV[1] or room[3] ~= ARGV[2] then return 0 end`

var startScript = script(ifOwned + `
	if room[1] == 'ended' then return 0 end
	redis.call('HSET', KEYS[1], 'state', 'running')
	return 1`)

// Start marks a room as running, and reports whether o may run it.
func (s *Store) Start(ctx context.Context, id string, o Owner) (bool, error) {
	return startScript.Run(ctx, s.redis, roomKeys(id), o.Epoch, o.Token).Bool()
}

var endScript = script(ifOwned + `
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
func (s *Store) End(ctx context.Context, r *Room, o Outcome) error {
	reply := endScript.Run(ctx, s.redis, roomKeys(r.Room), r.Epoch, r.Token, encode(o), outcomeLife.Milliseconds())
	err := reply.Err()
	if fields, _ := reply.StringSlice(); len(fields) > 0 {
		if o, err = decode[Outcome](fields[0]); err == nil && o.Result != nil {
			err = s.Report(ctx, o.Result)
		}
		err = errors.Join(err, s.Unseat(ctx, r.Room, fields[1:]...))
	}
	if err != nil {
		return err
	}
	return s.Release(ctx, r.Pod, r.Room)
}

// Abandon deals with an entry in a pod's ledger that no process there will run.
// A room that the pod was running is ended for a reason. One that it never
// started is left for the matchmakers to place again.
func (s *Store) Abandon(ctx context.Context, pod, room, reason string) error {
	r, err := s.Room(ctx, room)
	switch {
	case err != nil:
		return err
	case r != nil && r.Pod == pod && r.State != Placed:
		return s.End(ctx, r, Outcome{Reason: reason})
	default:
		return s.Release(ctx, pod, room)
	}
}
