package admin

import (
	"context"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	sampleEvery = 2 * time.Second
	maxSamples  = int(15 * time.Minute / sampleEvery)
)

// A history keeps recent samples, so that the console's graphs can show the time before it was
// opened. Prometheus is for longer periods.
type history struct {
	mu      sync.Mutex
	samples []adminapi.Sample
}

func (a *admin) recordHistory(ctx context.Context) {
	failures := process.FailureLog{Log: a.Log, What: "reading Redis"}
	for delay := time.Duration(0); sched.Sleep(ctx, delay); delay = sampleEvery {
		sample, err := a.sample(ctx)
		failures.Note(ctx, err)
		if err == nil {
			h := &a.history
			h.mu.Lock()
			h.samples = append(h.samples[max(0, len(h.samples)+1-maxSamples):], sample)
			h.mu.Unlock()
		}
	}
}

func (a *admin) sample(ctx context.Context) (adminapi.Sample, error) {
	s := adminapi.Sample{At: time.Now().UTC().Truncate(time.Millisecond), WaitMS: map[string]float64{}}
	pods, err := a.Store.Fleet.Pods(ctx)
	if err != nil {
		return s, err
	}
	for _, pod := range pods {
		if pod.Live() {
			p := describePod(pod)
			s.Rooms += p.Rooms
			s.Players += p.Players
			s.Relayed += p.Relayed
			s.TickMS, s.LatenessMS = max(s.TickMS, p.TickMS), max(s.LatenessMS, p.LatenessMS)
		}
	}
	s.RedisAOFDisabled = a.Store.AOFDisabled(ctx)
	queues, err := a.queues(ctx)
	for _, q := range queues {
		s.Waiting += q.Waiting
		s.WaitMS[q.Name] = q.WaitMS
	}
	return s, err
}

func (a *admin) getHistory(_ context.Context, in *struct {
	After time.Time `query:"after" doc:"Only the samples after this one."`
}) (adminapi.Page[adminapi.Sample], error) {
	a.history.mu.Lock()
	defer a.history.mu.Unlock()
	page := adminapi.Page[adminapi.Sample]{Items: []adminapi.Sample{}}
	for _, s := range a.history.samples {
		if s.At.After(in.After) {
			page.Items = append(page.Items, s)
		}
	}
	return page, nil
}
