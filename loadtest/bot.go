package loadtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/loadtest/loadbot"
)

// A bot counts as dropped if its match has been silent for lostAfter when the match ends or
// the bot leaves. A client waits far longer, and would not notice a dead server in a short run.
const lostAfter = 3 * time.Second

// maxWatchOn is the longest that a bot stays in a match after the rules have finished its seat.
const maxWatchOn = 6 * time.Second

// A bot plays match after match. With churn, it is one guest after another.
type bot struct {
	crowd        *crowd
	config       loadbot.Config
	clientConfig gatewayclient.Config
	client       *gatewayclient.Client // It is nil unless a guest is signed in.
	playedIn     []string              // These are the regions of its matches.
	// strandedAt is the time of its last snapshot in a lost region. It is zero once the bot plays again.
	strandedAt time.Time

	// These describe the bot's latest match. The crowd's mutex guards them.
	match     *gatewayclient.Match
	times     *snapshotTimes
	playing   bool
	counted   gatewayclient.Stats // The crowd has added up the match this far.
	countedAt time.Time
	region    string // This is where the bot is connected.
}

// play returns when ctx ends, or the bot can play no more.
func (b *bot) play(ctx context.Context, delay time.Duration) {
	if !sched.Sleep(ctx, delay) {
		b.crowd.omit(b)
		return
	}
	err := b.playAsNewGuest(ctx)
	for err == nil && ctx.Err() == nil {
		b.quit()
		err = b.playAsNewGuest(ctx)
	}
	// These two refusals mean that the test itself is set up wrongly.
	if code := gatewayclient.CodeOf(err); code == control.UnknownQueue || code == control.WrongBuild {
		b.crowd.abort(err)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
		if b.match == nil {
			err = errors.New("it was still queued when the run ended")
		}
	}
	if err == nil && !b.strandedAt.IsZero() {
		err = errors.New("its region was lost, and it had found no match in another when the run ended")
	}
	b.crowd.recordOutcome(b, err)
}

// playAsNewGuest signs in, and plays at least one match, until it is time for the guest to go.
func (b *bot) playAsNewGuest(ctx context.Context) (err error) {
	b.client, err = b.dial(ctx)
	if err != nil {
		return err
	}
	stay := ctx
	if mean := b.crowd.settings.Churn; mean > 0 {
		var cancel context.CancelFunc
		stay, cancel = context.WithTimeout(ctx, time.Duration(rand.ExpFloat64()*float64(mean)))
		defer cancel()
	}
	for {
		err := b.playMatch(ctx, stay.Done())
		if err != nil || stay.Err() != nil {
			return err
		}
	}
}

// dial signs a guest in at the nearest region that answers, so that a run outlives the region of its URL.
func (b *bot) dial(ctx context.Context) (*gatewayclient.Client, error) {
	config := b.clientConfig
	config.OnRegion = func(region string, reason gatewayclient.Reason) { b.crowd.recordArrival(b, region, reason) }
	config.Measurement = b.crowd.atlas.measurement()
	for _, region := range gatewayclient.NearestFirst(config.Measurement.Regions) {
		client, err := loadbot.Dial(ctx, region.URL, config, b.config)
		if err == nil || ctx.Err() != nil || gatewayclient.CodeOf(err) != "" {
			return client, err
		}
		b.crowd.atlas.markLost(region.Name)
		config.Measurement = b.crowd.atlas.measurement()
	}
	return loadbot.Dial(ctx, b.crowd.settings.URL, config, b.config)
}

// playMatch queues for one match, and plays it until it ends or leave is closed. A bot whose seat
// the rules finish watches on for a while, as a person would, and then leaves.
func (b *bot) playMatch(ctx context.Context, leave <-chan struct{}) error {
	times := &snapshotTimes{asked: time.Now()}
	seenEnough := make(chan struct{})
	match, err := b.client.Play(ctx, control.Message{Type: control.Queue, Queue: b.crowd.settings.Queue}, gatewayclient.MatchOptions{
		Bot:        !b.config.Skim,
		OnSnapshot: func() { b.crowd.recordSnapshot(times) },
		OnFinished: func(*control.Result) { time.AfterFunc(rand.N(maxWatchOn), func() { close(seenEnough) }) },
	})
	if err != nil || match.Stats().Snapshots == 0 { // A match can end before it has sent anything.
		b.crowd.recordUnfinishedJoin(times)
		return err
	}
	b.crowd.startCounting(b, match, times)
	finished := false
	select {
	case <-match.Done():
		outcome := match.Outcome()
		err = outcome.Err
		finished = err == nil && !outcome.Result.Early
	case <-seenEnough: // The next Play gives up the seat.
	case <-leave:
	}
	silence := b.crowd.stopCounting(b, finished)
	if gatewayclient.CodeOf(err) == control.RegionLost {
		b.strandedAt = time.Now().Add(-silence)
		return nil // The client is on its way to another region, where the bot queues again.
	}
	if err == nil && silence > lostAfter {
		return fmt.Errorf("it had had no snapshot for %s when its match ended or it left", silence.Round(time.Second))
	}
	return err
}

// quit gives up the guest's seat, and disconnects.
func (b *bot) quit() {
	if b.match != nil {
		b.match.Leave()
	}
	if b.client != nil {
		b.client.Close()
	}
}
