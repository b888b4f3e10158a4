package cluster

import (
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A Config is the cluster's configuration.
type Config struct {
	queue.Config
	// Retired names the queues that were removed last. Matchmakers still finish
	// their matches and clear away their tickets.
	Retired []string `json:"retired,omitzero"`
	// Paused names the queues that take tickets and start no matches.
	Paused []string `json:"-"`
	// Closed says that the region starts no matches, and sends its players to the other regions.
	Closed bool `json:"-"`
}

// Queue returns the queue of a name, and whether there is one.
func (c Config) Queue(name string) (queue.Queue, bool) {
	if i := slices.IndexFunc(c.Queues, func(q queue.Queue) bool { return q.Name == name }); i >= 0 {
		return c.Queues[i], true
	}
	return queue.Queue{}, false
}

// Names returns the queues' names.
func (c Config) Names() (names []string) {
	for _, q := range c.Queues {
		names = append(names, q.Name)
	}
	return names
}
