package rooms

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

// This file reads the rooms that are in pods' ledgers.

// Entries reads some rooms in one round trip. It leaves out those of a later format.
func (s *Store) Entries(ctx context.Context, ids []string) ([]cluster.Entry, error) {
	replies, err := lua.Each(ctx, s.redis, lua.ReadHash, ids, func(id string) lua.Call { return lua.Call{Keys: keys.Room(id)} })
	entries := make([]cluster.Entry, 0, len(replies))
	for i, reply := range replies {
		fields, err := lua.Hash(reply)
		if err != nil {
			s.skipped.Add(err)
			continue
		}
		entry := cluster.Entry{ID: ids[i], Site: readEntry(ids[i], fields).Site}
		if fields != nil {
			entry.Room, err = decodeRoom(ids[i], fields)
		}
		if err != nil {
			s.skipped.Add(err)
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// OnPod returns the entries of the rooms in a pod's ledger, by id.
func (s *Store) OnPod(ctx context.Context, pod string) ([]cluster.Entry, error) {
	ids, err := s.fleet.Ledger(ctx, pod)
	if err != nil {
		return nil, err
	}
	return s.Entries(ctx, ids)
}

// maxRunningAge is how old an answer of [Store.RecentlyRunning] may be.
const maxRunningAge = 250 * time.Millisecond

// A runningRooms is the rooms that one pod was running when it was of some age.
type runningRooms struct {
	podAge time.Duration
	rooms  []*cluster.Room
}

// RecentlyRunning returns the rooms that some pods were running a moment ago. It reads each
// pod's at most four times a second, however often it is called. The caller must not change them.
func (s *Store) RecentlyRunning(ctx context.Context, pods []cluster.Pod) ([]*cluster.Room, error) {
	var before map[string]runningRooms
	if cached := s.running.Load(); cached != nil {
		before = *cached
	}
	var all []*cluster.Room
	after := make(map[string]runningRooms, len(pods))
	for _, pod := range pods {
		known, found := before[pod.Instance]
		if !found || (pod.Age-known.podAge).Abs() > maxRunningAge {
			entries, err := s.OnPod(ctx, pod.ID)
			if err != nil {
				return nil, err
			}
			known = runningRooms{podAge: pod.Age}
			for _, e := range entries {
				if e.Room != nil && e.Site.State == cluster.Running && e.Site.Pod == pod.ID {
					known.rooms = append(known.rooms, e.Room)
				}
			}
		}
		after[pod.Instance] = known
		all = append(all, known.rooms...)
	}
	s.running.Store(&after)
	return all, nil
}
