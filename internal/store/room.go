package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/token"
)

// outcomeLife is how long an ended room's record stays. While it does, nothing
// late can bring the room back.
const outcomeLife = 24 * time.Hour

// A room's key is a hash: state, epoch, token, pod, instance, match, build,
// bundle and outcome.
func roomKeys(id string) []string { return []string{prefix + "{room:" + id + "}"} }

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
	Owner
	State         RoomState
	Pod, Instance string
	Build, Bundle string
	Outcome       Outcome
}

func readRoom(fields map[string]string, err error) (*Room, error) {
	if err != nil || fields == nil {
		return nil, err
	}
	r := &Room{
		State: RoomState(fields["state"]), Pod: fields["pod"], Instance: fields["instance"],
		Build: fields["build"], Bundle: fields["bundle"],
	}
	r.Token = fields["token"]
	r.Epoch, _ = strconv.Atoi(fields["epoch"])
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
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'state', 'placed', 'token', ARGV[3],
			'pod', ARGV[4], 'instance', ARGV[5], 'match', ARGV[6], 'build', ARGV[7], 'bundle', ARGV[8])
		redis.call('HINCRBY', KEYS[1], 'epoch', 1)
	end
	return redis.call('HGETALL', KEYS[1])`)

// Place gives a match's room to a pod, if the room is new (from is zero) or
// its owner from has not started it. It returns the room as it then is, which
// may be another matchmaker's doing.
func (s *Store) Place(ctx context.Context, m Match, from Owner, p Pod) (*Room, error) {
	build, _ := p.Build(m.Queue.Game)
	return readRoom(hash(placeScript.Run(ctx, s.redis, roomKeys(m.Room),
		format, from.Token, token.NewID(), p.ID, p.Instance, encode(m), build.Build, build.Bundle)))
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
		redis.call('HSET', KEYS[1], 'state', 'ended', 'outcome', ARGV[3])
		redis.call('PEXPIRE', KEYS[1], ARGV[4])
	end
	return 1`)

// End records a room's outcome, unless it has one, and frees its players and
// its seats. If r's owner has lost the room, only the seats on r's pod are
// freed. They go last, because the ledger is what brings somebody back to
// finish a job that was cut short.
func (s *Store) End(ctx context.Context, r *Room, o Outcome) error {
	owned, err := endScript.Run(ctx, s.redis, roomKeys(r.Room), r.Epoch, r.Token, encode(o), outcomeLife.Milliseconds()).Bool()
	for _, seat := range r.Seats {
		if owned && seat.Ticket != nil {
			err = errors.Join(err, s.Unseat(ctx, seat.Ticket.Player.ID, r.Room))
		}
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
