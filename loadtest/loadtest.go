// Package loadtest plays a crowd of bots against a cluster. Each is a real
// client: it signs in, queues, negotiates WebRTC, predicts and checks hashes.
package loadtest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

// Run plays the test and prints its report. It returns an error if the test missed one
// of its limits, or a bot saw a desync. If ctx ends early, the report covers the run so far.
func Run(ctx context.Context, settings Settings) error {
	r, err := makeReport(ctx, settings)
	if err != nil {
		return err
	}
	err = r.print(settings.Stdout, settings.JSON)
	if settings.HTML != nil {
		err = errors.Join(err, r.writeHTML(settings.HTML))
	}
	return errors.Join(err, r.verdict())
}

func makeReport(ctx context.Context, settings Settings) (report, error) {
	switch {
	case settings.Merge != nil:
		sum, err := merge(settings.Merge)
		if err != nil {
			return report{}, err
		}
		return newReport(sum, settings.Limits), nil
	case settings.Search:
		return search(ctx, settings, play)
	}
	return play(ctx, settings)
}

// play runs one crowd.
func play(ctx context.Context, settings Settings) (report, error) {
	// One player connects first, so that a wrong URL gives one error and not a whole report.
	// It also measures the regions for all.
	probe, err := gatewayclient.Dial(ctx, settings.URL, gatewayclient.Config{Region: settings.Region})
	if err != nil {
		return report{}, err
	}
	regions := newAtlas(probe.Measurement(ctx))
	probe.Close()

	c := newCrowd(settings, regions)
	// The pacer outlasts ctx, because the bots still need their ticks while they leave.
	pacerCtx, stopPacer := context.WithCancel(context.WithoutCancel(ctx))
	var pacing sync.WaitGroup
	pacing.Go(func() { c.pacer.Run(pacerCtx) })
	defer pacing.Wait()
	defer stopPacer()

	// The bots stop counting together and only then leave, so that the first to
	// go cannot spoil the figures of the last.
	ctx, c.abort = context.WithCancelCause(ctx)
	var counting, running sync.WaitGroup
	counting.Add(settings.Players)
	for i, b := range c.bots {
		running.Go(func() {
			b.play(ctx, settings.Ramp*time.Duration(i)/time.Duration(settings.Players))
			counting.Done()
			counting.Wait()
			b.quit()
		})
	}
	running.Go(func() {
		counting.Wait()
		c.abort(nil) // With no bot left, the run need not last its duration.
	})
	c.trackProgress(ctx)
	c.abort(nil)
	running.Wait()

	if cause := context.Cause(ctx); gatewayclient.CodeOf(cause) != "" {
		return report{}, cause
	}
	return newReport(c.tally, settings.Limits), nil
}
