package physics_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// weight is that of a unit of mass.
var weight = -gravity.Y.Float()

func TestHingeStopsAtItsLimits(t *testing.T) {
	for _, side := range []float64{-1, 1} {
		r := newRig(gravity)
		door := r.add(crate(side, 0, 2, 0.2))
		j := r.join(r.scene().Revolute(nil, door, at(0, 0)))
		j.Limit = physics.Between(num(-0.5), num(0.7))
		r.settle(t, 200)
		want := map[float64]float64{-1: 0.7, 1: -0.5}[side]
		near(t, "the angle", r.scene().Coordinate(j), want, 0.005)
		near(t, "the force", j.Force(), weight, 1e-4)
		near(t, "the torque", j.Torque(), weight*math.Cos(want), 1e-4)
	}
}

func TestMotorReachesItsSpeedAtItsTorque(t *testing.T) {
	r := newRig(fixed.Vec{})
	wheel := r.add(ball(0, 0, 1))
	r.join(r.scene().Revolute(nil, wheel, at(0, 0))).Motor = physics.Motor{Speed: num(0.5), MaxForce: num(1.0 / 256)}
	r.run(32)
	near(t, "the spin on the way", wheel.Spin, 32.0/256/0.5, 0.001)
	r.run(100)
	near(t, "the final spin", wheel.Spin, 0.5, 1e-4)
}

func TestSlowMotorNeverRests(t *testing.T) {
	r := newRig(gravity)
	wheel := r.add(ball(0, 0, 1))
	r.join(r.scene().Revolute(nil, wheel, at(0, 0))).Motor = physics.Motor{Speed: 10, MaxForce: fixed.One}
	r.run(300)
	near(t, "the angle", wheel.Angle, 3000.0/65536, 0.001)
}

// crane returns a level arm of welded links, on a hinge that is its first joint.
func crane(links int, load float64) *rig {
	r := hangingChain(links, load)
	for i := 1; i < links; i++ {
		r.joints[i].Kind = physics.WeldJoint
	}
	return r
}

func TestCraneHoldsAndLiftsItsLoad(t *testing.T) {
	for _, links := range []int{2, 10} {
		for _, load := range []float64{1, 100} {
			t.Run(fmt.Sprint(links, " links and ", load), func(t *testing.T) {
				braked, limited := crane(links, load), crane(links, load)
				braked.joints[0].Motor.MaxForce = 100 * fixed.One
				limited.joints[0].Limit = physics.Between(0, fixed.One)
				for name, r := range map[string]*rig{"braked": braked, "limited": limited} {
					atMost(t, name+": the worst gap", r.settle(t, 200), 0.01)
					near(t, name+": the tip's height", r.bodies[links-1].Pos.Y, 0, 0.05)
				}
				braked.joints[0].Motor.Speed = num(0.01)
				braked.run(100)
				near(t, "the angle after lifting", braked.bodies[links-1].Angle, 1, 0.03)
			})
		}
	}
}

func TestArmOfManyMotorsHoldsItsLoad(t *testing.T) {
	for _, load := range []float64{1, 100} {
		r := hangingChain(12, load)
		for i := range r.joints {
			r.joints[i].Motor.MaxForce = 100 * fixed.One
		}
		r.settle(t, 200)
		near(t, fmt.Sprint("the tip's height under ", load), r.bodies[11].Pos.Y, 0, 0.05)
	}
}

func TestWeldedBodiesMoveAsOne(t *testing.T) {
	r := newRig(gravity, floor)
	a, b := r.add(crate(0, 4, 2, 0.4)), r.add(crate(1, 5, 0.4, 2))
	b.Angle, a.Spin = num(0.3), num(0.3)
	j := r.join(r.scene().Weld(a, b, at(1, 4)))
	atMost(t, "the worst gap", r.settle(t, 600), 0.01)
	near(t, "the bend", r.scene().Coordinate(j), 0, 0.005)
}

