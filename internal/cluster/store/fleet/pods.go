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
	started int64 // Redis's milliseconds
}

var fleetScript = lua.Script(`
	local time, edition, whole = now(), redis.call('GET', KEYS[10]) or '', ARGV[2] == '1'
	local function read(wanted, key) return wanted and redis.call('HGETALL', key) or {} end
	local changed = edition ~= ARGV[1]
	return {
		{'now', string.format('%d', time), 'edition', edition}, read(changed, KEYS[2]), read(changed, KEYS[6]),
		redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', whole and '+inf' or time, 'WITHSCORES'),
		read(whole, KEYS[4]), read(whole, KEYS[9]), read(whole, KEYS[7]),
	}`)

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
	reply, err := fleetScript.Run(ctx, s.redis, keys.Fleet(""), known.edition, whole).Slice()
	if err != nil {
		return nil, err
	}
	head, instances, starts := lua.Pairs(reply[0]), lua.Pairs(reply[1]), lua.Pairs(reply[2])
	leases, used, states, drains := lua.Pairs(reply[3]), lua.Pairs(reply[4]), lua.Pairs(reply[5]), lua.Pairs(reply[6])
	if head["edition"] != known.edition {
		if known, err = s.refresh(ctx, known, head["edition"], instances, starts); err != nil {
			return nil, err
		}
		s.cache.Store(known)
	}
	now, pods := lua.Milliseconds(head["now"]).Milliseconds(), make([]cluster.Pod, len(known.pods))
	for i, e := range known.pods {
		p := e.Pod
		p.Age, p.Lapsed, p.Used = time.Duration(now-e.started)*time.Millisecond, -1, lua.Number(used[p.ID])
		if deadline, err := strconv.ParseFloat(leases[p.ID], 64); err == nil {
			p.Lapsed = time.Duration(now-int64(deadline)) * time.Millisecond
		}
		if states[p.ID] != "" {
			if p.PodState, err = record.Decode[cluster.PodState](states[p.ID]); err != nil {
				return nil, err
			}
		}
		p.Draining = p.Draining || drains[p.ID] == p.Instance // it hears at its next heartbeat
		pods[i] = p
	}
	return pods, nil
}

// refresh returns the cache of another edition, and reads only the pods that are new in it.
func (s *Store) refresh(ctx context.Context, before *cache, edition string, instances, starts map[string]string) (*cache, error) {
	next := &cache{edition: edition}
	add := func(p cluster.Pod) {
		if instances[p.ID] == p.Instance { // or it has restarted since, and so changed the edition again
			next.pods = append(next.pods, cachedPod{p, lua.Milliseconds(starts[p.ID]).Milliseconds()})
			delete(instances, p.ID)
		}
	}
	for _, e := range before.pods {
		add(e.Pod)
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(instances)), lua.Batch) {
		texts, err := s.redis.HMGet(ctx, keys.Fleet("")[0], ids...).Result()
		if err != nil {
			return nil, err
		}
		for _, value := range texts {
			if text, there := value.(string); there {
				p, err := record.Decode[cluster.Pod](text)
				if err != nil {
					return nil, err
				}
				add(p)
			}
		}
	}
	slices.SortFunc(next.pods, func(a, b cachedPod) int { return strings.Compare(a.ID, b.ID) })
	return next, nil
}
