// Package loadtest plays a crowd of bots against a cluster. Each is a real
// client: it signs in, queues, negotiates WebRTC, predicts and checks hashes.
package loadtest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/pkg/client"
)

// Run plays the test and prints its report. It returns an error if any bot
// failed to join, was dropped or saw a desync. If ctx ends early, the report
// covers the run so far.
func Run(ctx context.Context, settings service.Loadtest) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// One player first, so that a wrong URL is one line and not a report.
	probe, err := client.Dial(ctx, settings.URL, client.Options{})
	if err != nil {
		return err
	}
	probe.Close()
	crowd := &crowd{settings: settings, abort: stop, ends: time.Now().Add(settings.Ramp + settings.Duration), finished: map[string]bool{}}

	// The bots stop counting together and only then leave, so that the first to
	// go cannot spoil the figures of the last.
	var counting, leaving sync.WaitGroup
	counting.Add(settings.Players)
	for i := range settings.Players {
		b := &bot{crowd: crowd, name: fmt.Sprintf("Bot %d", i+1)}
		leaving.Go(func() {
			b.play(ctx, settings.Ramp*time.Duration(i)/time.Duration(settings.Players))
			counting.Done()
			counting.Wait()
			b.quit()
		})
	}
	go func() { counting.Wait(); stop(nil) }() // there is no point in waiting with no bot left
	service.Sleep(ctx, time.Until(crowd.ends))
	stop(nil)
	leaving.Wait()

	if refusal, ok := errors.AsType[*client.Error](context.Cause(ctx)); ok {
		return refusal
	}
	report := crowd.report()
	if err := report.print(settings.Stdout, settings.JSON); err != nil {
		return err
	}
	if report.Failed+report.Dropped+report.Desyncs > 0 {
		return fmt.Errorf("%d bots failed to join, %d were dropped and there were %d desyncs%s",
			report.Failed, report.Dropped, report.Desyncs, crowd.firstTrouble)
	}
	return nil
}

// A bot plays match after match.
type bot struct {
	*crowd
	name   string
	client *client.Client
	match  *client.Match // the latest
}

// play returns when ctx ends, or the bot can play no more.
func (b *bot) play(ctx context.Context, delay time.Duration) {
	if !service.Sleep(ctx, delay) {
		return
	}
	var err error
	b.client, err = client.Dial(ctx, b.settings.URL, client.Options{Games: b.settings.Games, Name: b.name, NoWebRTC: !b.settings.WebRTC})
	for err == nil && ctx.Err() == nil {
		err = b.playMatch(ctx)
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && hopeless(refusal.Code) {
		b.abort(refusal)
	}
	if errors.Is(err, context.Canceled) {
		if err = nil; b.match == nil {
			err = errors.New("it was still queued when the run ended")
		}
	}
	b.retire(b.match, err)
}

// hopeless reports whether a refusal means that the test itself is wrong.
func hopeless(code string) bool {
	return code == client.CodeUnknownQueue || code == client.CodeWrongBuild
}

func (b *bot) playMatch(ctx context.Context) error {
	asked := time.Now()
	var last time.Time // guarded by the crowd's mutex
	match, err := b.client.Play(ctx, b.settings.Queue, client.PlayOptions{Bot: true, OnSnapshot: func() {
		if ctx.Err() == nil {
			b.snapshot(asked, &last)
		}
	}})
	if err != nil {
		return err
	}
	b.match = match
	began, finished := time.Now(), false
	select {
	case <-match.Done():
		_, err = match.Result()
		finished = err == nil
	case <-ctx.Done():
	}
	b.played(match, time.Since(began), finished)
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
