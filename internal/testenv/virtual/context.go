package virtual

import (
	"context"
	"slices"
	"time"
)

// A virtualContext is a context that ends on the virtual clock, and wakes the tasks that
// wait on it in a repeatable order.
type virtualContext struct {
	context.Context // The parent, for its values.

	world    *World
	deadline time.Time
	timer    *event
	done     chan struct{}
	err      error

	canceller *virtualContext // The nearest ancestor that can end this context.
	children  []*virtualContext
	waiters   []*waiter
}

type contextKey struct{}

// cancellable returns the virtual context whose end is the end of ctx, or nil if there is
// none. A context from outside the world, such as a test's, counts as never ending.
func cancellable(ctx context.Context) *virtualContext {
	if c, ok := ctx.(*virtualContext); ok {
		return c
	}
	done := ctx.Done()
	c, ok := ctx.Value(contextKey{}).(*virtualContext)
	if done == nil || !ok {
		return nil
	}
	if done != c.Done() {
		panic("virtual: package context was used to cancel or time out a context; use the sched.Scheduler")
	}
	return c
}

func (w *World) newContext(parent context.Context) *virtualContext {
	c := &virtualContext{Context: parent, world: w, canceller: cancellable(parent), err: parent.Err()}
	if c.canceller != nil && c.err == nil {
		c.deadline = c.canceller.deadline
		c.canceller.children = append(c.canceller.children, c)
	}
	return c
}

func (c *virtualContext) Deadline() (time.Time, bool) { return c.deadline, !c.deadline.IsZero() }

func (c *virtualContext) Err() error { return c.err }

func (c *virtualContext) Done() <-chan struct{} {
	if c.done == nil {
		c.done = make(chan struct{})
		if c.err != nil {
			close(c.done)
		}
	}
	return c.done
}

func (c *virtualContext) Value(key any) any {
	if key == (contextKey{}) {
		return c
	}
	return c.Context.Value(key)
}

func (c *virtualContext) cancel() { c.end(context.Canceled) }

func (c *virtualContext) expire() { c.end(context.DeadlineExceeded) }

func (c *virtualContext) end(err error) {
	if c.err != nil {
		return
	}
	c.err = err
	if c.done != nil {
		close(c.done)
	}
	if c.timer != nil {
		c.world.cancel(c.timer)
	}
	if c.canceller != nil {
		c.canceller.children = without(c.canceller.children, c)
	}
	for _, wt := range c.waiters {
		wt.wake()
	}
	children := c.children
	c.children = nil
	for _, child := range children {
		child.end(err)
	}
}

// without removes an item from a list, if it is there.
func without[T comparable](list []T, item T) []T {
	i := slices.Index(list, item)
	if i < 0 {
		return list
	}
	return slices.Delete(list, i, i+1)
}
