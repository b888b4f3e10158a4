package testenv

import (
	"context"
	"testing"
)

// A Cluster takes two seconds to form, so sets of servers that a test has done
// with wait here for the next. They end with the test binary.
var redisKinds = []struct {
	name  string
	start func(*redisSet, testing.TB)
	idle  chan *redisSet
}{
	{"real", (*redisSet).startSingle, make(chan *redisSet, maxIdle)},
	{"sentinel", (*redisSet).startSentinels, make(chan *redisSet, maxIdle)},
	{"cluster", (*redisSet).startCluster, make(chan *redisSet, maxIdle)},
}

const maxIdle = 4

// OnEachRealRedis runs a test on a single Redis server, on Sentinel and on
// Cluster. Each run has its servers to itself, with no keys and no scripts.
func OnEachRealRedis(t *testing.T, test func(t *testing.T, url string)) {
	for _, kind := range redisKinds {
		t.Run(kind.name, func(t *testing.T) {
			set := &redisSet{}
			t.Cleanup(func() { set.release(t, kind.idle) })
			select {
			case set = <-kind.idle:
				set.flush(t)
			default:
				kind.start(set, t)
			}
			test(t, set.url)
		})
	}
}

func (s *redisSet) flush(tb testing.TB) {
	for _, master := range s.masters {
		check(tb, master.FlushAll(context.Background()).Err())
		check(tb, master.ScriptFlush(context.Background()).Err())
	}
}

// release keeps the set for another test, unless it may be in a bad state.
func (s *redisSet) release(tb testing.TB, idle chan<- *redisSet) {
	if s.url != "" && !tb.Failed() {
		select {
		case idle <- s:
			return
		default:
		}
	}
	s.stop()
}
