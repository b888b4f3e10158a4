package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A walker is a rig with one character, who is 0.8 wide and 1.6 tall.
type walker struct {
	*rig
	*physics.Character
	body *physics.Body
}

// addWalker adds a character with its feet at a point.
func (r *rig) addWalker(shape string, x, y float64) walker {
	b := crate(x, y+0.8, 0.8, 1.6)
	if shape == "capsule" {
		b = r.Body(pill)
		b.Pos = vec(x, y+0.8)
	}
	body := r.add(b)
	r.characters = append(r.characters, r.scene().Character(body))
	return walker{r, &r.characters[len(r.characters)-1], body}
}

// eachWalker runs a test with a box and with a capsule, each standing at the origin of a level.
func eachWalker(t *testing.T, name string, level []physics.Part, test func(*testing.T, walker)) {
	t.Helper()
	for _, shape := range []string{"box", "capsule"} {
		t.Run(name+"/"+shape, func(t *testing.T) {
			w := newRig(gravity, level...).addWalker(shape, 0, 0)
			w.run(2)
			test(t, w)
		})
	}
}

func (w walker) feet() fixed.Num { return w.body.Pos.Y - num(0.8) }

// walk fails if the character leaves the ground.
func (w walker) walk(t *testing.T, speed float64, ticks int) {
	t.Helper()
	w.Speed = num(speed)
	for tick := range ticks {
		w.step()
		if !w.OnGround {
			t.Fatalf("tick %d: off the ground at %v", tick, w.body.Pos)
		}
	}
}

func parts(list ...physics.Part) []physics.Part { return list }

// ramp is level up to x = 2, rises by 3 at an angle in degrees, and is level again.
func ramp(degrees float64) []physics.Part {
	top := 2 + 3/math.Tan(degrees*math.Pi/180)
	return parts(rough.Outline(at(-50, -1), at(90, -1), at(90, 3), vec(top, 3), at(2, 0), at(-50, 0)))
}

func TestCharacterWalksUpAndDownSlopesWithoutLeavingThem(t *testing.T) {
	for _, degrees := range []float64{15, 45, 50} {
		for _, speed := range []float64{0.03, 0.2} {
			eachWalker(t, fmt.Sprint(degrees, "° at ", speed), ramp(degrees), func(t *testing.T, w walker) {
				w.walk(t, speed, int(16/speed))
				near(t, "the height at the top", w.feet(), 3, 0.01)
				w.walk(t, -speed, int(18/speed))
				near(t, "the height at the bottom", w.feet(), 0, 0.01)
			})
		}
	}
}

func TestCharacterKeepsItsSpeedAlongASlopeAndStandsStillOnIt(t *testing.T) {
	eachWalker(t, "40°", ramp(40), func(t *testing.T, w walker) {
		w.walk(t, 0.1, 25)
		start := w.body.Pos
		w.walk(t, 0.1, 20)
		near(t, "the distance walked", w.body.Pos.Dist(start), 2, 0.01)
		near(t, "the normal's Y", w.GroundNormal.Y, math.Cos(40*math.Pi/180), 0.001)
		start = w.body.Pos
		w.walk(t, 0, 100)
		near(t, "the slide", w.body.Pos.Dist(start), 0, 0.002)
		w.settle(t, 0)
	})
}

func TestCharacterCannotClimbASteepSlope(t *testing.T) {
	for _, degrees := range []float64{55, 80} {
		eachWalker(t, fmt.Sprint(degrees), ramp(degrees), func(t *testing.T, w walker) {
			w.walk(t, 0.2, 100)
			near(t, "the height after walking", w.feet(), 0, 0.01)
			var highest fixed.Num
			for range 300 {
				if w.OnGround {
					w.body.Vel.Y = num(0.15)
				}
				w.step()
				highest = max(highest, w.feet())
			}
			near(t, "the height of the jumps", highest, 1.05, 0.15)
			w.body.Teleport(vec(1.4+2.5/math.Tan(degrees*math.Pi/180), 3.4))
			w.body.Vel = fixed.Vec{}
			w.run(50)
			near(t, "the height after sliding down", w.feet(), 0, 0.01)
		})
	}
}

