// Package blobstore keeps finished replays, in a folder or an S3-compatible bucket.
package blobstore

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// A Store is where replays go. It is safe for concurrent use.
type Store interface {
	// Put makes one attempt to store a whole file, replacing any file of that name.
	Put(ctx context.Context, name string, data []byte) error
}

// A permanentError is an error that another attempt would only repeat.
type permanentError struct{ error }

const (
	workers        = 4
	maxWaiting     = 1024 // files
	maxQueuedBytes = 64 << 20
	attemptTimeout = 30 * time.Second
	// Six attempts span half a minute, if each fails at once.
	maxAttempts  = 6
	firstBackoff = time.Second
)

// An Item is a file on its way to a store.
type Item struct {
	Name   string
	Size   int           // roughly the bytes of memory that it holds
	Encode func() []byte // The queue calls it once.
	Done   func(error)   // It is called once, with nil if the file was stored.
}

// A Queue takes files to a store in the background, and tries again when that fails.
type Queue struct {
	store       Store
	waiting     chan Item
	queuedBytes atomic.Int64 // the size of the items that are not done
	running     sync.WaitGroup
	cancel      context.CancelCauseFunc
}

// NewQueue starts a queue, which must be closed.
func NewQueue(s Store) *Queue {
	ctx, cancel := context.WithCancelCause(context.Background())
	q := &Queue{store: s, waiting: make(chan Item, maxWaiting), cancel: cancel}
	for range workers {
		q.running.Go(func() {
			for item := range q.waiting {
				q.finish(item, q.put(ctx, item))
			}
		})
	}
	return q
}

var errBacklog = errors.New("too many others are waiting to be stored")

// Add never waits. If the queue is full, the item is done at once.
func (q *Queue) Add(item Item) {
	if q.queuedBytes.Add(int64(item.Size)) <= maxQueuedBytes {
		select {
		case q.waiting <- item:
			return
		default:
		}
	}
	q.finish(item, errBacklog)
}

func (q *Queue) finish(item Item, err error) {
	q.queuedBytes.Add(-int64(item.Size))
	item.Done(err)
}

func (q *Queue) put(ctx context.Context, item Item) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	data := item.Encode()
	for attempt := 1; ; attempt++ {
		attemptCtx, cancel := context.WithTimeoutCause(ctx, attemptTimeout, fmt.Errorf("no answer in %v", attemptTimeout))
		err := q.store.Put(attemptCtx, item.Name, data)
		cancel()
		if err == nil || attempt == maxAttempts || errors.As(err, &permanentError{}) {
			return err
		}
		select {
		case <-time.After(firstBackoff << (attempt - 1)):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// Close waits until every item is done, and fails those that are not done within a time limit.
// Nothing may be added from then on.
func (q *Queue) Close(within time.Duration) {
	close(q.waiting)
	idle := make(chan struct{})
	go func() {
		q.running.Wait()
		close(idle)
	}()
	// A write to a disk that has hung cannot be cancelled, so the wait after cancelling is
	// bounded too.
	for _, wait := range []time.Duration{within, time.Second} {
		select {
		case <-idle:
		case <-time.After(wait):
		}
		q.cancel(fmt.Errorf("the pod is stopping, and has waited %v for it", within))
	}
}
