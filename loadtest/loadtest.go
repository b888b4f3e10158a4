// Package loadtest plays a crowd of bots against a cluster. Each is a real
// client: it signs in, queues, negotiates WebRTC, predicts and checks hashes.
package loadtest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/rig"
	"github.com/tickyard/tickyard/pkg/client"
)

// Run plays the test and prints its report. It returns an error if the test missed one
// of its limits, or a bot saw a desync. If ctx ends early, the report covers the run so far.
func Run(ctx context.Context, settings Settings) error {
	var r report
	var err error
	switch {
	case settings.Merge != nil:
		var t *tally
		if t, err = merge(settings.Merge); err == nil {
			r = t.report(settings.Limits)
		}
	case settings.Search:
		r, err = search(ctx, settings, play)
	default:
		r, err = play(ctx, settings)
	}
	if err != nil {
		return err
	}
	if err = r.print(settings.Stdout, settings.JSON); settings.HTML != nil {
		err = errors.Join(err, r.writeHTML(settings.HTML))
	}
	return errors.Join(err, r.verdict())
}

// play runs one crowd.
func play(ctx context.Context, settings Settings) (report, error) {
	// One player first, so that a wrong URL is one line and not a report.
	probe, err := client.Dial(ctx, settings.URL, client.Options{})
	if err != nil {
		return report{}, err
	}
	probe.Close()

	c := newCrowd(settings, rig.NewBeat(settings.Players))
	beating, stopBeat := context.WithCancel(context.WithoutCancel(ctx))
	var beat, counting, leaving sync.WaitGroup
	beat.Go(func() { c.beat.Run(beating) })
	defer beat.Wait()
	defer stopBeat()

	// The bots stop counting together and only then leave, so that the first to
	// go cannot spoil the figures of the last.
	ctx, c.abort = context.WithCancelCause(ctx)
	defer c.abort(nil)
	counting.Add(settings.Players)
	for i, b := range c.bots {
		leaving.Go(func() {
			b.play(ctx, settings.Ramp*time.Duration(i)/time.Duration(settings.Players))
			counting.Done()
			counting.Wait()
			b.quit()
		})
	}
	go func() { counting.Wait(); c.abort(nil) }() // there is no point in waiting with no bot left
	c.watch(ctx)
	c.abort(nil)
	leaving.Wait()

	if refusal, ok := errors.AsType[*client.Error](context.Cause(ctx)); ok {
		return report{}, refusal
	}
	return c.tally.report(settings.Limits), nil
}