func TestSpringHasItsPeriodAndItsSag(t *testing.T) {
	const ticks = 60
	for name, build := range map[string]func(physics.Scene, *physics.Body) physics.Joint{
		"distance":  func(s physics.Scene, b *physics.Body) physics.Joint { return s.Distance(nil, b, at(0, 5), b.Pos) },
		"prismatic": func(s physics.Scene, b *physics.Body) physics.Joint { return s.Prismatic(nil, b, b.Pos, at(0, 1)) },
		"wheel": func(s physics.Scene, b *physics.Body) physics.Joint {
			return s.Wheel(nil, b, at(0, 1), physics.Spring{})
		},
	} {
		r := newRig(gravity)
		b := r.add(ball(0, 0, 0.5))
		b.Mass = 7 * fixed.One
		j := r.join(build(r.scene(), b))
		j.Spring.Period = fixed.Int(ticks)
		sag := weight * ticks * ticks / (4 * math.Pi * math.Pi)
		got := period(r, 4*ticks, func() fixed.Num { return b.Pos.Y + num(sag) })
		atMost(t, name+": the period's error", math.Abs(got/ticks-1), 0.02)
		j.Spring.Damping = fixed.One
		r.settle(t, 300)
		near(t, name+": the sag", -b.Pos.Y, sag, 0.01)
	}
}

func TestHingeSpringReturnsToItsRest(t *testing.T) {
	r := newRig(fixed.Vec{})
	b := r.add(crate(0, 0, 1, 1))
	b.Angle, b.Spin = fixed.One, num(0.1)
	r.join(r.scene().Revolute(nil, b, b.Pos)).Spring = physics.Spring{Period: num(30), Damping: fixed.Half}
	r.settle(t, 300)
	near(t, "the angle", b.Angle, 1, 0.005)
}

func TestRopeIsSlackUntilItIsTaut(t *testing.T) {
	r := newRig(gravity)
	b := r.add(ball(0, 2, 0.2))
	j := r.join(r.scene().Rope(nil, b, at(0, 0), b.Pos, 3*fixed.One))
	r.run(25)
	near(t, "the height after falling past the anchor", b.Pos.Y, 2-weight*25*26/2, 0.001)
	near(t, "the force while slack", j.Force(), 0, 0)
	atMost(t, "the worst stretch", r.settle(t, 100), 0.005)
	near(t, "the final height", b.Pos.Y, -3, 0.005)
}

func TestChainOfRopesCatchesAHeavyLoad(t *testing.T) {
	r := hangingBeads(10, 50)
	for i := range r.joints {
		r.joints[i].Limit = physics.Between(0, num(0.6))
	}
	atMost(t, "the worst stretch", r.run(600), 0.02)
}

func TestWinchReelsIn(t *testing.T) {
	r := newRig(gravity)
	b := r.add(ball(0, -5, 0.2))
	j := r.join(r.scene().Rope(nil, b, at(0, 0), b.Pos, 5*fixed.One))
	j.Motor = physics.Motor{Speed: num(-0.02), MaxForce: fixed.One}
	r.run(100)
	near(t, "the length", r.scene().Coordinate(j), 3, 0.01)
}

func TestSliderKeepsToItsAxisAndLimits(t *testing.T) {
	r := newRig(gravity)
	b := r.add(crate(0, 0, 1, 1))
	j := r.join(r.scene().Prismatic(nil, b, at(1, 0), at(3, 4)))
	j.Limit = physics.Between(-2*fixed.One, fixed.One)
	r.settle(t, 200)
	near(t, "the distance from the lower end", b.Pos.Dist(vec(-1.2, -1.6)), 0, 0.005)
	j.Motor = physics.Motor{Speed: num(0.05), MaxForce: num(0.007)}
	r.run(50)
	near(t, "the travel under a motor that is too weak", r.scene().Coordinate(j), -2, 0.005)
	j.Motor.MaxForce = num(0.1)
	atMost(t, "the worst gap", r.run(100), 0.005)
	near(t, "the travel under a strong one", r.scene().Coordinate(j), 1, 0.005)
	near(t, "the angle", b.Angle, 0, 0.005)
}

