package admin

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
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

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// erase records an erasure, and works on it for a while. If a running match still has the player
// by then, or the scan is long, keepErasing finishes the job.
func (a *admin) erase(ctx context.Context, in *part.Named) (adminapi.Erasure, error) {
	e := erasures.Erasure{Player: in.ID, By: tokenOf(ctx).Name, At: now()}
	if err := a.beginErasure(ctx, e); err != nil {
		return adminapi.Erasure{}, err
	}
	working, cancel := context.WithTimeout(ctx, eraseWait)
	defer cancel()
	for {
		done, err := a.sweepErasures(working, erasures.ByPlayer{e.Player: e})
		if err != nil && working.Err() == nil {
			return adminapi.Erasure{}, err
		}
		if done || !sched.Sleep(working, erasePause) {
			stored, err := a.Store.Records.Erasures.Get(ctx, e.Player)
			return adminapi.Erasure(stored[e.Player]), err
		}
	}
}

// beginErasure stores an erasure, and takes its player out of their match or queue.
func (a *admin) beginErasure(ctx context.Context, e erasures.Erasure) error {
	if err := a.Store.Records.Erasures.Begin(ctx, e); err != nil {
		return err
	}
	held, err := a.Store.Players.Holding(ctx, e.Player)
	if err != nil || (held.Room == "" && held.Ticket == "") {
		return err
	}
	return a.postNotice(ctx, cluster.Notice{Kick: true, Player: e.Player, Room: held.Room, Text: "your data is being erased"})
}

func (a *admin) keepErasing(ctx context.Context) {
	failures := process.FailureLog{Log: a.Log, What: "erasing players"}
	for {
		failures.Note(ctx, a.sweepPending(ctx))
		if !sched.Sleep(ctx, eraseRetry) {
			return
		}
	}
}

func (a *admin) sweepPending(ctx context.Context) error {
	pending, err := a.Store.Records.Erasures.Pending(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}
	_, err = a.sweepErasures(ctx, pending)
	return err
}

// sweepErasures finishes the erasures of those players whom no shared record has any longer, and
// reports whether that was all of them.
func (a *admin) sweepErasures(ctx context.Context, pending erasures.ByPlayer) (done bool, _ error) {
	for player := range pending { // The scan can be long, and the leaderboard should not wait for it.
		if _, err := a.deleteOwnRecords(ctx, player); err != nil {
			return false, err
		}
	}
	found, err := a.Store.Scrub(ctx, slices.Collect(maps.Keys(pending)))
	if err != nil {
		return false, err
	}
	done = true
	for player, e := range pending {
		// A result that was recorded during the scan may have given the player a rating or a profile.
		idle, err := a.deleteOwnRecords(ctx, player)
		if err != nil {
			return false, err
		}
		if !idle || found[player] {
			done = false
			continue
		}
		if err := a.Store.Records.Erasures.Finish(ctx, e, now()); err != nil {
			return false, err
		}
	}
	return done, nil
}

// deleteOwnRecords deletes the records that are one player's alone, and reports whether the
// player holds no ticket and no seat.
func (a *admin) deleteOwnRecords(ctx context.Context, player string) (idle bool, _ error) {
	records := a.Store.Records
	if err := a.eachLadder(ctx, func(ladder string) error { return records.Ratings.Remove(ctx, ladder, player) }); err != nil {
		return false, err
	}
	if err := records.Renames.Set(ctx, player, ""); err != nil {
		return false, err
	}
	if err := records.Profiles.Delete(ctx, player); err != nil {
		return false, err
	}
	if err := a.Store.Parties.Leave(ctx, player); err != nil {
		return false, err
	}
	return a.Store.Players.Forget(ctx, player)
}
