package presentation

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A body that is astray follows the game's own physics, from the pose that was
// drawn and not the true one. The view steps a copy of each predicted frame
// with that pose put in, and takes nothing from the result but the next pose.

// maxUnseen is how many ticks of such flight are made up for. After a longer
// pause there is no motion on screen left to keep.
const maxUnseen = 16

// fly brings the bodies that are astray up to the present.
func (v *view) fly() {
	if behind := v.timeline.Present().Sub(v.flownTo); v.astray && (behind > maxUnseen || behind < 0) {
		v.astray = false
		for i := range v.bodies {
			v.bodies[i].astray = false
		}
	}
	for ; v.astray && v.flownTo != v.timeline.Present(); v.flownTo++ {
		v.stepAstray(v.timeline.Frame(v.flownTo))
		for i := range v.bodies {
			v.bodies[i].own = v.bodies[i].ownNext
		}
	}
	v.flownTo = v.timeline.Present()
}

// flyNext finds where they will be a tick after the present.
func (v *view) flyNext() {
	if v.astray {
		v.stepAstray(v.present())
	}
}

func (v *view) stepAstray(from sim.Frame) {
	v.scratch.Set(from)
	v.astray = false
	for i := range v.bodies {
		if b := &v.bodies[i]; b.astray {
			*bodyIn(v.scratch, b.at), v.astray = b.own, true
		}
	}
	v.timeline.StepCopy(v.scratch)
	for i := range v.bodies {
		b := &v.bodies[i]
		if b.ownNext = *bodyIn(v.scratch, b.at); b.astray && placed(&b.own, &b.ownNext) {
			truth := bodyIn(from, b.at)
			b.astray, b.offset, b.turn = false, b.offset.Add(b.own.Pos.Sub(truth.Pos)), shortWay(b.turn+b.own.Angle-truth.Angle)
		}
	}
}

// placed reports whether the rules, and not its speed, took a body to its next
// pose, as when a hand takes it. That ends its flight.
func placed(from, to *physics.Body) bool {
	return continuous(from, to) && from.Pos.Dist(to.Pos) > max(from.Vel.Len(), to.Vel.Len())+width(to)/8
}