func TestJointFollowsAnImmovableBody(t *testing.T) {
	r := newRig(gravity)
	arm, car := r.add(crate(0, 0, 6, 0.2)), r.add(crate(3, -0.5, 1, 1))
	arm.Immovable, arm.Spin, arm.Vel.X = true, num(0.02), num(0.05)
	r.join(r.scene().Revolute(arm, car, at(3, 0)))
	atMost(t, "the worst gap", r.run(400), 0.01)
	near(t, "the arm's X", arm.Pos.X, 20, 0.01)
}

func TestJointsBreak(t *testing.T) {
	for name, tc := range map[string]struct {
		force, torque float64
		breaks        bool
	}{"never": {}, "under both": {0.021, 0.041, false}, "by force": {0.019, 0, true}, "by torque": {0, 0.039, true}} {
		r := newRig(gravity)
		shelf := r.add(crate(2, 0, 1, 0.2))
		shelf.Mass = 2 * fixed.One
		j := r.join(r.scene().Weld(nil, shelf, at(0, 0)))
		j.BreakForce, j.BreakTorque = num(tc.force), num(tc.torque)
		r.run(60)
		expect.Equal(t, name+": broken", j.Broken, tc.breaks)
		expect.Equal(t, name+": fallen", shelf.Pos.Y < -fixed.One, tc.breaks)
	}
}

func TestRestingMechanismWakes(t *testing.T) {
	for name, disturb := range map[string]func(r *rig){
		"joint removed":    func(r *rig) { r.joints[0] = physics.Joint{} },
		"joint broken":     func(r *rig) { r.joints[0].Broken = true },
		"joint weakened":   func(r *rig) { r.joints[0].BreakForce = 1 },
		"anchor moved":     func(r *rig) { r.joints[0].AnchorA.X += fixed.One },
		"brake released":   func(r *rig) { r.joints[0].Motor.MaxForce = 0 },
		"motor started":    func(r *rig) { r.joints[0].Motor.Speed = num(0.02) },
		"neighbour pushed": func(r *rig) { r.joints[0].Motor.MaxForce, r.bodies[0].Spin = num(0.001), fixed.Half },
		"body removed":     func(r *rig) { r.bodies[0] = physics.Body{} },
		"joint added": func(r *rig) {
			r.join(r.scene().Rope(nil, &r.bodies[2], at(1, 5), r.bodies[2].Pos, fixed.One)).Limit.Upper = num(4.5)
		},
		"hit": func(r *rig) { r.add(physics.Body{Pos: vec(1.3, 2), Vel: at(0, -1), Radius: fixed.Half, Mass: num(50)}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := crane(3, 1)
			r.joints[0].Motor.MaxForce = fixed.One
			r.settle(t, 200)
			before := r.bodies[2].Pos
			disturb(r)
			r.run(10)
			if tip := r.bodies[2].Pos; tip.Dist(before) < num(0.1) {
				t.Errorf("the tip only went from %v to %v", before, tip)
			}
		})
	}
}

func TestJointBreaksWithItsBodyAndSparesTheNextInTheSlot(t *testing.T) {
	r := hangingChain(2, 1)
	r.bodies[1] = physics.Body{}
	r.step()
	r.bodies[1] = ball(9, 0, 0.5)
	r.run(5)
	expect.Equal(t, "the first joint is present", r.joints[0].Present(), true)
	expect.Equal(t, "the second is broken", r.joints[1].Broken, true)
	near(t, "the new body's X", r.bodies[1].Pos.X, 9, 0)
}

