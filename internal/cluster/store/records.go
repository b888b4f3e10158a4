package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/remote"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// These suit round trips of 300 ms, in which one connection carries three requests a second.
const (
	recordsTimeout  = 3 * time.Second
	recordsPoolSize = 128
	// batchesAtOnce is how many connections may carry the work that has no deadline.
	batchesAtOnce = 16
	// warmConnections are opened in advance, since opening one takes up to three round trips.
	warmConnections = 8
)

// ErrRecordsAway fails every call to the records store, at once, while that is known not to answer.
var ErrRecordsAway = remote.ErrAway

// NewRegional returns the store of a region whose records are in another Redis. It takes that one
// to be up until [Store.WatchRecords] finds otherwise. [Store.WithRecords] makes the client too.
func NewRegional(own, records redis.UniversalClient, region string) *Store {
	conn := &remote.Conn{Client: records, Batched: records, Close: func() {}}
	dial := func(ctx context.Context) (*remote.Conn, error) {
		if err := records.Ping(ctx).Err(); err != nil {
			return nil, err
		}
		return conn, nil
	}
	return newStore(own, remote.NewLink(conn, dial), region)
}

// WithRecords returns the store to use in place of s, whose records are in the Redis at a URL. That
// may be the one that s has. It is no error if the server cannot be reached, since
// [Store.WatchRecords] keeps trying. A server that refuses the connection, or is unsupported, is an error.
func (s *Store) WithRecords(ctx context.Context, rawURL, region string, options ...Option) (*Store, error) {
	o, err := redisOptions(rawURL, options)
	if err != nil {
		return nil, err
	}
	o.DialTimeout, o.ReadTimeout = timeout, recordsTimeout
	o.PoolSize = cmp.Or(o.PoolSize, recordsPoolSize)
	o.PipelinePoolSize = -1 // Pipelines share the warm connections.
	// A retry would hide a restart. Work would then go on from its next step, though the server may
	// have lost the steps before.
	o.MaxRetries = -1
	// Each of these would add a round trip to opening a connection.
	o.DisableIdentity = true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	dial := func(ctx context.Context) (*remote.Conn, error) { return dialRecords(ctx, o) }
	conn, err := dial(ctx)
	if _, refused := errors.AsType[remote.Refusal](err); refused {
		return nil, err
	}
	if err == nil && isSameRedis(ctx, s.redis, conn.Client) {
		conn.Close()
		return s, nil
	}
	return newStore(s.redis, remote.NewLink(conn, dial), region), nil
}

func dialRecords(ctx context.Context, o *redis.UniversalOptions) (*remote.Conn, error) {
	client, err := openClient(ctx, o)
	if isMisconfigured(err) {
		return nil, remote.Refusal{Err: err}
	}
	if err != nil {
		return nil, err
	}
	batched, err := client.AutoPipelineWithOptions(&redis.AutoPipelineOptions{MaxConcurrentBatches: batchesAtOnce, Unordered: true})
	if err != nil {
		client.Close()
		return nil, err
	}
	var warming sync.WaitGroup
	for range warmConnections {
		warming.Go(func() { client.Ping(ctx) })
	}
	return &remote.Conn{Client: client, Batched: batched, Close: func() {
		client.Close()
		warming.Wait()
	}}, nil
}

// isMisconfigured reports a failure to connect that waiting would not fix.
func isMisconfigured(err error) bool {
	_, wrongSetting := errors.AsType[settingError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return wrongSetting || untrusted || notTLS || errors.Is(err, ErrUnsupported)
}

// isSameRedis writes a key through one client, and looks for it through the other. Their addresses
// would not tell, and neither would a stored id, since one Redis may have begun as the other's copy.
func isSameRedis(ctx context.Context, own, other redis.UniversalClient) bool {
	key := keys.Probe(token.NewID())
	defer own.Del(ctx, key)
	return own.Set(ctx, key, "", time.Minute).Err() == nil && other.Exists(ctx, key).Val() == 1
}

// RecordsApart reports whether the records store is another Redis than the cluster's own.
func (s *Store) RecordsApart() bool { return s.link != nil }

// RecordsUp reports false while a records store that is apart is known not to answer.
func (s *Store) RecordsUp() bool {
	_, err := s.recordsRedis()
	return err == nil
}

// recordsRedis returns the client that knows the records store's nodes, which s.Records.redis does not.
func (s *Store) recordsRedis() (redis.UniversalClient, error) {
	if s.link == nil {
		return s.redis, nil
	}
	return s.link.Current()
}

// PolicyInForce returns the policy that the region's gateways apply, which is always in its own Redis.
func (s *Store) PolicyInForce() *policy.Store {
	if s.Replica == nil {
		return s.Policy
	}
	return s.Replica.Policy
}

// BanInForce returns the ban that the region's gateways apply to a player, which may have ended, or nil.
func (s *Store) BanInForce(ctx context.Context, player string) (*cluster.Ban, error) {
	if s.Replica == nil {
		return s.Records.Bans.Get(ctx, player)
	}
	return s.Replica.Ban(ctx, player)
}

// WatchRecords keeps the connection to a records store that is apart, and logs its outages, until
// ctx ends. Otherwise it returns at once.
func (s *Store) WatchRecords(ctx context.Context, scheduler sched.Scheduler, log *slog.Logger) {
	if s.link == nil {
		return
	}
	s.link.Watch(ctx, scheduler, func(err error) {
		if err != nil {
			log.Warn("the records store is away; matches go on, and their results wait in this region", "error", err)
		} else {
			log.Info("the records store is back")
		}
	})
}

// RecordsCheckLife is how long a region's Redis remembers a call of [Store.CheckRecords].
const RecordsCheckLife = 30 * time.Second

// ErrRecordsDiffer reports that two services of one region keep their records in different places.
var ErrRecordsDiffer = errors.New("another service of this region uses another records store")

var identifyScript = lua.Script(`
	redis.call('SET', KEYS[1], ARGV[1], 'NX')
	return redis.call('GET', KEYS[1])`)

var swapScript = lua.Script(`
	local previous = redis.call('GET', KEYS[1]) or ARGV[1]
	redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
	return previous`)

// CheckRecords notes in the region's own Redis which records store this service uses. The error is
// [ErrRecordsDiffer] if the last service that did so uses another.
func (s *Store) CheckRecords(ctx context.Context) error {
	id, err := identifyScript.Run(ctx, s.Records.redis, []string{keys.RecordsID}, token.NewID()).Text()
	if err != nil {
		return fmt.Errorf("reading the id of the records store: %w", err)
	}
	previous, err := swapScript.Run(ctx, s.redis, []string{keys.RecordsInUse}, id, RecordsCheckLife.Milliseconds()).Text()
	if err == nil && previous != id {
		return ErrRecordsDiffer
	}
	return err
}
