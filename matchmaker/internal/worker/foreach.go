package worker

import (
	"sync"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// forEach works on every item, up to limit of them at once, and returns the first error.
func forEach[T any](s sched.Scheduler, limit int, items []T, work func(T) error) error {
	var once sync.Once
	var first error
	tasks := sched.NewGroup(s)
	for _, item := range items {
		tasks.GoWithin(limit, func() {
			if err := work(item); err != nil {
				once.Do(func() { first = err })
			}
		})
	}
	tasks.Wait()
	return first
}
