package roomd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tape"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	checkpointFormat = 1
	// A room is saved in the first round after saveEvery, or after a change of seats.
	saveEvery = 900 * netcode.Millisecond
	saveRound = 100 * time.Millisecond
	// When Redis is fuller than shedAbove, checkpoints make way for all else.
	shedAbove   = 0.9
	memoryEvery = 5 * time.Second
	// A room that has run this long on a pod is not what crashed the last one.
	probation = 30 * netcode.Second
)

// A checkpoint is a room between two ticks, in JSON.
type checkpoint struct {
	Format     int                `json:"v"`
	Frame      []byte             `json:"frame"`
	AgeMS      int64              `json:"age_ms"`
	Seats      []savedSeat        `json:"seats"`
	Attended   bool               `json:"attended"`
	Departures int                `json:"departures,omitzero"`
	Leavers    []control.Standing `json:"leavers,omitzero"`
}

type savedSeat struct {
	control.Occupant
	Late   bool  `json:"late,omitzero"`
	HeldMS int64 `json:"held_ms,omitzero"` // what is left of the wait for a player who has no link
	// Only a move has a use for these.
	Session string `json:"session,omitzero"`
	Relay   bool   `json:"relay,omitzero"`
	Direct  bool   `json:"direct,omitzero"`
}

// A capture is a checkpoint as the loop copies it, before it is coded.
type capture struct {
	checkpoint
	frame  sim.Frame
	proven bool              // the room is past its probation
	links  []cluster.Quality // by seat
}

func (r *room) newCapture() *capture {
	q := r.record.Queue
	return &capture{frame: r.pod.games[q.Game].NewFrame(), links: make([]cluster.Quality, q.Seats()), checkpoint: checkpoint{Seats: make([]savedSeat, q.Seats())}}
}

// copyTo does not allocate. It needs a room whose frame shows its seats.
func (r *room) copyTo(c *capture) {
	now := r.loop.now
	c.frame.Set(r.core.Frame())
	c.AgeMS, c.proven = int64((now-r.began)/netcode.Millisecond), now-r.arrived > probation
	c.Attended, c.Departures, c.Leavers = r.attended, r.departures, r.leavers
	for i := range r.seats {
		s := &r.seats[i]
		c.Seats[i] = savedSeat{Occupant: s.Occupant, Late: s.late, Session: s.session, Relay: s.stream != nil, Direct: s.channel != nil && s.channel.open}
		c.links[i] = s.gauge.quality
		if c.links[i].Link = s.link(); s.heldUntil != 0 {
			c.Seats[i].HeldMS = int64(max((s.heldUntil-now)/netcode.Millisecond, 1))
		}
	}
}

func (c *capture) code(g *sim.Game) checkpoint {
	coded := c.checkpoint
	coded.Format, coded.Frame = checkpointFormat, tape.EncodeFrame(g, c.frame)
	return coded
}

func (c *capture) glance() cluster.RoomSummary {
	g := cluster.RoomSummary{Tick: int(c.frame.Tick()), AgeMS: c.AgeMS}
	for i, s := range c.Seats {
		if s.Player != "" {
			g.People = append(g.People, cluster.SeatSummary{Occupant: s.Occupant, Quality: c.links[i]})
		} else if s.Bot {
			g.Bots++
		}
	}
	return g
}

// frame checks a checkpoint against its room, and returns its frame.
func (c *checkpoint) frame(g *sim.Game, seats int) (sim.Frame, error) {
	if c.Format != checkpointFormat {
		return sim.Frame{}, fmt.Errorf("its checkpoint has format %d, and this release reads format %d", c.Format, checkpointFormat)
	}
	if len(c.Seats) != seats {
		return sim.Frame{}, errors.New("its checkpoint is of another room")
	}
	return tape.DecodeFrame(g, c.Frame)
}