func TestCharacterTakesStairs(t *testing.T) {
	boxes, points := parts(floor), []fixed.Vec{at(-50, 0)}
	for i := range 8 {
		x, y := 2+0.5*float64(i), 0.28*float64(i+1)
		boxes = append(boxes, rough.Box(vec(x+20, y-0.14), num(40), num(0.28)))
		points = append(points, vec(x, y-0.28), vec(x, y))
	}
	for name, level := range map[string][]physics.Part{"boxes": boxes, "chain": parts(rough.Chain(append(points, vec(50, 2.24))...))} {
		for _, speed := range []float64{0.01, 0.1, 0.25} {
			eachWalker(t, fmt.Sprint(name, " at ", speed), level, func(t *testing.T, w walker) {
				w.walk(t, speed, int(9/speed))
				near(t, "the height at the top", w.feet(), 2.24, 0.01)
				w.walk(t, -speed, int(10/speed))
				near(t, "the height at the bottom", w.feet(), 0, 0.01)
			})
		}
	}
}

func TestCharacterIsStoppedByAHighStepOrALowCeiling(t *testing.T) {
	for name, level := range map[string][]physics.Part{
		"high step":   parts(floor, rough.Box(at(4, 0), num(4), num(0.7))),
		"wall":        parts(floor, rough.Box(at(4, 0), num(4), num(9))),
		"low ceiling": parts(floor, rough.Box(at(4, 0), num(4), num(0.5)), rough.Box(vec(0, 2.15), num(20), num(1))),
	} {
		eachWalker(t, name, level, func(t *testing.T, w walker) {
			w.walk(t, 0.1, 100)
			near(t, "X", w.body.Pos.X, 1.65, 0.06)
			near(t, "the height", w.feet(), 0, 0.06)
		})
	}
}

func TestCharacterJumpsAndFallsOffALedge(t *testing.T) {
	ledge := physics.Surface{Tag: 5}.Box(at(0, -1), num(4), num(2))
	eachWalker(t, "ledge", parts(ledge, physics.Surface{Tag: 6}.Chain(at(-9, -2), at(30, -2))), func(t *testing.T, w walker) {
		expect.Equal(t, "the ground's tag", w.GroundTag, 5)
		expect.Equal(t, "the ground", w.Ground, physics.BodyID{Group: physics.Level})
		w.body.Vel.Y = num(0.2)
		airborne := 0
		for w.step(); !w.OnGround && airborne < 100; w.step() {
			airborne++
		}
		near(t, "the ticks in the air", fixed.Int(airborne), 38, 1)
		w.Speed = num(0.1)
		w.run(30)
		expect.Equal(t, "on the ground past the ledge", w.OnGround, false)
		w.run(30)
		expect.Equal(t, "the lower ground's tag", w.GroundTag, 6)
	})
}

func TestCharacterAccelerates(t *testing.T) {
	eachWalker(t, "floor", parts(floor), func(t *testing.T, w walker) {
		w.Acceleration, w.AirAcceleration = num(0.01), 0
		w.walk(t, 0.2, 10)
		near(t, "the speed", w.body.Vel.X, 0.1, 0.001)
		w.body.Vel.Y, w.Speed = num(0.2), num(-0.2)
		w.run(20)
		near(t, "the speed in the air", w.body.Vel.X, 0.1, 0.001)
	})
}

func TestCharacterRidesAPlatform(t *testing.T) {
	for _, vel := range []fixed.Vec{vec(0.1, 0), vec(0, 0.1), vec(0, -0.2), vec(-0.05, 0.05)} {
		eachWalker(t, vel.String(), nil, func(t *testing.T, w walker) {
			platform := w.addShape(lift, 0, -0.2)
			platform.Immovable = true
			w.run(10)
			offset := w.body.Pos.Sub(platform.Pos)
			for _, way := range []fixed.Vec{vel, vel.Neg(), {}} {
				platform.Vel = way
				w.walk(t, 0, 40)
				near(t, "the slip", w.body.Pos.Sub(platform.Pos).Dist(offset), 0, 0.01)
			}
			expect.Equal(t, "the ground", w.scene().Body(w.Ground), platform)
			platform.Vel = vel
			w.walk(t, 0.05, 20)
			near(t, "the distance walked on it", w.body.Pos.X-platform.Pos.X, 1, 0.01)
			w.Speed, w.body.Vel.Y = 0, vel.Y+num(0.15)
			w.run(40)
			near(t, "the place after a jump", w.body.Pos.X-platform.Pos.X, 1, 0.01)
		})
	}
}

