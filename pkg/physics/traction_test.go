package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// addWagon adds a cup of mass 10 on two wheels, which stand on the floor. Its deck is at y = 1.
func (r *rig) addWagon(suspension physics.Spring) *physics.Body {
	wagon := r.addShape(cup, 0, 0.8)
	wagon.Mass = num(10)
	for _, x := range []float64{-1.5, 1.5} {
		wheel := r.add(physics.Body{Pos: vec(x, 0.4), Radius: num(0.4), Friction: fixed.One})
		r.join(r.scene().Wheel(wagon, wheel, at(0, 1), suspension))
	}
	return wagon
}

func (r *rig) momentumAlongX() (sum float64) {
	for i := range r.bodies {
		sum += massOf(&r.bodies[i]) * r.bodies[i].Vel.X.Float()
	}
	return sum
}

// eachRider runs a test with a box and with a capsule, each with its feet at a point above some ground.
func eachRider(t *testing.T, name string, ground physics.Part, x, y float64, test func(*testing.T, walker)) {
	t.Helper()
	for _, shape := range []string{"box", "capsule"} {
		t.Run(name+"/"+shape, func(t *testing.T) { test(t, newRig(gravity, ground).addWalker(shape, x, y)) })
	}
}

func TestIdleRiderAddsNoEnergy(t *testing.T) {
	soft := physics.Spring{Period: num(10), Damping: num(0.7)}
	for name, addGround := range map[string]func(r *rig){
		"a sprung wagon": func(r *rig) { r.addWagon(soft) },
		"a sloping cart": func(r *rig) { r.addCart(-0.4, 0.4, physics.Spring{}) },
		"a swing": func(r *rig) {
			seat := r.add(crate(0, 1, 3, 0.3))
			r.join(r.scene().Revolute(nil, seat, at(0, 5)))
		},
	} {
		eachRider(t, name, floor, 0.3, 1.3, func(t *testing.T, w walker) {
			w.body.Mass = num(5)
			addGround(w.rig)
			start, gain := w.energy(), 0.0
			for range 600 {
				w.step()
				gain = max(gain, w.energy()-start)
			}
			atMost(t, "the height that the gain would lift the rider to", gain/(5*weight), 0.005)
			near(t, "X", w.body.Pos.X, 0, 1)
		})
	}
}

func TestPushingAWagonFromInsideDoesNotDriveIt(t *testing.T) {
	// Steering in the air pushes on nothing, so each hop may give the wagon a very little speed.
	for jump, drift := range map[float64]float64{0: 0.0001, 0.08: 0.005} {
		eachRider(t, fmt.Sprint("jumping at ", jump), floor, 0, 1, func(t *testing.T, w walker) {
			wagon := w.addWagon(physics.Spring{})
			w.run(20)
			w.Speed = num(0.1)
			for tick := range 300 {
				if w.OnGround && tick > 10 {
					w.Jump = num(jump)
				}
				w.step()
			}
			near(t, "the wagon's speed", wagon.Vel.X, 0, drift)
			near(t, "the rider's place in it", w.body.Pos.X-wagon.Pos.X, 0.4, 0.02)
		})
	}
}

func TestWalkingOnARaftOnIceKeepsMomentum(t *testing.T) {
	ice := physics.Surface{}.Box(at(0, -1), num(400), num(2))
	for name, addRaft := range map[string]func(r *rig){
		"a bare raft":  func(r *rig) { r.add(crate(0, 0.1, 40, 0.2)).Mass = num(5) },
		"a light raft": func(r *rig) { r.add(crate(0, 0.1, 40, 0.2)).Mass = num(0.2) },
		"its own wall": func(r *rig) { r.addShape(cup, 0, 0).Mass = num(5) },
		"a welded wall": func(r *rig) {
			raft, wall := r.add(crate(0, 0.1, 40, 0.2)), r.add(crate(2, 0.7, 1, 1))
			raft.Mass = num(5)
			r.join(r.scene().Weld(raft, wall, wall.Pos))
		},
	} {
		eachRider(t, name, ice, 0, 0.2, func(t *testing.T, w walker) {
			addRaft(w.rig)
			w.run(5)
			var worst float64
			for _, speed := range []float64{0.1, -0.1, 0} {
				for range 100 {
					w.walk(t, speed, 1)
					worst = max(worst, math.Abs(w.momentumAlongX()))
				}
			}
			atMost(t, "the momentum", worst, 0.005)
		})
	}
}

func TestCharacterWalksAtItsSpeedOnMovableGroundAndPushesItBack(t *testing.T) {
	eachRider(t, "a raft", physics.Surface{}.Box(at(0, -1), num(400), num(2)), 0, 0.2, func(t *testing.T, w walker) {
		raft := w.add(crate(0, 0.1, 40, 0.2))
		raft.Mass = num(3)
		w.run(5)
		w.walk(t, 0.1, 20)
		near(t, "the character's speed", w.body.Vel.X, 0.075, 0.001)
		near(t, "the raft's speed", raft.Vel.X, -0.025, 0.001)
	})
	eachRider(t, "a light board on a rough floor", floor, 0, 0.2, func(t *testing.T, w walker) {
		w.body.Mass = num(5)
		w.add(crate(0, 0.1, 40, 0.2)).Friction = fixed.One
		w.settle(t, 100)
		w.walk(t, 0.1, 20)
		near(t, "the character's speed", w.body.Vel.X, 0.1, 0.001)
	})
}

func TestLooseBallsDoNotLaunchACharacter(t *testing.T) {
	for _, mass := range []float64{0.01, 0.05, 0.1, 0.3, 1} {
		eachWalker(t, fmt.Sprint("mass ", mass), parts(floor), func(t *testing.T, w walker) {
			for i := range 8 {
				b := w.add(ball(2+float64(i), 0.12, 0.12))
				b.Mass, b.Friction = num(mass), fixed.Half
			}
			w.Speed = num(0.1)
			var fastest float64
			for range 200 {
				w.step()
				fastest = max(fastest, w.body.Vel.Len().Float())
			}
			atMost(t, "the top speed", fastest, 0.2)
			near(t, "X", w.body.Pos.X, 20, 4)
		})
	}
}
