package store

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Every gateway needs to know every pod, so reading the fleet whole each time would cost
// the square of the cluster's size. What a pod registers with never changes, so a Store
// keeps it, and asks again only when the fleet's edition has changed.

// A roll is the pods of one edition, by id. It is never changed.
type roll struct {
	edition string
	pods    []enrolled
}

type enrolled struct {
	Pod
	started int64 // Redis's milliseconds
}

var fleetScript = script(`
	local time, edition, whole = now(), redis.call('GET', KEYS[10]) or '', ARGV[2] == '1'
	local function read(wanted, key) return wanted and redis.call('HGETALL', key) or {} end
	local changed = edition ~= ARGV[1]
	return {
		{'now', string.format('%d', time), 'edition', edition}, read(changed, KEYS[2]), read(changed, KEYS[6]),
		redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', whole and '+inf' or time, 'WITHSCORES'),
		read(whole, KEYS[4]), read(whole, KEYS[9]), read(whole, KEYS[7]),
	}`)

// Pods returns every pod, live or not, by id.
func (s *Store) Pods(ctx context.Context) ([]Pod, error) { return s.readFleet(ctx, true) }

// Roll is like Pods without their states and seats, at a cost to Redis that does not
// grow with the fleet.
func (s *Store) Roll(ctx context.Context) ([]Pod, error) { return s.readFleet(ctx, false) }

func (s *Store) readFleet(ctx context.Context, whole bool) ([]Pod, error) {
	known := s.roll.Load()
	if known == nil {
		known = &roll{}
	}
	reply, err := fleetScript.Run(ctx, s.redis, fleetKeys(""), known.edition, whole).Slice()
	if err != nil {
		return nil, err
	}
	head, instances, starts := pairs(reply[0]), pairs(reply[1]), pairs(reply[2])
	leases, used, states, drains := pairs(reply[3]), pairs(reply[4]), pairs(reply[5]), pairs(reply[6])
	if head["edition"] != known.edition {
		if known, err = s.enrol(ctx, known, head["edition"], instances, starts); err != nil {
			return nil, err
		}
		s.roll.Store(known)
	}
	now, pods := milliseconds(head["now"]).Milliseconds(), make([]Pod, len(known.pods))
	for i, e := range known.pods {
		p := e.Pod
		p.Age, p.Lapsed, p.Used = time.Duration(now-e.started)*time.Millisecond, -1, number(used[p.ID])
		if deadline, err := strconv.ParseFloat(leases[p.ID], 64); err == nil {
			p.Lapsed = time.Duration(now-int64(deadline)) * time.Millisecond
		}
		if states[p.ID] != "" {
			if p.PodState, err = decode[PodState](states[p.ID]); err != nil {
				return nil, err
			}
		}
		p.Draining = p.Draining || drains[p.ID] == p.Instance // it hears at its next heartbeat
		pods[i] = p
	}
	return pods, nil
}

// enrol returns the roll of another edition, and reads only the pods that are new in it.
func (s *Store) enrol(ctx context.Context, before *roll, edition string, instances, starts map[string]string) (*roll, error) {
	next := &roll{edition: edition}
	add := func(p Pod) {
		if instances[p.ID] == p.Instance { // or it has restarted since, and so changed the edition again
			next.pods = append(next.pods, enrolled{p, milliseconds(starts[p.ID]).Milliseconds()})
			delete(instances, p.ID)
		}
	}
	for _, e := range before.pods {
		add(e.Pod)
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(instances)), sweepBatch) {
		texts, err := s.redis.HMGet(ctx, fleetKeys("")[0], ids...).Result()
		if err != nil {
			return nil, err
		}
		for _, value := range texts {
			if text, there := value.(string); there {
				p, err := decode[Pod](text)
				if err != nil {
					return nil, err
				}
				add(p)
			}
		}
	}
	slices.SortFunc(next.pods, func(a, b enrolled) int { return strings.Compare(a.ID, b.ID) })
	return next, nil
}

// pairs reads part of a script's reply that is names and values in turn.
func pairs(part any) map[string]string {
	values, _ := part.([]any)
	fields := make(map[string]string, len(values)/2)
	for pair := range slices.Chunk(values, 2) {
		fields[pair[0].(string)] = pair[1].(string)
	}
	return fields
}
