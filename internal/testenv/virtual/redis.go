package virtual

import (
	"context"
	"hash/crc32"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
)

// A client behaves as store.Open sets go-redis up to.
const (
	redisTimeout    = 2 * time.Second
	redisRetries    = 3
	redisMinBackoff = 10 * time.Millisecond
)

// A Redis is a Redis server on the virtual clock. Its process can be frozen, and the paths
// to it impaired, like any other's.
type Redis struct {
	*Process
	// OnWrite, if set, is called after each command or script that changed something, with
	// the process that sent it. It must not wait, but may read through [Redis.Direct].
	OnWrite func(from *Process, writes []memredis.Write)

	server *memredis.Server
	down   bool
	starts int
}

// NewRedis returns an empty server that is up.
func (w *World) NewRedis() *Redis {
	r := &Redis{Process: w.NewProcess("redis"), server: memredis.New(w.Now)}
	w.closers = append(w.closers, r.server.Close)
	return r
}

// Stop has the server refuse connections, and drop the requests that are on their way.
func (r *Redis) Stop() { r.down = true }

// Down reports whether the server is stopped.
func (r *Redis) Down() bool { return r.down }

// Start starts the server again with all of its data, and none of its scripts.
func (r *Redis) Start() {
	r.down = false
	r.starts++
	r.server.FlushScripts()
}

// StartFrom starts the server again from a snapshot taken at some time, and returns the
// writes that are lost by that. From the zero time it starts empty.
func (r *Redis) StartFrom(snapshot time.Time) (lost []memredis.Write) {
	r.Start()
	return r.server.RollBack(snapshot)
}

// Direct returns a client that meets no delay and no fault, for a test to look through.
func (r *Redis) Direct() redis.UniversalClient {
	return r.newClient(func(_ context.Context, commands [][]string) ([]any, error) {
		return r.execute(nil, commands), nil
	})
}

// Client returns a client for a process. Each command or pipeline makes the calling task
// wait for a round trip, and is sent again after a failure, so it may run more than once.
func (r *Redis) Client(p *Process) redis.UniversalClient {
	return r.newClient(func(ctx context.Context, commands [][]string) ([]any, error) {
		for retries := 0; ; retries++ {
			replies, err := r.roundTrip(ctx, p, commands)
			if err == nil || retries == redisRetries {
				return replies, err
			}
			if !p.Sleep(ctx, redisMinBackoff+r.world.Between(0, redisMinBackoff<<(retries+1))) {
				return nil, ctx.Err()
			}
		}
	})
}

// RecordsClient is like [Redis.Client], but behaves as a connection to a records store that is apart.
// It sends nothing again, and a restart fails every request that is under way.
func (r *Redis) RecordsClient(p *Process) redis.UniversalClient {
	return r.newClient(func(ctx context.Context, commands [][]string) ([]any, error) {
		starts := r.starts
		replies, err := r.roundTrip(ctx, p, commands)
		if r.starts != starts {
			return nil, errReset
		}
		return replies, err
	})
}

func (r *Redis) newClient(send memredis.Transport) redis.UniversalClient {
	client := memredis.NewClient(send)
	r.world.closers = append(r.world.closers, func() { _ = client.Close() }) // It has no connection to fail.
	return client
}

func (r *Redis) roundTrip(ctx context.Context, from *Process, commands [][]string) ([]any, error) {
	starts := r.starts
	replies, err := Ask(ctx, from, r.Process, redisTimeout, func(context.Context) []any {
		if r.down || r.starts != starts {
			return nil
		}
		return r.execute(from, commands)
	})
	if err == nil && replies == nil {
		return nil, errRefused
	}
	return replies, err
}

func (r *Redis) execute(from *Process, commands [][]string) []any {
	replies := make([]any, len(commands))
	for i, command := range commands {
		var writes []memredis.Write
		replies[i], writes = r.server.Do(command)
		for _, write := range writes {
			r.world.mix(uint64(crc32.ChecksumIEEE([]byte(write.Args[1]))) + uint64(len(write.Args[len(write.Args)-1]))<<32)
		}
		if len(writes) > 0 && r.OnWrite != nil {
			r.OnWrite(from, writes)
		}
	}
	return replies
}
