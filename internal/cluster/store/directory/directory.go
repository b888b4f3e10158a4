// Package directory keeps what the regions tell each other: each one's status, and the meetings
// to which tickets are moved. It is in the records store.
package directory

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// statusLife is how long the last status of a region that has stopped is kept, for operators to see.
const statusLife = 24 * time.Hour

// ErrNameTaken reports that another running cluster has published a status under a region's name.
var ErrNameTaken = errors.New("another running cluster has this region's name")

// A Store keeps the directory. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

// script makes a script that has names for [keys.Directory].
func script(body string) *redis.Script {
	return lua.Script(`
		local statuses, clusters, published, meetings, deadlines = unpack(KEYS)
	` + body)
}

// A Listing is the whole directory.
type Listing struct {
	Regions  []cluster.RegionStatus // by name, with those that have stopped
	Meetings map[Attendee]Invitation
}

// An Invitation says in which region a ticket is to be matched.
type Invitation struct {
	Region string
	Ticket cluster.TicketID // as it was when the meeting was planned
}

// An Attendee is the owner of a ticket in a queue.
type Attendee struct{ Queue, Owner string }

func (a Attendee) field() string { return a.Queue + " " + a.Owner }

var readScript = script(`
	local time, ages, live = now(), {}, {}
	local rows = redis.call('ZRANGE', published, 0, -1, 'WITHSCORES')
	for i = 1, #rows, 2 do
		table.insert(ages, rows[i])
		table.insert(ages, string.format('%d', time - rows[i + 1]))
	end
	for _, attendee in ipairs(redis.call('ZRANGEBYSCORE', deadlines, time + 1, '+inf', 'LIMIT', 0, ARGV[1])) do
		table.insert(live, attendee)
		table.insert(live, redis.call('HGET', meetings, attendee) or '')
	end
	return {redis.call('HGETALL', statuses), ages, live}`)

// Read returns the directory.
func (s *Store) Read(ctx context.Context) (Listing, error) {
	reply, err := readScript.Run(ctx, s.redis, keys.Directory(), lua.Page).Slice()
	if err != nil {
		return Listing{}, err
	}
	statuses, ages, meetings := lua.Pairs(reply[0]), lua.Pairs(reply[1]), lua.Pairs(reply[2])
	listing := Listing{Meetings: map[Attendee]Invitation{}}
	for name, text := range statuses {
		if status, readable := record.DecodeOrSkip[cluster.RegionStatus](s.skipped, text); readable {
			status.Age = lua.Milliseconds(ages[name])
			listing.Regions = append(listing.Regions, status)
		}
	}
	slices.SortFunc(listing.Regions, func(a, b cluster.RegionStatus) int { return strings.Compare(a.Name, b.Name) })
	for field, value := range meetings {
		queue, owner, _ := strings.Cut(field, " ")
		region, ticket, _ := strings.Cut(value, " ")
		listing.Meetings[Attendee{queue, owner}] = Invitation{region, cluster.TicketID(ticket)}
	}
	return listing, nil
}

var publishScript = script(`
	local name, cluster, status, lease, life, limit = unpack(ARGV)
	local time = now()
	local last = tonumber(redis.call('ZSCORE', published, name)) or 0
	if last + lease > time and redis.call('HGET', clusters, name) ~= cluster then return 0 end
	redis.call('HSET', statuses, name, status)
	redis.call('HSET', clusters, name, cluster)
	redis.call('ZADD', published, time, name)

	for _, stopped in ipairs(redis.call('ZRANGEBYSCORE', published, '-inf', time - life)) do
		redis.call('HDEL', statuses, stopped)
		redis.call('HDEL', clusters, stopped)
		redis.call('ZREM', published, stopped)
	end
	local over = redis.call('ZRANGEBYSCORE', deadlines, '-inf', time, 'LIMIT', 0, limit)
	if #over > 0 then
		redis.call('HDEL', meetings, unpack(over))
		redis.call('ZREM', deadlines, unpack(over))
	end
	return 1`)

// Publish replaces a region's status, and clears away what has expired. The error is
// [ErrNameTaken] while another cluster's lease on the name holds.
func (s *Store) Publish(ctx context.Context, status cluster.RegionStatus) error {
	published, err := publishScript.Run(ctx, s.redis, keys.Directory(), status.Name, status.Cluster, record.Encode(status),
		cluster.RegionLease.Milliseconds(), statusLife.Milliseconds(), lua.Page).Bool()
	if err == nil && !published {
		return ErrNameTaken
	}
	return err
}

var arrangeScript = script(`
	local lease, time = ARGV[1], now()
	for i = 2, #ARGV, 2 do
		if (tonumber(redis.call('ZSCORE', deadlines, ARGV[i])) or 0) > time then return 0 end
	end
	for i = 2, #ARGV, 2 do
		redis.call('HSET', meetings, ARGV[i], ARGV[i + 1])
		redis.call('ZADD', deadlines, time + lease, ARGV[i])
	end
	return 1`)

// Arrange stores each of some meetings, unless one of its tickets is in a meeting already. So
// when several regions plan from what each has seen, the first plan for a ticket is the only one.
func (s *Store) Arrange(ctx context.Context, meetings ...cluster.Meeting) (stored []bool, err error) {
	return lua.Bools(lua.Each(ctx, s.redis, arrangeScript, meetings, func(m cluster.Meeting) lua.Call {
		args := []any{cluster.MeetingLease.Milliseconds()}
		for _, ticket := range m.Tickets {
			args = append(args, Attendee{m.Queue, ticket.Owner}.field(), m.Region+" "+string(ticket.ID))
		}
		return lua.Call{Keys: keys.Directory(), Args: args}
	}))
}
