package virtual

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"time"
)

// A coroutine runs one task after another. Reusing it saves growing a new stack for each.
type coroutine struct {
	process *Process
	task    func()

	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
}

// unwind is the panic that ends a waiting task when its world closes.
type unwind struct{}

// A taskPool runs tasks on coroutines, one at a time.
type taskPool struct {
	current   *coroutine // It is nil between tasks.
	all, idle []*coroutine
	closed    bool
}

func (pool *taskPool) start(p *Process, task func()) {
	if len(pool.idle) == 0 {
		pool.grow()
	}
	last := len(pool.idle) - 1
	c := pool.idle[last]
	pool.idle = pool.idle[:last]
	c.process, c.task = p, task
	pool.resume(c)
}

func (pool *taskPool) grow() {
	c := &coroutine{}
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			cause := recover()
			if cause != nil && !pool.closed {
				// The panic goes on in the test's goroutine, which has another stack.
				panic(fmt.Sprintf("%v panicked: %v\n%s", c.process, cause, debug.Stack()))
			}
		}()
		c.yield = yield
		for {
			c.task()
			c.task = nil
			pool.idle = append(pool.idle, c)
			if !yield(struct{}{}) {
				return
			}
		}
	})
	pool.all = append(pool.all, c)
	pool.idle = append(pool.idle, c)
}

// resume runs a coroutine until its task ends or waits.
func (pool *taskPool) resume(c *coroutine) {
	pool.current = c
	c.next()
	pool.current = nil
}

func (pool *taskPool) close() {
	pool.closed = true
	for _, c := range pool.all {
		c.stop()
	}
	pool.all, pool.idle = nil, nil
}

// A waiter is one wait by one task. If the test's own goroutine waits, it runs the world
// meanwhile, so that a test can call whatever a task can.
type waiter struct {
	world     *World
	coroutine *coroutine // It is nil for the test's goroutine.
	woken     bool
}

func (w *World) newWaiter() *waiter {
	if w.tasks.closed {
		panic(unwind{})
	}
	return &waiter{world: w, coroutine: w.tasks.current}
}

func (wt *waiter) process() *Process {
	if wt.coroutine == nil {
		return nil
	}
	return wt.coroutine.process
}

// wake ends the wait, once the running task has ended or waits itself.
func (wt *waiter) wake() {
	if !wt.woken {
		wt.world.after(0, wt.process(), wt.resume)
	}
}

// resume ends the wait now. Only an event of the waiter's process may call it.
func (wt *waiter) resume() {
	if wt.woken {
		return
	}
	wt.woken = true
	if wt.coroutine != nil {
		wt.world.tasks.resume(wt.coroutine)
	}
}

// wait returns when the waiter is woken, ctx ends or timeout has passed.
func (wt *waiter) wait(ctx context.Context, timeout time.Duration) {
	if ctx.Err() != nil {
		wt.woken = true
		return
	}
	w := wt.world
	timer := w.after(timeout, wt.process(), wt.resume)
	c := cancellable(ctx)
	if c != nil {
		c.waiters = append(c.waiters, wt)
	}
	if wt.coroutine == nil {
		for !wt.woken {
			w.step()
		}
	} else if !wt.coroutine.yield(struct{}{}) {
		panic(unwind{})
	}
	w.cancel(timer)
	if c != nil {
		c.waiters = without(c.waiters, wt)
	}
}
