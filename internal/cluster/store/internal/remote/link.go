// Package remote reaches a Redis that is far off, and that a service must be able to do without.
package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// The server is pinged each pingEvery. It is away once it has answered nothing for pingTimeout.
	pingEvery   = 500 * time.Millisecond
	pingTimeout = 2 * time.Second
)

// ErrAway fails every command while the server is known not to answer.
var ErrAway = errors.New("the records store cannot be reached")

// A Conn is the connections to the server between two outages.
type Conn struct {
	Client redis.UniversalClient
	// Batched sends the commands of concurrent callers together, and ignores their deadlines.
	Batched redis.UniversalClient
	// Close fails the commands that are under way.
	Close func()
}

// A Link connects to a server whenever it can. It is safe for concurrent use.
type Link struct {
	dial    func(context.Context) (*Conn, error)
	client  *redis.Client
	conn    atomic.Pointer[Conn] // It is nil while the server is away.
	replies atomic.Uint64
}

// NewLink returns a link that starts with conn, which is nil if the server is away.
func NewLink(conn *Conn, dial func(context.Context) (*Conn, error)) *Link {
	l := &Link{dial: dial}
	l.conn.Store(conn)
	l.client = redis.NewClient(&redis.Options{
		PoolSize:                 1,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	l.client.AddHook(forwarder{l})
	return l
}

// Client returns a client that outlasts outages. It has no connections of its own, because
// whether the server is a Cluster is not known until it first answers.
func (l *Link) Client() redis.UniversalClient { return l.client }

// Current returns the client of the present connections, for work on each node of a Cluster.
func (l *Link) Current() (redis.UniversalClient, error) {
	conn := l.conn.Load()
	if conn == nil {
		return nil, ErrAway
	}
	return conn.Client, nil
}

// Watch notices when the server goes away, and connects again, until ctx ends. It calls changed
// with the cause of each outage, and with nil at its end.
func (l *Link) Watch(ctx context.Context, s sched.Scheduler, changed func(error)) {
	var lastFailure string
	for {
		err := l.check(ctx, s)
		if ctx.Err() != nil {
			return
		}
		// A refusal says more than the silence before it, so it is news too.
		_, refused := errors.AsType[Refusal](err)
		switch {
		case err == nil && lastFailure != "":
			lastFailure = ""
			changed(nil)
		case err != nil && (lastFailure == "" || (refused && err.Error() != lastFailure)):
			lastFailure = err.Error()
			changed(err)
		}
		s.Sleep(ctx, pingEvery)
	}
}

// A Refusal is a failure to connect that only an operator can fix, such as a wrong password.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }

// Unwrap returns the cause.
func (r Refusal) Unwrap() error { return r.Err }

// check pings the server, or dials it if it is away.
func (l *Link) check(ctx context.Context, s sched.Scheduler) error {
	conn := l.conn.Load()
	if conn == nil {
		conn, err := l.dial(ctx)
		l.conn.Store(conn)
		return err
	}
	bounded, cancel := s.WithTimeout(ctx, pingTimeout)
	defer cancel()
	before := l.replies.Load()
	err := conn.Client.Ping(bounded).Err()
	isOnlyBusy := l.replies.Load() != before // The ping may have waited for a free connection.
	if err == nil || isOnlyBusy || ctx.Err() != nil {
		return nil
	}
	// After lost packets, TCP would leave the old connections stalled well beyond the outage.
	l.disconnect()
	return fmt.Errorf("it does not answer: %w", err)
}

func (l *Link) disconnect() {
	if conn := l.conn.Swap(nil); conn != nil {
		conn.Close()
	}
}

// Close ends the link. Watch must have returned.
func (l *Link) Close() {
	l.disconnect()
	_ = l.client.Close() // It has no connection to fail.
}
