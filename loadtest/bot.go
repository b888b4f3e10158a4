package loadtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/rig"
	"github.com/tickyard/tickyard/pkg/client"
)

// A bot counts as dropped if its match has been silent for lostAfter when the match ends or
// the bot leaves. A client waits far longer, and would not notice a dead server in a short run.
const lostAfter = 3 * time.Second

// A bot plays match after match. With churn, it is one guest after another.
type bot struct {
	*crowd
	rig     rig.Rig
	options client.Options
	client  *client.Client

	// The crowd's mutex guards these.
	match   *client.Match  // the latest
	times   *snapshotTimes // of that match
	playing bool
	counted client.Stats // what the crowd has of that match
	since   time.Time    // and as of when
}

// play returns when ctx ends, or the bot can play no more.
func (b *bot) play(ctx context.Context, delay time.Duration) {
	if !sched.Sleep(ctx, delay) {
		b.excuse(b)
		return
	}
	err := b.visit(ctx)
	for err == nil && ctx.Err() == nil {
		b.quit()
		err = b.visit(ctx)
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && hopeless(refusal.Code) {
		b.abort(refusal)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		if err = nil; b.match == nil {
			err = errors.New("it was still queued when the run ended")
		}
	}
	b.retire(b, err)
}

// hopeless reports whether a refusal means that the test itself is wrong.
func hopeless(code string) bool {
	return code == client.CodeUnknownQueue || code == client.CodeWrongBuild
}

// visit signs a new guest in, and plays until it is time for them to go.
func (b *bot) visit(ctx context.Context) (err error) {
	if b.client, err = client.Dial(b.rig.On(ctx), b.settings.URL, b.options); err != nil {
		return err
	}
	stay := ctx
	if mean := b.settings.Churn; mean > 0 {
		var leave context.CancelFunc
		stay, leave = context.WithTimeout(ctx, time.Duration(rand.ExpFloat64()*float64(mean)))
		defer leave()
	}
	for first := true; err == nil && (first || stay.Err() == nil); first = false {
		err = b.playMatch(ctx, stay.Done())
	}
	return err
}

// playMatch queues for one match, and plays it until it ends or leave is closed.
func (b *bot) playMatch(ctx context.Context, leave <-chan struct{}) error {
	times := &snapshotTimes{asked: time.Now()}
	match, err := b.client.Play(ctx, b.settings.Queue, client.PlayOptions{Bot: !b.rig.Skim, OnSnapshot: func() { b.noteSnapshot(times) }})
	if err != nil || match.Stats().Snapshots == 0 { // a match can end before it has sent anything
		b.stillWaiting(times)
		return err
	}
	b.began(b, match, times)
	finished := false
	select {
	case <-match.Done():
		_, err = match.Result()
		finished = err == nil
	case <-leave:
	}
	silence := b.ended(b, finished)
	if err == nil && silence > lostAfter {
		return fmt.Errorf("it had had no snapshot for %s when its match ended or it left", silence.Round(time.Second))
	}
	return err
}

func (b *bot) quit() {
	if b.match != nil {
		b.match.Leave()
	}
	if b.client != nil {
		b.client.Close()
	}
}
