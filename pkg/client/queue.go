package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// PlayOptions say how to play one match.
type PlayOptions struct {
	// Data sets fields of the game's player data. It is sent as JSON.
	Data any
	// Rematch is the room of a match that has just finished. The player then
	// waits a little for the same opponents, before any others.
	Rematch string
	// Bot lets the game's own bot give the input.
	Bot bool

	// OnQueued, if set, is told how many players are in the queue and how long a
	// ticket usually waits, which is 0 if that is not known.
	OnQueued func(waiting int, estimate time.Duration)
	// OnSnapshot, if set, is called after each newer snapshot.
	OnSnapshot func()
	// OnClosing, if set, is warned that an arena's server must stop in a while.
	OnClosing func(in time.Duration)
	// OnSaid, if set, is given each chat message, the player's own included.
	OnSaid func(from Player, text string)
}

// A request is a call of Play or Follow that has yet to get a seat.
type request struct {
	message control.Message // zero for Follow
	options PlayOptions
	retries backoff
	match   *Match
	err     error
	done    chan struct{}
}

func (r *request) follows() bool { return r.message.Type == "" }

func (r *request) send(conn *connection) {
	if !r.follows() {
		conn.tell(r.message)
	}
}

// Play queues for a match, and returns once its first snapshot has come. A
// party's leader queues all of it, and a private room's host starts its match. A
// player who already holds a seat is put back in it. If ctx ends first, the
// ticket or the seat is given up.
func (c *Client) Play(ctx context.Context, queue string, o PlayOptions) (*Match, error) {
	data, err := encodeData(o.Data)
	if err != nil {
		return nil, err
	}
	return c.play(ctx, control.Message{Type: control.Queue, Queue: queue, Data: data, Rematch: o.Rematch}, o)
}

// Follow is Play for the other members of a party or a private room: it waits for
// the match that their leader finds. If ctx ends while they are queued, the whole
// party stops waiting.
func (c *Client) Follow(ctx context.Context, o PlayOptions) (*Match, error) {
	return c.play(ctx, control.Message{}, o)
}

func encodeData(data any) (json.RawMessage, error) {
	if data == nil {
		return nil, nil
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, fmt.Errorf("the player data: %w", err)
	}
	return text, nil
}

func (c *Client) play(ctx context.Context, message control.Message, o PlayOptions) (*Match, error) {
	for {
		r := &request{message: message, options: o, done: make(chan struct{})}
		if err := c.ask(r); err != nil {
			return nil, err
		}
		// The directory can name a seat for a moment after its room has let it go.
		if m, err := c.await(ctx, r); codeOf(err) != control.TooLate && codeOf(err) != control.SeatLost {
			return m, err
		}
	}
}

func (c *Client) ask(r *request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.request != nil || c.match != nil:
		return errors.New("the client is already queued or in a match")
	case r.follows() && c.party == nil:
		return errNoParty
	}
	c.request = r
	if offered := c.offered; r.follows() && offered != nil {
		c.accept(*offered)
	}
	c.offered = nil
	r.send(c.conn)
	return nil
}

func (c *Client) await(ctx context.Context, r *request) (*Match, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		c.withdraw(r, ctx.Err())
	case <-c.life.Done():
		c.withdraw(r, context.Cause(c.life))
	}
	if r.err != nil {
		return nil, r.err
	}
	select {
	case <-r.match.playing:
		return r.match, nil
	case <-r.match.life.Done():
		if _, err := r.match.Result(); err != nil {
			return nil, err
		}
		return r.match, nil
	case <-ctx.Done():
		r.match.Leave()
		return nil, ctx.Err()
	}
}

func (c *Client) withdraw(r *request, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.request == r {
		c.conn.tell(control.Message{Type: control.Cancel})
		c.settle(nil, why)
	}
}

// settle ends the request.
func (c *Client) settle(m *Match, err error) {
	c.request.match, c.request.err = m, err
	close(c.request.done)
	c.request, c.match = nil, m
}

func (c *Client) handleWaiting(m control.Message) (callback func()) {
	switch r, refused := c.request, m.Type == control.Failed && m.About == control.Queue; {
	case m.Type == control.Queued && r.options.OnQueued != nil:
		return func() { r.options.OnQueued(m.Waiting, time.Duration(m.EstimateMS)*time.Millisecond) }
	case m.Type == control.Assigned && m.Assignment != nil:
		c.accept(*m.Assignment)
	case refused && passing(m.Code):
		time.AfterFunc(r.retries.next(), func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.request == r {
				r.send(c.conn)
			}
		})
	case refused, m.Type == control.Cancelled && m.Code != "" && !r.follows():
		c.settle(nil, asError(m.Problem))
	}
	return nil
}

// accept starts to play an assignment, or gives it back if the client cannot.
func (c *Client) accept(a control.Assignment) {
	g, err := c.gameOf(a)
	if err == nil && c.request.options.Bot && !g.HasBot {
		err = fmt.Errorf("%s has no Bot", g.Name)
	}
	if err != nil {
		c.settle(nil, err)
		c.decline(a)
		return
	}
	c.settle(newMatch(c, g, a, c.request.options), nil)
}

func (c *Client) gameOf(a control.Assignment) (*sim.Game, error) {
	err := fmt.Errorf("the match is of %s, which is not among the client's games", a.Game)
	for _, known := range c.options.Games {
		switch g := (*sim.Handle)(known).Game(); {
		case g.Name != a.Game:
		case g.Build != a.Build || a.Seat < 0 || a.Seat >= g.Seats:
			err = asError(*control.Problemf(control.WrongBuild, "the match runs build %s of %s, and the client has build %s", a.Build, a.Game, g.Build))
		default:
			return g, nil
		}
	}
	return nil, err
}

// decline gives a seat back, so that the others do not wait for its player.
func (c *Client) decline(a control.Assignment) {
	c.conn.tell(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "declined"})
	c.conn.tell(control.Message{Type: control.Leave})
}
