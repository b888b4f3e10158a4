package store

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

// Memory is how full Redis is.
type Memory struct {
	// Share is how much of its maxmemory the fullest node uses, or 0 with no limit.
	Share float64
	// Evicts names a policy by which a full node deletes keys, or is empty.
	Evicts string
}

// Memory asks each primary of the cluster's own Redis and of the records store. One that does not
// answer counts as having no limit.
func (s *Store) Memory(ctx context.Context) Memory { return memoryOf(s.allInfo(ctx, "memory")) }

// OwnMemory is like [Store.Memory], but never waits for a records store that is apart.
func (s *Store) OwnMemory(ctx context.Context) Memory {
	return memoryOf(primariesInfo(ctx, s.redis, "memory"))
}

func memoryOf(primaries []map[string]string) (m Memory) {
	for _, info := range primaries {
		if limit := lua.Number(info["maxmemory"]); limit > 0 {
			m.Share = max(m.Share, float64(lua.Number(info["used_memory"]))/float64(limit))
			if policy := info["maxmemory_policy"]; policy != "noeviction" {
				m.Evicts = policy
			}
		}
	}
	return m
}

// IsFull reports whether Redis refused a write because it has reached its maxmemory. When a script
// made the write, Redis 6.2 puts that refusal inside another error.
func IsFull(err error) bool {
	return err != nil && strings.Contains(err.Error(), "OOM command not allowed")
}

// AOFDisabled reports whether any primary of the cluster's own Redis or of the records store says that
// it keeps no append-only file. A crash of such a node loses every write since its last snapshot.
func (s *Store) AOFDisabled(ctx context.Context) bool {
	return slices.ContainsFunc(s.allInfo(ctx, "persistence"), func(info map[string]string) bool { return info["aof_enabled"] == "0" })
}

func (s *Store) allInfo(ctx context.Context, section string) []map[string]string {
	all := primariesInfo(ctx, s.redis, section)
	if records, err := s.recordsRedis(); err == nil && s.RecordsApart() {
		all = append(all, primariesInfo(ctx, records, section)...)
	}
	return all
}

// primariesInfo returns a section of INFO from each primary. It is empty for one that does not answer.
func primariesInfo(ctx context.Context, client redis.UniversalClient, section string) (all []map[string]string) {
	var mu sync.Mutex
	ask := func(ctx context.Context, node redis.Cmdable) {
		info := map[string]string{}
		for line := range strings.Lines(node.Info(ctx, section).Val()) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
			info[name] = value
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, info)
	}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		_ = cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
			ask(ctx, node)
			return nil
		})
	} else {
		ask(ctx, client)
	}
	return all
}
