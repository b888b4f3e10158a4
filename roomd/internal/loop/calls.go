package loop

import "sync"

// maxCalls is how many calls may be queued before a loop is [Loop.Congested].
const maxCalls = 4096

// calls holds what other goroutines have posted, until the loop next wakes.
type calls struct {
	mu     sync.Mutex
	queued []func()

	running []func() // the loop's own
}

func (c *calls) add(call func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queued = append(c.queued, call)
}

func (c *calls) run() {
	c.mu.Lock()
	c.queued, c.running = c.running[:0], c.queued
	c.mu.Unlock()
	for _, call := range c.running {
		call()
	}
	clear(c.running)
}

// Congested reports whether so many calls are queued that one which a client can repeat at
// will should be refused.
func (l *Loop) Congested() bool {
	l.calls.mu.Lock()
	defer l.calls.mu.Unlock()
	return len(l.calls.queued) >= maxCalls
}
