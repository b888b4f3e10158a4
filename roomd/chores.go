package roomd

import (
	"sync"
	"time"
)

// lastWords is how long a stopping pod waits for Redis and its gateways.
const lastWords = 2 * time.Second

// chores is the work off the loops that a stopping pod waits for. There is at
// most one for each room, seat and gateway.
type chores struct {
	closing chan struct{} // closed once the loops have said all they will

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// do runs a chore on its own goroutine, and reports false if it is too late.
func (c *chores) do(chore func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.running.Go(chore)
	}
	return !c.closed
}

// finish waits for the chores, and calls abort if they take too long.
func (c *chores) finish(abort func()) {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	close(c.closing)
	defer time.AfterFunc(lastWords, abort).Stop()
	c.running.Wait()
}