func TestCharacterJumpsThroughAndDropsThroughAOneWayPlatform(t *testing.T) {
	oneWay := physics.Surface{OneWay: at(0, 1)}
	for name, platform := range map[string]physics.Part{
		"chain": oneWay.Chain(at(-3, 2), at(3, 2)), "box": oneWay.Box(vec(0, 1.85), num(6), num(0.3)),
	} {
		eachWalker(t, name, parts(floor, platform), func(t *testing.T, w walker) {
			w.body.Vel.Y = num(0.18)
			w.run(60)
			near(t, "the height after a low jump", w.feet(), 0, 0.01)
			w.body.Vel.Y = num(0.25)
			w.run(60)
			near(t, "the height after a high one", w.feet(), 2, 0.01)
			w.walk(t, 0.05, 20)
			for range 2 { // The second time, it is on the floor.
				w.Drop = true
				w.run(30)
				near(t, "the height after dropping", w.feet(), 0, 0.01)
			}
		})
	}
}

func TestCharacterPushesACrateAndCrossesABridge(t *testing.T) {
	eachWalker(t, "crate", parts(floor), func(t *testing.T, w walker) {
		box := w.add(crate(2, 0.5, 1, 1))
		w.walk(t, 0.05, 200)
		near(t, "the crate's X", box.Pos.X, 10, 1.5)
	})
	banks := parts(rough.Box(vec(-3, -1), num(10), num(2)), rough.Box(vec(17, -1), num(10), num(2)))
	eachWalker(t, "bridge", banks, func(t *testing.T, w walker) {
		w.body.Mass = 5 * fixed.One
		w.addBridge(2, -0.125, 10)
		w.walk(t, 0.1, 70)
		w.Speed = 0
		w.settle(t, 600)
		w.walk(t, 0.1, 80)
		near(t, "X", w.body.Pos.X, 15, 0.3)
	})
}

func TestCharacterWalksWhenYPointsDown(t *testing.T) {
	r := newRig(gravity.Neg(), rough.Chain(at(-5, 0), at(2, 0), at(5, -2), at(50, -2)))
	w := r.addWalker("capsule", 0, -1.6)
	w.run(2)
	w.walk(t, 0.1, 100)
	near(t, "Y", w.body.Pos.Y, -2.8, 0.01)
}

func TestDegenerateCharactersAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(w walker){
		"does not have":   func(w walker) { w.characters[0].Body.Index = 3 },
		"radians":         func(w walker) { w.MaxSlope = 45 * fixed.One },
		"negative":        func(w walker) { w.StepHeight = -1 },
		"Scene.Character": func(w walker) { *w.Character = physics.Character{MaxSlope: fixed.One} },
		"gravity":         func(w walker) { w.World = current(fixed.Vec{}) },
	} {
		w := newRig(gravity).addWalker("box", 0, 0)
		spoil(w)
		mentions(t, panicOf(w.step), want)
	}
}

func TestWedgedCharacterStandsAndJumps(t *testing.T) {
	for name, level := range map[string][]physics.Part{
		"a V":              parts(rough.Chain(vec(-3, 0.2), at(0, -5), vec(3, 0.2))),
		"a narrow V":       parts(rough.Chain(at(-1, 1), at(0, -5), at(1, 1))),
		"a wall and slope": parts(rough.Chain(at(-1, 9), at(-1, -5), vec(2, 0.2))),
		"two boulders":     parts(rough.Circle(vec(-2.1, -2), num(2)), rough.Circle(vec(2.1, -2), num(2))),
	} {
		eachWalker(t, name, level, func(t *testing.T, w walker) {
			w.settle(t, 200)
			bottom := w.feet().Float()
			for _, speed := range []float64{0.1, -0.1, 0} {
				w.walk(t, speed, 20)
			}
			near(t, "the height after pushing at both sides", w.feet(), bottom, 0.02)
			w.Jump = num(0.25)
			w.run(25)
			near(t, "the height of a jump", w.feet(), bottom+3, 0.05)
		})
	}
}

