package gatewayclient

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// MatchOptions say how to play or watch one match. Its callbacks may be nil.
type MatchOptions struct {
	// Bot lets the game's own bot give the input.
	Bot bool
	// Follow is the seat whose view a spectator asks for, or nil.
	Follow *int
	// Load, if it is set, runs on a goroutine of its own before the seat is joined, in a queue that holds
	// its start. Its context ends when the room will wait no longer.
	Load func(context.Context)

	OnQueued   func(waiting int, estimate time.Duration)
	OnLoading  func(waitingFor int, startsWithin time.Duration)
	OnFinished func(*control.Result)
	OnSnapshot func()
	// OnEvent is called on the goroutine that calls [Match.Update].
	OnEvent    func(*sim.Game, prediction.Notice)
	OnRoster   func([]control.Occupant)
	OnSaid     func(from control.Occupant, text string, teamOnly bool)
	OnClosing  func(in time.Duration)
	OnRestored func()
	OnCutOff   func(cutOff bool)
}

// Play sends a queue request, and returns the match once its first snapshot has come.
// If ctx ends first, the ticket or the seat is given up.
func (c *Client) Play(ctx context.Context, request control.Message, o MatchOptions) (*Match, error) {
	return c.awaitSeat(ctx, ownTicket, request, o)
}

// Follow is like Play for the match that the leader of the player's party finds.
func (c *Client) Follow(ctx context.Context, o MatchOptions) (*Match, error) {
	return c.awaitSeat(ctx, leadersTicket, control.Message{}, o)
}

// AwaitMatch is like Play for any seat that the player holds or is given without asking.
func (c *Client) AwaitMatch(ctx context.Context, o MatchOptions) (*Match, error) {
	return c.awaitSeat(ctx, noTicket, control.Message{}, o)
}

// Watch joins a room as a spectator, and returns the match once its first snapshot has come.
func (c *Client) Watch(ctx context.Context, room string, o MatchOptions) (*Match, error) {
	c.mu.Lock()
	err := c.lobby.checkIdle()
	c.mu.Unlock()
	if err != nil {
		return nil, err
	}
	answer, err := c.Call(ctx, control.Message{Type: control.Watch, Room: room})
	if err != nil {
		return nil, err
	}
	w := newWaiter(spectator, control.Message{}, o)
	w.place = answer.Assignment
	return c.await(ctx, w)
}

// awaitSeat waits again whenever a seat is gone before its first snapshot. A running match
// may fill up first, a gateway may name a seat for a moment after its room has freed it, and a
// region may be lost.
func (c *Client) awaitSeat(ctx context.Context, kind waiterKind, request control.Message, o MatchOptions) (*Match, error) {
	for {
		m, err := c.await(ctx, newWaiter(kind, request, o))
		if code := CodeOf(err); code != control.TooLate && code != control.SeatLost && code != control.RegionLost {
			return m, err
		}
	}
}

// await waits for a seat, and then for its first snapshot.
func (c *Client) await(ctx context.Context, w *waiter) (*Match, error) {
	c.mu.Lock()
	err := c.lobby.begin(w)
	c.unlock()
	if err != nil {
		return nil, err
	}

	select {
	case <-w.done:
	case <-ctx.Done():
		err = ctx.Err()
	case <-c.ctx.Done():
		err = context.Cause(c.ctx)
	}
	if err != nil {
		c.mu.Lock()
		c.lobby.withdraw(w, err)
		c.unlock()
	}
	if w.err != nil {
		return nil, w.err
	}

	select {
	case <-w.match.started:
	case <-w.match.Done():
		if outcome := w.match.Outcome(); outcome.Err != nil {
			return nil, outcome.Err
		}
	case <-ctx.Done():
		w.match.Leave()
		return nil, ctx.Err()
	}
	return w.match, nil
}
