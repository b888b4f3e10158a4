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

// A Shelf is where replays go. It is safe for concurrent use.
type Shelf interface {
	// Put makes one try at storing a file whole, in place of any of that name.
	Put(ctx context.Context, name string, data []byte) error
}

// A refusal is an error that another try would only repeat.
type refusal struct{ error }

const (
	workers    = 4
	maxWaiting = 1024 // files
	maxHeld    = 64 << 20
	tryFor     = 30 * time.Second
	// Six tries span half a minute, if each fails at once.
	tries     = 6
	firstRest = time.Second
)

// An Item is a file on its way to a shelf.
type Item struct {
	Name   string
	Size   int           // about what it holds in memory
	Encode func() []byte // called once, by the queue
	Done   func(error)   // called once, with nil if the shelf has it
}

// A Queue takes files to a shelf in the background, and tries again when that fails.
type Queue struct {
	shelf   Shelf
	waiting chan Item
	held    atomic.Int64 // the size of the items that are not done
	running sync.WaitGroup
	giveUp  context.CancelCauseFunc
}

// NewQueue starts a queue, which must be closed.
func NewQueue(s Shelf) *Queue {
	ctx, giveUp := context.WithCancelCause(context.Background())
	q := &Queue{shelf: s, waiting: make(chan Item, maxWaiting), giveUp: giveUp}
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
	if q.held.Add(int64(item.Size)) <= maxHeld {
		select {
		case q.waiting <- item:
			return
		default:
		}
	}
	q.finish(item, errBacklog)
}

func (q *Queue) finish(item Item, err error) {
	q.held.Add(-int64(item.Size))
	item.Done(err)
}

func (q *Queue) put(ctx context.Context, item Item) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	data := item.Encode()
	for try := 1; ; try++ {
		brief, cancel := context.WithTimeoutCause(ctx, tryFor, fmt.Errorf("no answer in %v", tryFor))
		err := q.shelf.Put(brief, item.Name, data)
		if cancel(); err == nil || try == tries || errors.As(err, &refusal{}) {
			return err
		}
		select {
		case <-time.After(firstRest << (try - 1)):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// Close waits until every item is done, and fails those that are not within a time.
// Nothing may be added from then on.
func (q *Queue) Close(within time.Duration) {
	close(q.waiting)
	idle := make(chan struct{})
	go func() { q.running.Wait(); close(idle) }()
	// A write to a disk that has hung cannot be called off, so even the second wait is bounded.
	for _, wait := range []time.Duration{within, time.Second} {
		select {
		case <-idle:
		case <-time.After(wait):
		}
		q.giveUp(fmt.Errorf("the pod is stopping, and has waited %v for it", within))
	}
}
