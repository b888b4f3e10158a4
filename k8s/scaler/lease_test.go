package scaler

import (
	"net/http"
	"testing"
	"time"
)

func TestALeaseThatIsNotRenewedPassesToAnother(t *testing.T) {
	k := newAPIServer(t).open()
	a, b := &election{leases: k.leases, name: "l", self: "a"}, &election{leases: k.leases, name: "l", self: "b"}
	for i, step := range []struct {
		who   *election
		after time.Duration // since its last step
		leads bool
	}{
		{a, 0, true},
		{b, time.Hour, false}, // it has only just seen the lease
		{a, time.Second, true},
		{b, time.Hour, false}, // which has been renewed since
		{b, leaseSeconds * time.Second / 2, false},
		{b, leaseSeconds * time.Second / 2, true},
		{a, time.Hour, false},
	} {
		step.who.since = step.who.since.Add(-step.after)
		if leads := must(step.who.acquire(t.Context())); leads != step.leads {
			t.Fatalf("step %d: %s leads: %v, want %v", i, step.who.self, leads, step.leads)
		}
	}
	ok(a.resign(t.Context()))
	if must(a.acquire(t.Context())) {
		t.Error("it gave up a lease that was another's")
	}
}

func TestACandidateThatWritesSecondLoses(t *testing.T) {
	api := newAPIServer(t)
	e := &election{leases: api.open().leases, name: "l", self: "a"}
	must(e.acquire(t.Context()))
	api.with(func() {
		api.refuse = func(request string) int {
			if request == http.MethodPut+" leases" {
				api.put("leases/l", api.objects["leases/l"])
			}
			return 0
		}
	})
	if must(e.acquire(t.Context())) {
		t.Error("the candidate leads, though another wrote the lease first")
	}
}
