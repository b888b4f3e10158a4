package gatewayclient

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// A region's latency is the least of samplesPerRegion, which are taken one after another.
	samplesPerRegion = 3
	// measureTimeout bounds the request for the list, and then each region's samples.
	measureTimeout = 3 * time.Second
	// These two count from when the first samples begin.
	chooseWithin  = 900 * time.Millisecond
	hearAllWithin = time.Second

	// A request that needs latencies has them measured again once they are this old.
	staleAfter           = 5 * time.Minute
	incompleteStaleAfter = time.Minute // Some region has no latency.
)

// A milestone is a point in the first measurement that a caller may wait for.
type milestone struct {
	reached chan struct{}
	reach   func()
}

func newMilestone() milestone {
	reached := make(chan struct{})
	return milestone{reached, sync.OnceFunc(func() { close(reached) })}
}

// await also returns when ctx ends.
func (m milestone) await(ctx context.Context) {
	select {
	case <-m.reached:
	case <-ctx.Done():
	}
}

// A meter keeps the list of regions, and the round trip to each. It measures only when it is asked
// to, so an idle client costs the gateways nothing. The client's mutex guards it.
type meter struct {
	client     *Client
	regions    []Region
	measuring  bool
	measuredAt time.Time

	listed    milestone // A gateway has given the list, or has failed to.
	canChoose milestone // No region that has yet to answer can be the nearest.
	heardAll  milestone // Every region has answered once or failed, or hearAllWithin has passed.
	finished  milestone
}

func newMeter(c *Client) meter {
	return meter{client: c, listed: newMilestone(), canChoose: newMilestone(), heardAll: newMilestone(), finished: newMilestone()}
}

// assume takes another client's measurement in place of the first.
func (m *meter) assume(regions []Region) {
	m.regions = slices.Clone(regions)
	m.finish()
}

// refresh begins a measurement in the background if the last one is stale. from is asked for the list.
func (m *meter) refresh(from gateway) {
	maxAge := staleAfter
	if len(m.regions) == 0 || slices.ContainsFunc(m.regions, func(r Region) bool { return r.Latency == 0 }) {
		maxAge = incompleteStaleAfter
	}
	if m.measuring || time.Since(m.measuredAt) < maxAge || m.client.ctx.Err() != nil {
		return
	}
	m.measuring = true
	m.client.goroutines.Go(func() { m.measure(from) })
}

// measure runs without the mutex.
func (m *meter) measure(from gateway) {
	c := m.client
	ctx, cancel := context.WithTimeout(c.ctx, measureTimeout)
	list, err := from.regions(ctx)
	cancel()
	c.mu.Lock()
	if err == nil {
		m.setList(list)
	}
	targets := m.gateways()
	c.mu.Unlock()
	m.listed.reach()

	defer time.AfterFunc(chooseWithin, m.canChoose.reach).Stop()
	defer time.AfterFunc(hearAllWithin, m.heardAll.reach).Stop()
	var unheard, sampling sync.WaitGroup
	unheard.Add(len(targets))
	for _, g := range targets {
		sampling.Go(func() { m.sample(g, sync.OnceFunc(unheard.Done)) })
	}
	unheard.Wait()
	m.heardAll.reach()
	sampling.Wait()

	c.mu.Lock()
	defer c.mu.Unlock()
	m.finish()
}

// sample measures one region, and calls heard after each sample. It runs without the mutex.
func (m *meter) sample(g gateway, heard func()) {
	ctx, cancel := context.WithTimeout(m.client.ctx, measureTimeout)
	defer cancel()
	var least probe // It stays zero if the region does not answer.
	for n := 1; n <= samplesPerRegion; n++ {
		p, err := g.probe(ctx, n < samplesPerRegion)
		if err == nil && (n == 1 || p.latency < least.latency) {
			least = p
		}
		m.client.mu.Lock()
		m.record(g.region, least)
		m.client.mu.Unlock()
		heard()
		if err != nil {
			return
		}
	}
	// A nearer region would have connected and answered once in the time that this one took to
	// connect and answer three times. So the choice need not wait for a region that is silent.
	if least.open {
		m.canChoose.reach()
	}
}

func (m *meter) finish() {
	m.measuring, m.measuredAt = false, time.Now()
	for _, point := range []milestone{m.listed, m.canChoose, m.heardAll, m.finished} {
		point.reach()
	}
}

// setList replaces the list, and keeps what is known of the regions that stay in it.
func (m *meter) setList(list []control.Region) {
	var regions []Region
	for _, listed := range list[:min(len(list), control.MaxRegions)] {
		r := Region{Name: listed.Name, URL: listed.URL}
		if known := m.region(r.Name); known != nil {
			r.Latency, r.Open = known.Latency, known.Open
		}
		regions = append(regions, r)
	}
	m.regions = regions
}

// region returns nil for a name that is not in the list.
func (m *meter) region(name string) *Region {
	if i := slices.IndexFunc(m.regions, func(r Region) bool { return r.Name == name }); i >= 0 {
		return &m.regions[i]
	}
	return nil
}

func (m *meter) record(name string, p probe) {
	if r := m.region(name); r != nil {
		r.Latency, r.Open = p.latency, p.open
	}
}

// forget treats a region as unreachable until it is measured again.
func (m *meter) forget(name string) { m.record(name, probe{}) }

// nearest returns the name of the nearest open region, or "" if none has answered.
func (m *meter) nearest() string {
	if ranked := NearestFirst(m.regions); len(ranked) > 0 {
		return ranked[0].Name
	}
	return ""
}

// latencies returns what a gateway needs in order to place the player.
func (m *meter) latencies() control.Latencies {
	latencies := control.Latencies{}
	for _, r := range m.regions {
		if r.Latency > 0 {
			latencies[r.Name] = max(1, int(r.Latency.Round(time.Millisecond).Milliseconds()))
		}
	}
	return latencies
}

// gateway returns the address of a region, and whether the list has a usable one.
func (m *meter) gateway(name string) (gateway, bool) {
	r := m.region(name)
	if r == nil {
		return gateway{}, false
	}
	g, err := m.client.config.gateway(r.Name, r.URL)
	return g, err == nil
}

func (m *meter) gateways() (all []gateway) {
	for _, r := range m.regions {
		if g, ok := m.gateway(r.Name); ok {
			all = append(all, g)
		}
	}
	return all
}
