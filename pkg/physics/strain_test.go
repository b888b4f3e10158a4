package physics_test

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// walls are three kinds of wall whose near side is at x = 2.
var walls = map[string]physics.Part{
	"chain":   rough.Chain(at(2, -50), at(2, 50)),
	"box":     rough.Box(at(3, 0), num(2), num(100)),
	"outline": rough.Outline(at(2, -50), at(4, -50), at(4, 50), at(2, 50)),
}

// tether adds a ball of radius 0.5 on the floor, and a taut rope from it to a point behind the wall.
func tether(wall physics.Part) (*rig, *physics.Body, *physics.Joint) {
	r := newRig(gravity, wall, floor)
	b := r.add(ball(1, 0.5, 0.5))
	return r, b, r.join(r.scene().Rope(nil, b, vec(10, 0.5), b.Pos, num(9)))
}

func TestShortenedRopeStopsAtAWallAndBearsAStrain(t *testing.T) {
	for name, wall := range walls {
		for _, rate := range []float64{0.0015, 0.003, 0.1, 3} {
			t.Run(fmt.Sprint(name, " at ", rate), func(t *testing.T) {
				r, b, rope := tether(wall)
				var furthest fixed.Num
				for range 400 {
					rope.Limit.Upper = max(rope.Limit.Upper-num(rate), num(5))
					r.step()
					furthest = max(furthest, b.Pos.X)
				}
				near(t, "the furthest X", furthest, 1.5, 0.02)
				near(t, "the force", rope.Force(), r.gap(), 0.02)
				rope.Limit.Upper = num(20)
				r.run(5)
				near(t, "the speed once the rope is slack", b.Vel.Len(), 0, 0.01)
				near(t, "the force once it is slack", rope.Force(), 0, 0)
			})
		}
	}
}

func TestJointThatAWallHoldsApartBreaks(t *testing.T) {
	for name, pull := range map[string]func(j *physics.Joint){
		"a shortened rope": func(j *physics.Joint) { j.Limit.Upper -= num(0.1) },
		"a moved anchor":   func(j *physics.Joint) { j.AnchorA.X += num(0.1) },
		"a shortened rod": func(j *physics.Joint) {
			j.Limit.On = false
			j.Length -= num(0.1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, b, joint := tether(walls["box"])
			joint.BreakForce = num(2)
			for tick := 1; tick <= 30; tick++ {
				pull(joint)
				r.step()
				if tick == 20 {
					expect.Equal(t, "broken at a gap of 1.5", joint.Broken, false)
				}
			}
			expect.Equal(t, "broken at a gap of 2.5", joint.Broken, true)
			near(t, "X", b.Pos.X, 1.5, 0.02)
		})
	}
}
