package physics_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

func (d dice) below(n int) int { return int(d.Uint64() % uint64(n)) }

// shaped returns a circle, a box or any of the rig's shapes, of any material.
func (d dice) shaped(r *rig) physics.Body {
	b := d.wild()
	if i := d.below(len(solidShapes) + 2); i < len(solidShapes) {
		model := r.Body(solidShapes[i])
		b.Radius, b.Size, b.Angle = model.Radius, model.Size, d.num(-3, 3)
	}
	return b
}

// joint returns a valid joint of any kind and settings.
func (d dice) joint(s physics.Scene, a, b *physics.Body) physics.Joint {
	anchor, axis := b.Pos.Add(d.vec(0.5)), fixed.Polar(d.num(-3, 3), fixed.One)
	var j physics.Joint
	switch d.below(5) {
	case 0:
		return s.Weld(a, b, anchor)
	case 1:
		j = s.Revolute(a, b, anchor)
	case 2:
		j = s.Distance(a, b, anchor.Add(d.vec(1)), anchor)
	case 3:
		j = s.Prismatic(a, b, anchor, axis)
	case 4:
		j = s.Wheel(a, b, axis, physics.Spring{})
	}
	if d.below(2) == 0 {
		j.Limit = physics.Between(j.Length-d.num(0, 1), j.Length+d.num(0, 1))
	}
	if d.below(3) == 0 {
		j.Motor = physics.Motor{Speed: d.num(-0.2, 0.2), MaxForce: d.num(0, 0.1)}
	}
	if d.below(3) == 0 {
		j.Spring = physics.Spring{Period: d.num(2, 60), Damping: d.num(0, 1)}
	}
	j.Grouped, j.CollideConnected, j.BreakForce = d.below(2) == 0, d.below(4) == 0, d.num(0, 2)*fixed.Num(d.below(2))
	return j
}

var roomCorners = []fixed.Vec{at(-7, -6), at(1, -8), at(30, 0), at(0, 7), at(-6, 5)}

// contraption returns shapes, joints and a character in a closed room.
func (d dice) contraption(bodies, joints int) *rig {
	r := newRig(gravity, rough.Outline(roomCorners[4], roomCorners[3], roomCorners[2], roomCorners[1], roomCorners[0]),
		rough.Polygon(at(9, -1), at(11, -1), at(10, 1)), physics.Surface{OneWay: at(0, 1)}.Chain(at(-2, -4), at(2, -4)))
	for range bodies {
		r.add(d.shaped(r)).Pos = d.vec(3)
	}
	for range joints {
		i, k := d.below(bodies), d.below(bodies)
		a := &r.bodies[i]
		if i == k {
			a = nil
		}
		r.join(d.joint(r.scene(), a, &r.bodies[k]))
	}
	r.addWalker("capsule", 6, -2).Speed = d.num(-0.2, 0.2)
	return r
}

func TestCopyOfASceneStepsToTheSameBits(t *testing.T) {
	check(t, 1, func(t *rapid.T, d dice) {
		r, other := d.contraption(8, 6), d.contraption(5, 9)
		r.run(d.below(20))
		saved := r.clone()
		r.run(20)
		other.run(2)
		saved.run(20)
		if !r.equal(saved) {
			t.Fatal("the copy went its own way")
		}
	})
}

func TestDistantMechanismsChangeNothing(t *testing.T) {
	alone, together := throwRagdolls(1, 3), throwRagdolls(1, 3)
	together.addBridge(100, 0, 20)
	together.addRagdoll(110, 3)
	alone.run(200)
	together.run(200)
	if !slices.Equal(alone.bodies, together.bodies[:10]) {
		t.Error("bodies far away changed the result")
	}
}

func TestNoShapeLeavesAClosedRoom(t *testing.T) {
	check(t, 1, func(t *rapid.T, d dice) {
		count := 1 + d.below(8)
		r := d.contraption(count, d.below(count+1))
		for tick := range 40 {
			r.bodies[tick%len(r.bodies)].Vel = fixed.Polar(d.num(-4, 4), physics.MaxSpeed)
			r.step()
			r.BodyGeometry(func(g physics.Geometry) {
				var middle fixed.Vec
				for _, p := range g.Points {
					middle = middle.Add(p.Scale(fixed.Ratio(1, len(g.Points))))
				}
				for i, from := range roomCorners {
					if roomCorners[(i+1)%len(roomCorners)].Sub(from).Cross(middle.Sub(from)) <= 0 {
						t.Fatalf("tick %d: a part of body %d is through wall %d: %+v", tick, g.Index, i, *g.Body)
					}
				}
			}, r.bodies)
		}
	})
}

func TestShapesAtTopSpeedCollide(t *testing.T) {
	r := newRig(fixed.Vec{})
	check(t, 20, func(t *rapid.T, d dice) {
		// The middles of their first parts would reach the origin at the same moment.
		bodies, when, angle := []physics.Body{d.shaped(r), d.shaped(r)}, d.num(0.3, 0.99), d.num(-4, 4)
		for i, way := range []fixed.Num{angle, angle + d.num(1, 5)} {
			b := &bodies[i]
			var middle fixed.Vec
			r.BodyGeometry(func(g physics.Geometry) { middle = g.Points[0].Lerp(g.Points[len(g.Points)/2], fixed.Half) }, bodies[i:i+1])
			b.Vel, b.Spin = fixed.Polar(way, physics.MaxSpeed), 0
			b.Pos = b.Vel.Scale(-when).Sub(middle)
		}
		if contacts := run(r.World, 1, bodies); !slices.ContainsFunc(contacts, func(c physics.Contact) bool { return c.Impulse > 0 }) {
			t.Fatalf("got %+v, want an impact; bodies %+v", contacts, bodies)
		}
	})
}