func TestWhichJoinedBodiesCollide(t *testing.T) {
	for _, tc := range []struct {
		collide, grouped bool
		want             string
	}{{false, false, "0-2 "}, {true, false, "0-1 0-2 1-2 "}, {false, true, ""}} {
		r := newRig(fixed.Vec{})
		a, b, c := r.add(ball(0, 0, 1)), r.add(ball(1, 0, 1)), r.add(ball(0, 1, 1))
		for _, pair := range [][2]*physics.Body{{a, b}, {b, c}} {
			j := r.join(r.scene().Distance(pair[0], pair[1], pair[0].Pos, pair[1].Pos))
			j.CollideConnected, j.Grouped = tc.collide, tc.grouped
		}
		got := ""
		r.StepScene(func(c physics.Contact) { got += fmt.Sprint(c.A.Index, "-", c.B.Index, " ") }, r.scene())
		expect.Equal(t, fmt.Sprintf("the pairs with %+v", tc), got, tc.want)
	}
}

func TestSeeSawThrowsTheLighterBody(t *testing.T) {
	r := newRig(gravity, floor)
	plank := r.add(crate(0, 1, 6, 0.2))
	r.join(r.scene().Revolute(nil, plank, plank.Pos))
	light, heavy := r.add(crate(-2.5, 1.35, 0.5, 0.5)), r.add(crate(2.3, 5, 1, 1))
	heavy.Mass = 20 * fixed.One
	var highest fixed.Num
	for range 100 {
		atMost(t, "the gap", r.run(1), 0.01)
		highest = max(highest, light.Pos.Y)
	}
	if highest < 4*fixed.One {
		t.Errorf("the light crate rose to %v, want above 4", highest)
	}
}

func TestLoopsNetsAndHubsHold(t *testing.T) {
	net := newRig(gravity)
	const side = 12
	for i := range side * side {
		knot := net.add(ball(float64(i%side), -float64(i/side), 0.1))
		knot.Vel.X, knot.Drag = num(0.02), num(0.02)
		var above *physics.Body
		if i >= side {
			above = &net.bodies[i-side]
		}
		net.join(net.scene().Distance(above, knot, knot.Pos.Add(at(0, 1)), knot.Pos))
		if i%side > 0 {
			net.join(net.scene().Distance(&net.bodies[i-1], knot, net.bodies[i-1].Pos, knot.Pos))
		}
	}
	hub := newRig(gravity)
	centre := hub.add(physics.Body{Radius: 3 * fixed.One, Mass: num(20), Spin: num(0.05)})
	hub.join(hub.scene().Revolute(nil, centre, centre.Pos))
	for i := range 60 {
		anchor := fixed.Polar(fixed.Num(i)*2*fixed.Pi/60, 3*fixed.One)
		seat := hub.add(physics.Body{Pos: anchor.Sub(vec(0, 0.2)), Radius: num(0.1)})
		hub.join(hub.scene().Revolute(centre, seat, anchor)).Grouped = true
	}
	twice := hangingChain(4, 5)
	twice.joints = append(twice.joints, twice.joints...)
	for name, r := range map[string]*rig{"net": net, "hub": hub, "each joint twice": twice} {
		atMost(t, name+": the worst gap", r.run(200), 0.02)
	}
}

func TestJointsThatCannotBeMetStayCalm(t *testing.T) {
	r := newRig(gravity)
	r.addBridge(0, 0, 5)
	r.joints[5].AnchorB.X += 2 * fixed.One
	r.run(600)
	for i, b := range r.bodies {
		near(t, fmt.Sprint("plank ", i, "'s height"), b.Pos.Y, 0, 0.5)
		atMost(t, fmt.Sprint("plank ", i, "'s speed"), b.Vel.Len().Float(), 0.02)
	}
}

func TestJointMadeApartClosesWithoutSpeed(t *testing.T) {
	r := newRig(fixed.Vec{})
	a, b := r.add(crate(0, 0, 1, 1)), r.add(crate(20, 3, 1, 1))
	r.join(r.scene().Revolute(a, b, vec(0.5, 0))).AnchorB = vec(-0.5, 0)
	r.run(10)
	atMost(t, "the gap", r.gap(), 0.01)
	atMost(t, "the speed", a.Vel.Len().Float()+b.Vel.Len().Float(), 0.002)
}

