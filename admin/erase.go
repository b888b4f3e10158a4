package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	// A request waits eraseWait for its erasure, and sweeps again after each erasePause.
	eraseWait  = 8 * time.Second
	erasePause = 250 * time.Millisecond
	// eraseRetry is how often the erasures that are still pending are taken up again.
	eraseRetry = 30 * time.Second
)

var errRegionSilent = errors.New("an erasure cannot finish until every region has answered")

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// erase records an erasure, and works on it for a while. If a running match still has the player
// by then, the scan is long or a region is silent, keepErasing finishes the job.
func (a *admin) erase(ctx context.Context, in *part.Named) (adminapi.Erasure, error) {
	e := erasures.Erasure{Player: in.ID, By: tokenOf(ctx).Name, At: now()}
	if err := a.beginErasures(ctx, erasures.ByPlayer{e.Player: e}); err != nil {
		return adminapi.Erasure{}, err
	}
	working, cancel := context.WithTimeout(ctx, eraseWait)
	defer cancel()
	for {
		done, err := a.sweepErasures(working, erasures.ByPlayer{e.Player: e})
		mustWait := errors.Is(err, errRegionSilent)
		if err != nil && !mustWait && working.Err() == nil {
			return adminapi.Erasure{}, err
		}
		if done || mustWait || !sched.Sleep(working, erasePause) {
			stored, err := a.Store.Records.Erasures.Get(ctx, e.Player)
			return adminapi.Erasure(stored[e.Player]), err
		}
	}
}

var (
	evictTask = task[[]string, struct{}]{"evict", (*admin).evict}
	sweepTask = task[[]string, map[string]bool]{"sweep", (*admin).sweepRegion}
)

// beginErasures stores some erasures, and takes their players out of their matches and queues.
func (a *admin) beginErasures(ctx context.Context, begun erasures.ByPlayer) error {
	if err := a.Store.Records.Erasures.Begin(ctx, slices.Collect(maps.Values(begun))...); err != nil {
		return err
	}
	return evictTask.tellAll(ctx, a, begun.Players())
}

// evict takes players who are being erased out of this region's matches and queues.
func (a *admin) evict(ctx context.Context, players []string) (none struct{}, _ error) {
	for _, player := range players {
		held, err := a.Store.Players.Holding(ctx, player)
		if held.Room != "" || held.Ticket != "" {
			err = a.postKick(ctx, player, held, "your data is being erased")
		}
		if err != nil {
			return none, err
		}
	}
	return none, nil
}

func (a *admin) keepErasing(ctx context.Context) {
	failures := process.FailureLog{Log: a.Log, What: "erasing players"}
	for {
		failures.Note(ctx, a.resumeErasures(ctx))
		if !sched.Sleep(ctx, eraseRetry) {
			return
		}
	}
}

// resumeErasures sweeps, unless another region's admin has just begun to. Each sweep reads every
// region's Redis and the whole records store, so one is enough.
func (a *admin) resumeErasures(ctx context.Context) error {
	if a.Region != "" {
		first, err := a.Store.Records.Claims.Claim(ctx, "erasures", eraseRetry-time.Second)
		if !first {
			return err
		}
	}
	return a.sweepPending(ctx)
}

func (a *admin) sweepPending(ctx context.Context) error {
	pending, err := a.Store.Records.Erasures.Pending(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}
	_, err = a.sweepErasures(ctx, pending)
	return err
}

// sweepErasures finishes the erasures of those players whom no region and no shared record has any
// longer, and reports whether that was all of them.
func (a *admin) sweepErasures(ctx context.Context, pending erasures.ByPlayer) (done bool, _ error) {
	players := pending.Players()
	// The scan can be long, and the leaderboard should not wait for it.
	if err := a.deleteOwnRecords(ctx, players); err != nil {
		return false, err
	}
	// The other regions come first, since their results travel to the records store.
	others, err := sweepTask.askOthers(ctx, a, players)
	if err != nil {
		return false, err
	}
	found, err := a.sweep(ctx, players, a.Store.Scrub)
	if err != nil {
		return false, err
	}
	// A result that was recorded during the scan may have given a player a rating or a profile.
	if err := a.deleteOwnRecords(ctx, players); err != nil {
		return false, err
	}
	if others.cause != nil {
		return false, fmt.Errorf("%w: %w", errRegionSilent, others.cause)
	}
	for _, foundThere := range others.values {
		maps.Copy(found, foundThere)
	}
	gone := slices.DeleteFunc(slices.Collect(maps.Values(pending)), func(e erasures.Erasure) bool { return found[e.Player] })
	return len(gone) == len(pending), a.Store.Records.Erasures.Finish(ctx, now(), gone...)
}

// sweepRegion is this region's share of a sweep that another region's admin leads.
func (a *admin) sweepRegion(ctx context.Context, players []string) (found map[string]bool, _ error) {
	return a.sweep(ctx, players, a.Store.ScrubOwn)
}

// sweep scrubs some players, and returns those whom it found or who hold a ticket or a seat here.
func (a *admin) sweep(ctx context.Context, players []string, scrub func(context.Context, []string) (map[string]bool, error)) (map[string]bool, error) {
	if _, err := a.leaveParties(ctx, players); err != nil {
		return nil, err
	}
	// An entry that waited for the audit log would bring the body of its request there after the scan.
	if err := a.Store.AuditBacklog.Ship(ctx, a.Store.Records.Audit); err != nil {
		return nil, err
	}
	found, err := scrub(ctx, players)
	if err != nil {
		return nil, err
	}
	for _, player := range players {
		idle, err := a.Store.Players.Forget(ctx, player)
		if err != nil {
			return nil, err
		}
		if !idle {
			found[player] = true
		}
	}
	return found, nil
}

// deleteOwnRecords deletes the records that each of some players shares with nobody.
func (a *admin) deleteOwnRecords(ctx context.Context, players []string) error {
	records := a.Store.Records
	if err := a.eachLadder(ctx, func(ladder string) error { return records.Ratings.Remove(ctx, ladder, players...) }); err != nil {
		return err
	}
	noNames := map[string]string{}
	for _, player := range players {
		noNames[player] = ""
	}
	return cmp.Or(records.Renames.Set(ctx, noNames), records.Profiles.Delete(ctx, players...))
}