func (d dice) anyNum() fixed.Num { return fixed.Num(d.Uint64()) >> (d.Uint64() % 32) }
func (d dice) anyVec() fixed.Vec { return fixed.V(d.anyNum(), d.anyNum()) }

func (d dice) anyPoints() []fixed.Vec {
	points, shift := make([]fixed.Vec, d.below(7)), d.below(32)
	for i := range points {
		points[i] = fixed.V(fixed.Num(d.Uint64())>>shift, fixed.Num(d.Uint64())>>shift)
	}
	return points
}

// Whatever its numbers are, a shape, a part, a joint or a character either has an error or steps.
func TestAnyNumbersGiveAnErrorOrAStepWithinTheLimits(t *testing.T) {
	check(t, 3, func(t *rapid.T, d dice) { stepAnyNumbers(t, d) })
}

// In the scenes of this seed, a character pushes its ground beyond the top speed after the solver has run.
func TestACharacterKeepsItsGroundWithinTheLimits(t *testing.T) {
	d := newDice(0xebc)
	for range 3 {
		stepAnyNumbers(t, d)
	}
}

func stepAnyNumbers(t interface{ Fatalf(string, ...any) }, d dice) {
	config := physics.Config{Gravity: d.anyVec().Add(fixed.V(0, 1<<20)), Shapes: []physics.Shape{pill}}
	s := physics.Surface{Friction: d.anyNum(), OneWay: d.anyVec().Scale(fixed.Int(d.below(2)))}
	for range 5 {
		polygon, capsule := physics.Polygon(d.anyPoints()...), physics.Capsule(d.anyVec(), d.anyVec(), d.anyNum())
		config.Shapes = append(config.Shapes, polygon, capsule, physics.Compound(polygon, capsule).WithCentreOfMass(d.anyVec()),
			physics.Rectangle(d.anyVec(), d.anyNum(), d.anyNum(), d.anyNum()).OneWay(d.anyVec()))
		config.Level = append(config.Level, s.Polygon(d.anyPoints()...), s.Outline(d.anyPoints()...), s.Capsule(d.anyVec(), d.anyVec(), d.anyNum()))
	}
	config.Shapes = slices.DeleteFunc(config.Shapes, func(s physics.Shape) bool { return s.Err() != nil })
	config.Level = slices.DeleteFunc(config.Level, func(p physics.Part) bool { return p.Err() != nil })
	r := &rig{World: physics.New(config), bodies: make([]physics.Body, 10)}
	for i := range r.bodies {
		b := r.Body(config.Shapes[d.below(len(config.Shapes))])
		if i%3 == 0 {
			b = physics.Body{Radius: d.anyNum(), Size: d.anyVec()}
		}
		b.Pos, b.Vel, b.Angle, b.Spin, b.Mass, b.Friction = d.anyVec(), d.anyVec(), d.anyNum(), d.anyNum(), d.anyNum(), d.anyNum()
		b.Immovable, b.Upright = i == 4, i == 5
		r.bodies[i] = b
	}
	for range 40 {
		r.join(physics.Joint{
			Kind: physics.JointKind(d.below(7)), A: physics.BodyID{Group: int16(-d.below(2)), Index: uint16(d.below(11))}, B: physics.BodyID{Index: uint16(d.below(10))},
			AnchorA: d.anyVec(), AnchorB: d.anyVec(), Axis: d.anyVec(), Angle: d.anyNum(), Length: d.anyNum().Abs(),
			Limit:  physics.Limit{Lower: d.anyNum(), Upper: d.anyNum(), On: d.below(2) == 0},
			Motor:  physics.Motor{Speed: d.anyNum(), MaxForce: d.anyNum().Abs() * fixed.Num(d.below(2))},
			Spring: physics.Spring{Period: d.anyNum().Abs() * fixed.Num(d.below(2)), Damping: d.anyNum().Abs()},
		})
		if r.scene().Check() != nil {
			r.joints = r.joints[:len(r.joints)-1]
		}
	}
	c := r.scene().Character(&r.bodies[5])
	c.Speed, c.StepHeight, c.SnapDistance = d.anyNum(), d.anyNum().Abs(), d.anyNum().Abs()
	c.Jump = d.anyNum()
	r.characters = append(r.characters, c)
	r.Cast(&r.bodies[1], d.anyVec(), r.bodies)
	r.Ray(d.anyVec(), d.anyVec(), 0, r.bodies)
	r.PushAt(&r.bodies[2], d.anyVec(), d.anyVec())
	r.run(4)
	for _, b := range r.bodies {
		if b.Present() && (b.Vel.Len() > physics.MaxSpeed+1 || b.Spin.Abs() > fixed.Pi || max(b.Pos.X.Abs(), b.Pos.Y.Abs()) > physics.MaxCoord) {
			t.Fatalf("beyond the limits: %+v", b)
		}
	}
}

func TestSceneAllocatesNothing(t *testing.T) {
	start := newDice(1).contraption(30, 25)
	r, seen := start.clone(), 0
	allocs := testing.AllocsPerRun(12, func() {
		copy(r.bodies, start.bodies)
		copy(r.joints, start.joints)
		copy(r.characters, start.characters)
		for range 30 {
			r.StepScene(func(physics.Contact) { seen++ }, r.scene())
			probe := r.Body(pill)
			r.Cast(&probe, at(9, 0), r.bodies)
			r.PushAt(&probe, at(1, 0), at(0, 1))
		}
	})
	if allocs != 0 || seen == 0 {
		t.Errorf("%v allocations over %d reports, want none over some", allocs, seen)
	}
}
