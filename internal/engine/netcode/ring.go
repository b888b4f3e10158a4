package netcode

import "github.com/tickyard/tickyard/internal/engine/sim"

// A frameRing keeps the frames of the latest snapshots.
type frameRing struct {
	frames [baselines]sim.Frame
	count  int // ever pushed
}

func newFrameRing(g *sim.Game) frameRing {
	var r frameRing
	for i := range r.frames {
		r.frames[i] = g.NewFrame()
	}
	return r
}

func (r *frameRing) push(f sim.Frame) {
	r.frames[r.count%baselines].Set(f)
	r.count++
}

// pushTick is push for a frame of which only the tick matters.
func (r *frameRing) pushTick(tick sim.Tick) {
	r.frames[r.count%baselines].Header().Tick = tick
	r.count++
}

// newest and oldest need a ring that is not empty.
func (r *frameRing) newest() sim.Frame { return r.frames[(r.count-1)%baselines] }
func (r *frameRing) oldest() sim.Frame { return r.frames[max(0, r.count-baselines)%baselines] }

// around returns the newest frame that is no later than a tick, and the one
// after it. Beyond either end of the ring, both are the frame at that end.
func (r *frameRing) around(tick sim.Tick) (from, to sim.Frame) {
	to = r.newest()
	for n := r.count - 1; n >= max(0, r.count-baselines); n-- {
		if from = r.frames[n%baselines]; from.Tick().Sub(tick) <= 0 {
			break
		}
		to = from
	}
	return from, to
}

func (r *frameRing) find(tick sim.Tick) (sim.Frame, bool) {
	for n := r.count - 1; n >= max(0, r.count-baselines); n-- {
		if f := r.frames[n%baselines]; f.Tick() == tick {
			return f, true
		}
	}
	return sim.Frame{}, false
}