func TestJointsFindBodiesAcrossGroups(t *testing.T) {
	var s struct {
		Hooks  [3]physics.Body
		Ball   physics.Body
		Joints [2]physics.Joint
	}
	scene := physics.Scene{Bodies: physics.Groups{s.Hooks[:], nil, physics.One(&s.Ball)}, Joints: s.Joints[:]}
	s.Hooks[2], s.Ball = physics.Body{Pos: at(0, 3), Radius: fixed.Half, Immovable: true}, ball(0, 0, 0.5)
	w := current(gravity)
	hit, _ := w.Ray(s.Ball.Pos, at(0, 9), 0, scene.Bodies[:]...)
	s.Joints[1] = scene.Distance(hit.Body, &s.Ball, hit.Point, s.Ball.Pos)
	expect.Equal(t, "A", s.Joints[1].A, physics.BodyID{Group: 0, Index: 2})
	expect.Equal(t, "B", s.Joints[1].B, physics.BodyID{Group: 2, Index: 0})
	for range 60 {
		w.StepScene(nil, scene)
	}
	near(t, "the ball's height", s.Ball.Pos.Y, 0, touching)
}

// panicOf returns the message that f panics with, or "".
func panicOf(f func()) (message string) {
	defer func() {
		if r := recover(); r != nil {
			message = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}

func mentions(t *testing.T, message string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("the message is %q, want it to mention %q", message, word)
		}
	}
}

func TestDegenerateJointsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(r *rig, j *physics.Joint){
		"no kind of joint":        func(_ *rig, j *physics.Joint) { j.Kind = 99 },
		"A and B are the same":    func(_ *rig, j *physics.Joint) { j.A = j.B },
		"B is body 7 of group 0":  func(_ *rig, j *physics.Joint) { j.B.Index = 7 },
		"A is body 0 of group -5": func(_ *rig, j *physics.Joint) { j.A.Group = -5 },
		"B is a sensor":           func(r *rig, _ *physics.Joint) { r.bodies[1].Sensor = true },
		"AnchorA":                 func(_ *rig, j *physics.Joint) { j.AnchorA.X = 300 * fixed.One },
		"Axis is zero":            func(_ *rig, j *physics.Joint) { j.Kind = physics.WheelJoint },
		"a weld has no":           func(_ *rig, j *physics.Joint) { j.Kind, j.Limit.On = physics.WeldJoint, true },
		"Lower must not be above": func(_ *rig, j *physics.Joint) { j.Limit = physics.Between(fixed.One, 0) },
		"radians":                 func(_ *rig, j *physics.Joint) { j.Limit = physics.Between(0, 90*fixed.One) },
		"Length":                  func(_ *rig, j *physics.Joint) { j.Kind, j.Length = physics.DistanceJoint, -1 },
		"MaxForce is negative":    func(_ *rig, j *physics.Joint) { j.Motor.MaxForce = -1 },
		"negative Period":         func(_ *rig, j *physics.Joint) { j.Spring.Period = -1 },
		"BreakForce":              func(_ *rig, j *physics.Joint) { j.BreakForce = -1 },
	} {
		r := hangingChain(2, 1)
		spoil(r, &r.joints[1])
		before := r.clone()
		mentions(t, fmt.Sprint(r.scene().Check()), "Joints[1]", want)
		mentions(t, panicOf(r.step), "Joints[1]", want)
		expect.Equal(t, "unchanged after "+want, r.equal(before), true)
	}
	r := hangingChain(1, 1)
	stray := r.bodies[0]
	mentions(t, panicOf(func() { r.scene().Revolute(nil, &stray, at(0, 0)) }), "not to a copy")
	mentions(t, panicOf(func() { physics.NewWorld(gravity).StepScene(nil, r.scene()) }), "StepScene", "physics.New")
}
