package store

import (
	"context"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
)

func TestCachedPodsFollowsTheFleetAndReadsEachPodOnce(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		expect := func(want ...cluster.Pod) {
			t.Helper()
			got := must(f.Fleet.CachedPods(ctx))
			for i, p := range want {
				if len(got) != len(want) || got[i].Instance != p.Instance || got[i].MaxSeats != p.MaxSeats || got[i].Live() != (p.Lapsed == 0) {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			}
		}
		a := f.pod("a", 1)
		expect(a)
		must(f.redis.HSet(ctx, keys.FleetPods, "a", "not to be read again").Result())
		b := f.pod("b", 2)
		expect(a, b)
		ok(f.Fleet.Resign(ctx, a))
		a.Lapsed = 1
		expect(a, b)
		a = f.pod("a", 3)
		expect(a, b)
		ok(f.Fleet.Resign(ctx, b))
		ok(f.Fleet.Forget(ctx, "b"))
		expect(a)
	})
}