func TestCharacterDropsThroughAOneWaySlope(t *testing.T) {
	for _, rise := range []float64{0.5, 1, 1.15} {
		slope := physics.Surface{OneWay: at(0, 1)}.Chain(vec(-9, -1-9*rise), vec(9, -1+9*rise))
		for _, speed := range []float64{0, 0.2, -0.2} {
			eachWalker(t, fmt.Sprint("rising ", rise, " at ", speed), parts(slope), func(t *testing.T, w walker) {
				w.run(30)
				w.walk(t, speed, 5)
				w.Drop = true
				expect.Equal(t, "the ticks in the air", w.airTime(30), 30)
				atMost(t, "the height above the slope", w.feet().Float()+1-w.body.Pos.X.Float()*rise, -2)
			})
		}
	}
}

// airTime steps until the character is on the ground, and returns for how many ticks it was not.
func (w walker) airTime(limit int) int {
	for tick := range limit {
		w.step()
		if w.OnGround {
			return tick
		}
	}
	return limit
}

func TestJumpIsRelativeToTheGround(t *testing.T) {
	for _, rise := range []float64{0, 0.15, -0.15} {
		eachWalker(t, fmt.Sprint("a lift rising at ", rise), nil, func(t *testing.T, w walker) {
			platform := w.addShape(lift, 0, -0.2)
			platform.Immovable = true
			w.run(10)
			platform.Vel.Y = num(rise)
			w.run(10)
			w.Jump = num(0.2)
			near(t, "the ticks in the air", fixed.Int(w.airTime(100)), 38, 1)
		})
	}
	for _, speed := range []float64{0.1, 0.3, -0.3} {
		eachWalker(t, fmt.Sprint("a slope at ", speed), parts(rough.Chain(at(-60, -61), at(60, 59))), func(t *testing.T, w walker) {
			w.run(30)
			w.walk(t, speed, 10)
			w.Jump = num(0.2)
			w.step()
			near(t, "the upward speed", w.body.Vel.Y, 0.19+max(speed, 0)*math.Sqrt(0.5), 0.002)
			expect.Equal(t, "on the ground ten ticks later", w.airTime(10) < 10, false)
		})
	}
}

func TestJumpOpposesGravityAndWorksInTheAir(t *testing.T) {
	w := newRig(gravity.Neg(), rough.Chain(at(-5, 0), at(5, 0))).addWalker("capsule", 0, -1.6)
	w.run(2)
	for _, name := range []string{"the first jump", "the second jump"} {
		w.Jump = num(0.2)
		w.step()
		near(t, name, w.body.Vel.Y, -0.19, 0.001)
		expect.Equal(t, "Jump after a step", w.Jump, 0)
		w.run(25)
	}
}

func TestRespawnedCharacterForgetsItsPlatform(t *testing.T) {
	for name, respawn := range map[string]func(w walker){
		"teleported": func(w walker) {
			w.body.Teleport(at(-20, 10))
			w.body.Vel = fixed.Vec{}
		},
		"a fresh body": func(w walker) { *w.body = crate(-20, 10, 0.8, 1.6) },
		"absent for a tick": func(w walker) {
			*w.body = physics.Body{}
			w.step()
			*w.body = physics.Body{Pos: at(-20, 10), Radius: fixed.Half, Upright: true}
		},
	} {
		eachWalker(t, name, nil, func(t *testing.T, w walker) {
			platform := w.add(crate(0, -0.3, 4, 0.5))
			platform.Immovable, platform.Vel.X = true, num(0.1)
			w.run(10)
			respawn(w)
			w.run(30)
			near(t, "X", w.body.Pos.X, -20, 0)
			expect.Equal(t, "Upright", w.body.Upright, true)
			expect.Equal(t, "the ground in the air", w.Ground, physics.BodyID{Group: physics.NoGroup})
			expect.Equal(t, "the ground's body", w.scene().Body(w.Ground), nil)
		})
	}
}
