package store

import (
	"context"
	"testing"
)

func TestTheRollFollowsTheFleetAndReadsEachPodOnce(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		expect := func(want ...Pod) {
			t.Helper()
			got := must(f.Roll(ctx))
			for i, p := range want {
				if len(got) != len(want) || got[i].Instance != p.Instance || got[i].MaxSeats != p.MaxSeats || got[i].Live() != (p.Lapsed == 0) {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			}
		}
		a := f.pod("a", 1)
		expect(a)
		must(f.redis.HSet(ctx, fleetKeys("")[0], "a", "not to be read again").Result())
		b := f.pod("b", 2)
		expect(a, b)
		ok(f.Resign(ctx, a))
		a.Lapsed = 1
		expect(a, b)
		a = f.pod("a", 3)
		expect(a, b)
		ok(f.Resign(ctx, b))
		ok(f.Forget(ctx, "b"))
		expect(a)
	})
}