// adopt takes all but the frame from a checkpoint. A seat keeps its links only if
// it still has the same session.
func (r *room) adopt(c *checkpoint) {
	now := r.loop.now
	r.began, r.attended, r.departures, r.leavers = now-netcode.Time(c.AgeMS)*netcode.Millisecond, c.Attended, c.Departures, c.Leavers
	for i, saved := range c.Seats {
		s := &r.seats[i]
		if s.session != saved.Session {
			s.dismiss(r.detached())
		}
		s.Occupant, s.late, s.session, s.heldUntil = saved.Occupant, saved.Late, saved.Session, 0
		if s.Player == "" {
			continue
		}
		if s.chat = newChatLimit(); saved.HeldMS > 0 {
			s.heldUntil = now + netcode.Time(saved.HeldMS)*netcode.Millisecond
		}
		s.linksChanged()
	}
	r.changes++
}

// keepSaving writes checkpoints until ctx ends. Each also tells the pod whether the
// room is still its own.
func (p *pod) keepSaving(ctx context.Context) error {
	trouble := process.FailureLog{Log: p.Log, What: "saving checkpoints"}
	memory := process.FailureLog{Log: p.Log, What: "finding room in Redis for checkpoints"}
	var shedding bool
	var askedAt time.Time
	for sched.Sleep(ctx, saveRound) {
		due := p.captureDue()
		if len(due) == 0 {
			continue
		}
		if time.Since(askedAt) > memoryEvery {
			shedding, askedAt = p.Store.Memory(ctx).Share > shedAbove, time.Now()
		}
		err := p.save(ctx, due, shedding)
		if redis.IsOOMError(err) && !shedding {
			shedding, err = true, p.save(ctx, due, true)
		}
		if !trouble.Note(ctx, err) || shedding {
			p.metrics.failedSaves.Add(float64(len(due)))
		}
		if shedding {
			memory.Note(ctx, errors.New("it is nearly full, so a crash of this pod would end its matches"))
		} else {
			memory.Note(ctx, nil)
		}
	}
	return nil
}

func (p *pod) captureDue() []*room {
	for _, r := range p.gather(func(r *room) bool { return r.captured == nil }) {
		r.captured = r.newCapture()
	}
	return p.gather(func(r *room) bool {
		due := r.captured != nil && !r.unticked && r.loop.now >= r.saveAt
		if due {
			r.copyTo(r.captured)
			r.saveAt = r.loop.now + saveEvery
		}
		return due
	})
}

func (p *pod) save(ctx context.Context, rooms []*room, shedding bool) error {
	checkpoints := make([]cluster.Checkpoint, len(rooms))
	for i, r := range rooms {
		if listing := r.listing.Load(); r.captured.proven && listing.Crashes > 0 {
			cleared := *listing
			cleared.Crashes = 0
			r.listing.CompareAndSwap(listing, &cleared)
		}
		checkpoints[i] = cluster.Checkpoint{Room: r.listing.Load(), Summary: r.captured.glance()}
		if !shedding {
			checkpoints[i].State, _ = json.Marshal(r.captured.code(r.game)) // it holds nothing that cannot be
		}
	}
	standings, err := p.Store.Rooms.Save(ctx, checkpoints...)
	for i, standing := range standings {
		if standing != cluster.Owned {
			err = errors.Join(err, p.defend(ctx, rooms[i]))
		}
	}
	return err
}

// defend deals with a room that the directory does not list as this pod's. Either
// Redis has forgotten, or the room has gone on elsewhere.
func (p *pod) defend(ctx context.Context, r *room) error {
	if !r.passing.TryLock() { // or it is being moved, or its end written
		return nil
	}
	defer r.passing.Unlock()
	holders := make([]string, len(r.captured.Seats))
	for i, s := range r.captured.Seats {
		holders[i] = s.Player
	}
	owned, err := p.Store.Rooms.Reassert(ctx, r.listing.Load(), holders)
	if err != nil {
		return err
	}
	r.loop.do(func() {
		if r.saveAt = 0; !owned && r.outcome == nil {
			r.log.Warn("dropped a room that has ended or has a newer owner")
			r.drop(r.detached())
		}
	})
	return nil
}
