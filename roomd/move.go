package roomd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// A move has four steps, and the room plays on until the last:
//
//  1. prepare: the target makes a paused copy, which takes links.
//  2. gather: the players open their links to it.
//  3. The directory passes the room to the target.
//  4. hand over: the room stops between two ticks, and goes on there.
//
// If any fails, the source takes the room back in the directory and plays on.
var (
	callPrepare  = podlink.Call[arrival]{Name: "prepare", Timeout: 2 * time.Second}
	callGather   = podlink.Call[gathering]{Name: "gather", Timeout: gatherFor + time.Second}
	callHandOver = podlink.Call[arrival]{Name: "hand-over", Timeout: time.Second}
)

const (
	// gatherFor is how long a move waits for the slowest player's links. Whoever has
	// no channel by then plays through the relay until they do.
	gatherFor = 3 * time.Second
	// standbyFor is how long a paused copy waits for its room.
	standbyFor = gatherFor + 3*time.Second
	movePoll   = 5 * time.Millisecond
)

// An arrival is a room as one pod sends it to another.
type arrival struct {
	Room       *cluster.Room `json:"room"` // under the target's ownership
	Checkpoint checkpoint    `json:"checkpoint"`
	Handover   []byte        `json:"handover,omitzero"`
	Replay     []byte        `json:"replay,omitzero"` // as replay.go sends it
}

type gathering struct {
	Room   string `json:"room"`
	Urgent bool   `json:"urgent"`
}

var (
	errUntold  = errors.New("one of its players has no gateway just now")
	errNowhere = errors.New("no other pod has room for it and the same build")
	errOver    = errors.New("it has ended")
)

// move takes a room to one of some pods. Unless it is urgent, it does not while a
// player who is on their channel alone could not be told.
func (p *pod) move(ctx context.Context, r *room, pods []cluster.Pod, urgent bool) error {
	r.passing.Lock()
	defer r.passing.Unlock()
	c, mine := r.newCapture(), r.listing.Load()
	if err := r.betweenTicks(ctx, func() { r.copyTo(c) }); err != nil {
		return err
	}
	if !urgent && slices.ContainsFunc(c.Seats, func(s savedSeat) bool { return s.Direct && !s.Relay }) {
		return errUntold
	}
	var target cluster.Placement
	var err error
	if target.Pod, err = placement.ReserveForMove(ctx, p.Store, mine, pods, ""); errors.Is(err, placement.ErrNoRoom) {
		return errNowhere
	} else if err != nil {
		return err
	}

	next, address, network := mine.Next(target.Pod), target.Pod.Address, p.Network()
	sent, err := p.prepare(ctx, r, address, arrival{Room: next, Checkpoint: c.code(r.game)})
	if err != nil {
		return fmt.Errorf("pod %s: %w", target.Pod.ID, err) // it frees the seats when it finds them a stray
	}
	r.loop.do(func() { r.tellAll(r.hostedBy(control.Moving, next.Instance)) })
	err = callGather.Ask(ctx, network, address, gathering{mine.Room, urgent})
	if err == nil {
		err = p.handOver(ctx, r, c, sent, next, address)
	}
	if err != nil {
		p.metrics.failedMoves.Inc()
		r.loop.do(func() { r.tellAll(r.hostedBy(control.Moved, p.self.Instance)) })
		return fmt.Errorf("pod %s: %w", target.Pod.ID, err)
	}
	r.loop.do(func() { r.drop(r.hostedBy(control.Moved, next.Instance)) })
	p.metrics.moves.Inc()
	r.announce("room.moved", roomEvent{To: target.Pod.ID})
	r.log.Info("room moved", "to", target.Pod.ID)
	return p.Store.Fleet.Release(ctx, p.self.ID, mine.Room)
}

func (r *room) hostedBy(t control.Type, instance string) control.Message {
	return control.Message{Type: t, Room: r.record.Room, Host: instance}
}

// betweenTicks has the loop make a call once the room's frame shows its seats.
func (r *room) betweenTicks(ctx context.Context, call func()) error {
	for done, over := false, false; sched.Sleep(ctx, 0); sched.Sleep(ctx, movePoll) {
		running := r.loop.do(func() {
			if over = !r.ticking; !over && !r.unticked {
				call()
				done = true
			}
		})
		if !running || over {
			return errOver
		}
		if done {
			return nil
		}
	}
	return ctx.Err()
}

// handOver takes a move's last two steps, or undoes them.
func (p *pod) handOver(ctx context.Context, r *room, c *capture, sent *replay.File, next *cluster.Room, address string) error {
	mine, a := r.listing.Load(), arrival{Room: next}
	passed, err := p.Store.Rooms.Transfer(ctx, next, mine.Owner)
	if err == nil && !passed {
		return errors.New("the directory does not list it as this pod's")
	}
	if err == nil {
		err = r.betweenTicks(ctx, func() {
			r.pause()
			r.copyTo(c)
			a.Handover, a.Replay = r.core.Handover(), restOf(r.recordedSoFar(), sent)
		})
	}
	if err == nil {
		a.Checkpoint = c.code(r.game)
		if err = callHandOver.Ask(ctx, p.Network(), address, a); err == nil {
			return nil
		}
	}

	back := next.Next(p.self)
	if a.Handover != nil {
		// The target may have stepped it before it failed, and its ticks are not these.
		back.Restores++
		r.loop.do(func() { r.resumeAfresh(back.Restores) })
	}
	r.listing.Store(back)
	p.persist(r, "taking a room back", func() error {
		_, err := p.Store.Rooms.Transfer(p.afterlife, back, mine.Owner, next.Owner) // if not, its next checkpoint finds out why
		return err
	})
	return err
}

// resumeAfresh goes on with a paused room in a new epoch.
func (r *room) resumeAfresh(restores int) {
	r.restores = restores
	config, _ := r.configure() // it has worked before
	r.core = authority.Restore(config, r.core.Frame())
	for i := range r.seats {
		if s := &r.seats[i]; s.session != "" {
			r.core.Attach(i)
			s.linksChanged()
		}
	}
	r.run()
}
