package fleet

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// Every gateway needs to know every pod, so reading the fleet whole each time would cost
// the square of the cluster's size. What a pod registers with never changes, so a Store
// keeps it, and asks again only when the fleet's edition has changed.

// A cache is the pods of one edition, by id. It is never changed.
type cache struct {
	edition string
	pods    []cachedPod
}

type cachedPod struct {
	cluster.Pod
	started    time.Duration // on Redis's clock
	unreadable bool          // Only its id and its instance are known.
}

var readScript = lua.Script(`
	local _, instances, leases, used, _, starts, marks, _, states, edition, usedMemory = unpack(KEYS)
	local time, current, whole = now(), redis.call('GET', edition) or '', ARGV[2] == '1'
	local function read(wanted, key) return wanted and redis.call('HGETALL', key) or {} end
	local changed = current ~= ARGV[1]
	local deadlines = redis.call('ZRANGEBYSCORE', leases, '-inf', whole and '+inf' or time, 'WITHSCORES')
	return {
		{'now', string.format('%d', time), 'edition', current}, read(changed, instances), read(changed, starts), deadlines,
		read(whole, used), read(whole, states), read(#deadlines > 0, marks), read(whole, usedMemory),
	}`)

// A reading is the reply of readScript. Each map but the first is by pod.
type reading struct {
	head, instances, starts, leases, used, states, marks, usedMemory map[string]string
}

// Pods returns every pod, live or not, by id.
func (s *Store) Pods(ctx context.Context) ([]cluster.Pod, error) { return s.readFleet(ctx, true) }

// CachedPods is like Pods without their states and seats, at a cost to Redis that does not
// grow with the fleet.
func (s *Store) CachedPods(ctx context.Context) ([]cluster.Pod, error) {
	return s.readFleet(ctx, false)
}

func (s *Store) readFleet(ctx context.Context, whole bool) ([]cluster.Pod, error) {
	known := s.cache.Load()
	if known == nil {
		known = &cache{}
	}
	reply, err := readScript.Run(ctx, s.redis, keys.Fleet(""), known.edition, whole).Slice()
	if err != nil {
		return nil, err
	}
	var r reading
	for i, part := range []*map[string]string{&r.head, &r.instances, &r.starts, &r.leases, &r.used, &r.states, &r.marks, &r.usedMemory} {
		*part = lua.Pairs(reply[i])
	}
	if r.head["edition"] != known.edition {
		known, err = s.refresh(ctx, known, r)
		if err != nil {
			return nil, err
		}
		s.cache.Store(known)
	}
	pods := make([]cluster.Pod, 0, len(known.pods))
	for _, cached := range known.pods {
		p := s.withState(cached, r)
		// A pod whose record cannot be read is of no use, but its rooms need heirs once it is gone.
		if !cached.unreadable || !p.Live() {
			pods = append(pods, p)
		}
	}
	return pods, nil
}

// withState adds what changes about a pod to what it registered with.
func (s *Store) withState(cached cachedPod, r reading) cluster.Pod {
	p, now := cached.Pod, lua.Milliseconds(r.head["now"])
	p.Age = now - cached.started
	p.Used = lua.Number(r.used[p.ID])
	p.UsedMemory, _ = strconv.ParseInt(r.usedMemory[p.ID], 10, 64) // A missing field is 0.
	p.Lapsed = -1
	if deadline, err := strconv.ParseFloat(r.leases[p.ID], 64); err == nil {
		p.Lapsed = now - time.Duration(deadline)*time.Millisecond
	}
	if text := r.states[p.ID]; text != "" {
		state, readable := record.DecodeOrSkip[cluster.PodState](s.skipped, text)
		p.PodState = state
		p.Overloaded = p.Overloaded || !readable                         // Nobody can tell whether it takes rooms.
		p.Draining = p.Draining || r.marks[p.ID+drainMark] == p.Instance // It hears at its next heartbeat.
	}
	p.Resigned = !p.Live() && r.marks[p.ID+resignedMark] == p.Instance
	return p
}

// refresh returns the cache of another edition, and reads only the pods that are new in it.
func (s *Store) refresh(ctx context.Context, before *cache, r reading) (*cache, error) {
	next, unread := &cache{edition: r.head["edition"]}, maps.Clone(r.instances)
	add := func(p cachedPod) {
		// A pod with another instance has restarted since, and so changed the edition again.
		if unread[p.ID] == p.Instance {
			p.started = lua.Milliseconds(r.starts[p.ID])
			next.pods = append(next.pods, p)
			delete(unread, p.ID)
		}
	}
	for _, p := range before.pods {
		add(p)
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(unread)), lua.Batch) {
		values, err := s.redis.HMGet(ctx, keys.FleetPods, ids...).Result()
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			text, exists := value.(string)
			if !exists {
				continue
			}
			p, readable := record.DecodeOrSkip[cluster.Pod](s.skipped, text)
			if !readable {
				p = cluster.Pod{ID: ids[i], Instance: unread[ids[i]]}
			}
			add(cachedPod{Pod: p, unreadable: !readable})
		}
	}
	slices.SortFunc(next.pods, func(a, b cachedPod) int { return strings.Compare(a.ID, b.ID) })
	return next, nil
}
