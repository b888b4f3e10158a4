package tape

import (
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tinyfmt"
)

// A Player simulates a tape again, and checks each block's hash on the way. It keeps
// some of the frames that it passes, so that it can soon be at any tick again.
type Player struct {
	tape   Tape
	ticks  int
	runner *sim.Runner
	record *sim.Record
	place

	keyframes []place // one for every so many ticks, as far as it has played
	every     int
	sound     int
}

// A place is all that changes as a tape plays.
type place struct {
	frame   sim.Frame
	played  int // ticks since the first frame
	block   int // the next to open
	left    int // ticks in the open one
	records bitio.Reader
}

// NewPlayer returns a player at a tape's first frame, which keeps up to about
// memory bytes of other frames.
func NewPlayer(g *sim.Game, t Tape, memory int) (*Player, error) {
	first, err := DecodeFrame(g, t.First)
	if err != nil {
		return nil, err
	}
	p := &Player{tape: t, ticks: t.Ticks(), runner: g.NewRunner(), record: g.NewRecord(), place: place{frame: first}}
	p.every = max(g.TickRate, p.ticks/max(1, memory/len(first.Bytes))+1)
	p.keep()
	return p, nil
}

// Frame returns the match as it now is. The caller must not change it.
func (p *Player) Frame() sim.Frame { return p.frame }

// Ticks returns how many ticks the tape has.
func (p *Player) Ticks() int { return p.ticks }

// Played returns how many of them the frame is after the first.
func (p *Player) Played() int { return p.played }

// Sound returns how many ticks have played with no sign of a fault.
func (p *Player) Sound() int { return p.sound }

func (p *Player) keep() {
	kept := p.place
	kept.frame = p.runner.Game.NewFrame()
	kept.frame.Set(p.frame)
	p.keyframes = append(p.keyframes, kept)
}

func (p *Player) rewind(to place) {
	frame := p.frame
	frame.Set(to.frame)
	p.place, p.frame = to, frame
}

// Seek makes the frame the one so many ticks after the first.
func (p *Player) Seek(played int) error {
	if played < 0 || played > p.ticks {
		return tinyfmt.Error("it has %v ticks, and not %v", p.ticks, played)
	}
	if nearest := p.keyframes[min(played/p.every, len(p.keyframes)-1)]; played < p.played || nearest.played > p.played {
		p.rewind(nearest)
	}
	for p.played < played {
		if _, err := p.Step(); err != nil {
			return err
		}
	}
	return nil
}

// Step plays one tick, and returns its events, which are valid until the next. After
// an error, the player is back at its first frame.
func (p *Player) Step() (events []sim.Event, err error) {
	if p.played == p.ticks {
		return nil, tinyfmt.Error("it ends after %v ticks", p.ticks)
	}
	tick := p.frame.Tick().Add(1)
	defer func() {
		// A match that ended in a panic does so again, and a forged frame can cause one.
		if cause := recover(); cause != nil {
			err = tinyfmt.Error("the game's Step panics at tick %v: %v", tick, cause)
		}
		if err != nil {
			p.rewind(p.keyframes[0])
		}
	}()
	if p.left == 0 {
		p.left, p.records = p.tape.Blocks[p.block].Ticks, bitio.NewReader(p.tape.Blocks[p.block].Records)
		p.block++
	}
	p.record.Repeat(p.frame)
	p.record.ReadChanges(&p.records)
	if p.left--; p.records.Err() != nil || (p.left == 0 && p.records.End() != nil) {
		return nil, tinyfmt.Error("it is corrupt: the record of tick %v cannot be read", tick)
	}
	events = p.runner.Step(p.frame, p.record)
	p.played++
	if b := p.tape.Blocks[p.block-1]; p.left == 0 && p.frame.Hash() != b.Hash {
		p.sound = p.played - b.Ticks
		return nil, tinyfmt.Error("somewhere from tick %v to %v it leaves the course that the match took; "+
			"the game's Step is not deterministic, or has changed without a new build id", tick.Add(1-b.Ticks), tick)
	}
	if p.sound = max(p.sound, p.played); p.played == len(p.keyframes)*p.every {
		p.keep()
	}
	return events, nil
}
