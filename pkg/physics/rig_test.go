package physics_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// The shapes that every rig's world knows.
var (
	limb     = physics.Capsule(vec(0, -0.15), vec(0, 0.15), num(0.08))
	torso    = physics.Capsule(vec(0, -0.2), vec(0, 0.2), num(0.16))
	pill     = physics.Capsule(vec(0, -0.4), vec(0, 0.4), num(0.4))
	wedge    = physics.Polygon(vec(0, 0), vec(1.5, 0), vec(0, 1))
	hexagon  = physics.Polygon(vec(0.6, 0), vec(0.3, 0.5), vec(-0.3, 0.5), vec(-0.6, 0), vec(-0.3, -0.5), vec(0.3, -0.5))
	chassis  = physics.Polygon(vec(-1.5, -0.2), vec(1.5, -0.2), vec(1.5, 0), vec(0, 0.5), vec(-1.5, 0.3))
	hammer   = physics.Compound(physics.Capsule(vec(0, 0), vec(0, 1), num(0.06)), physics.Rectangle(vec(0, 1), num(0.6), num(0.3), 0))
	dumbbell = physics.Compound(physics.Disc(vec(-0.5, 0), num(0.25)), physics.Disc(vec(0.5, 0), num(0.25)), physics.Rectangle(vec(0, 0), num(1), num(0.1), 0))
	cup      = physics.Compound(physics.Rectangle(vec(0, 0.1), num(2), num(0.2), 0),
		physics.Rectangle(vec(-0.9, 0.6), num(0.2), num(1.2), 0), physics.Rectangle(vec(0.9, 0.6), num(0.2), num(1.2), 0))
	lift = physics.Rectangle(vec(0, 0), num(4), num(0.2), 0).OneWay(at(0, 1))

	solidShapes = []physics.Shape{limb, torso, pill, wedge, hexagon, chassis, hammer, dumbbell, cup}

	floor = rough.Box(at(0, -1), 400*fixed.One, 2*fixed.One)
)

// A rig is a world from New with its state.
type rig struct {
	*physics.World
	gravity    fixed.Vec
	bodies     []physics.Body // with room to spare, so that pointers stay valid
	joints     []physics.Joint
	characters []physics.Character
}

func newRig(gravity fixed.Vec, level ...physics.Part) *rig {
	w := physics.New(physics.Config{Gravity: gravity, Level: level, Shapes: append(slices.Clone(solidShapes), lift)})
	return &rig{World: w, gravity: gravity, bodies: make([]physics.Body, 0, 1024)}
}

func (r *rig) clone() *rig {
	return &rig{r.World, r.gravity, slices.Clone(r.bodies), slices.Clone(r.joints), slices.Clone(r.characters)}
}

func (r *rig) equal(other *rig) bool {
	return slices.Equal(r.bodies, other.bodies) && slices.Equal(r.joints, other.joints) && slices.Equal(r.characters, other.characters)
}

func (r *rig) scene() physics.Scene {
	return physics.Scene{Bodies: physics.Groups{r.bodies}, Joints: r.joints, Characters: r.characters}
}

func (r *rig) add(b physics.Body) *physics.Body {
	if len(r.bodies) == cap(r.bodies) {
		panic("the rig is full")
	}
	r.bodies = append(r.bodies, b)
	return &r.bodies[len(r.bodies)-1]
}

func (r *rig) addShape(s physics.Shape, x, y float64) *physics.Body {
	b := r.Body(s)
	b.Pos, b.Friction = vec(x, y), num(0.6)
	return r.add(b)
}

// join adds a joint. The pointer is valid until the next is added.
func (r *rig) join(j physics.Joint) *physics.Joint {
	r.joints = append(r.joints, j)
	return &r.joints[len(r.joints)-1]
}

func (r *rig) step() { r.StepScene(nil, r.scene()) }

// run steps, and returns the worst gap that any joint had.
func (r *rig) run(ticks int) (worst float64) {
	for range ticks {
		r.step()
		worst = max(worst, r.gap())
	}
	return worst
}

func (r *rig) resting() bool {
	return !slices.ContainsFunc(r.bodies, func(b physics.Body) bool { return b.Present() && !b.Immovable && !b.Resting() })
}

// settle runs until all is at rest, checks that it stays so, and returns the worst gap.
func (r *rig) settle(t testing.TB, limit int) (worst float64) {
	t.Helper()
	for tick := 0; !r.resting(); tick++ {
		if tick == limit {
			t.Fatalf("after %d ticks it still moves: %+v", limit, r.bodies)
		}
		worst = max(worst, r.run(1))
	}
	before := r.clone()
	r.run(5)
	if !r.equal(before) {
		t.Fatalf("at rest,\n%+v\nbecame\n%+v", before.bodies, r.bodies)
	}
	return worst
}

// gap returns how far the joint that is most apart is from where it should be.
func (r *rig) gap() (worst float64) {
	scene := r.scene()
	for i := range r.joints {
		j := &r.joints[i]
		a, b := scene.Anchors(j)
		gap := a.Dist(b)
		switch {
		case !j.Present() || j.Kind == physics.DistanceJoint && j.Spring.Period != 0:
			continue
		case j.Kind == physics.DistanceJoint && j.Limit.On:
			gap = max(gap-j.Limit.Upper, j.Limit.Lower-gap)
		case j.Kind == physics.DistanceJoint:
			gap = (gap - j.Length).Abs()
		case j.Kind == physics.PrismaticJoint || j.Kind == physics.WheelJoint && j.Spring.Period != 0:
			axis := scene.Body(j.A).WorldPoint(j.AnchorA.Add(j.Axis)).Sub(a)
			gap = axis.Cross(b.Sub(a)).Abs()
		}
		worst = max(worst, gap.Float())
	}
	return worst
}

// energy returns the kinetic and potential energy. Stepping conserves that of the velocity half
// a tick ahead, so that is the one that it uses.
func (r *rig) energy() (energy float64) {
	for i := range r.bodies {
		b := &r.bodies[i]
		if !b.Present() || b.Immovable {
			continue
		}
		vel, centre := b.Vel.Add(r.gravity.Scale(fixed.Half)), r.CentreOfMass(b)
		height := -(centre.X.Float()*r.gravity.X.Float() + centre.Y.Float()*r.gravity.Y.Float())
		energy += massOf(b) * (height + (math.Pow(vel.X.Float(), 2)+math.Pow(vel.Y.Float(), 2)+r.gyrationSquared(*b)*math.Pow(b.Spin.Float(), 2))/2)
	}
	return energy
}

func massOf(b *physics.Body) float64 { return cmp.Or(b.Mass, fixed.One).Float() }

// gyrationSquared returns a body's inertia for each unit of mass.
func (r *rig) gyrationSquared(b physics.Body) float64 {
	b.Mass, b.Spin, b.Upright = fixed.One, 0, false
	r.Twist(&b, fixed.One)
	return 1 / b.Spin.Float()
}

// addRagdoll adds ten bodies and nine limited hinges, standing with its hips at a point.
func (r *rig) addRagdoll(x, y float64) []physics.Body {
	first := len(r.bodies)
	part := func(s physics.Shape, dy, mass float64) *physics.Body {
		b := r.addShape(s, x, y+dy)
		b.Mass = num(mass)
		return b
	}
	hinge := func(a, b *physics.Body, dy, lower, upper float64) {
		j := r.join(r.scene().Revolute(a, b, vec(x, y+dy)))
		j.Limit, j.Grouped = physics.Between(num(lower), num(upper)), true
		j.Motor.MaxForce = num(0.0005)
	}
	trunk := part(torso, 0.3, 4)
	head := r.add(physics.Body{Pos: vec(x, y+0.82), Radius: num(0.16), Mass: num(1), Friction: num(0.6)})
	hinge(trunk, head, 0.66, -0.5, 0.5)
	for range 2 {
		arm, forearm := part(limb, 0.35, 0.6), part(limb, -0.05, 0.4)
		hinge(trunk, arm, 0.55, -1, 2.5)
		hinge(arm, forearm, 0.15, 0, 2.4)
		thigh, shin := part(limb, -0.2, 1.2), part(limb, -0.6, 0.8)
		hinge(trunk, thigh, 0, -0.4, 1.8)
		hinge(thigh, shin, -0.4, -2.4, 0)
	}
	return r.bodies[first:]
}

// stairs are the corners of twelve steps that go down from (0, 6) to a walled floor.
func stairs() (points []fixed.Vec) {
	points = append(points, at(-20, 30), at(-20, 6))
	for i := range 12 {
		points = append(points, vec(0.6*float64(i), 6-0.5*float64(i)), vec(0.6*float64(i), 5.5-0.5*float64(i)))
	}
	return append(points, at(40, 0), at(40, 30))
}

// throwRagdolls returns ragdolls in the air above the stairs.
func throwRagdolls(count int, seed uint64) *rig {
	r, d := newRig(gravity, rough.Chain(stairs()...)), newDice(seed)
	for n := range count {
		doll := r.addRagdoll(-0.5+1.2*float64(n%6), 7.5+2.5*float64(n/6))
		vel := fixed.V(d.num(0.05, 0.2), d.num(-0.1, 0.1))
		for i := range doll {
			doll[i].Vel = vel.Add(d.vec(0.03))
		}
	}
	return r
}

// addBridge adds planks that are one unit long, in a straight line from the level to the level.
func (r *rig) addBridge(x, y float64, links int) {
	var previous *physics.Body
	for i := range links {
		plank := r.add(crate(x+float64(i)+0.5, y, 1, 0.25))
		r.join(r.scene().Revolute(previous, plank, vec(x+float64(i), y)))
		previous = plank
	}
	r.join(r.scene().Revolute(previous, nil, vec(x+float64(links), y)))
}

// loadedBridge returns a bridge of 20 links, and above it a crate of the given mass, as its last body.
func loadedBridge(mass float64) *rig {
	r := newRig(gravity)
	r.addBridge(-10, 0, 20)
	r.add(crate(0.3, 3, 1.5, 1.5)).Mass = num(mass)
	return r
}

// addCart adds a chassis and then two wheels, whose axles are at height y.
func (r *rig) addCart(x, y float64, suspension physics.Spring) *physics.Body {
	body := r.addShape(chassis, x, y+0.4)
	body.Mass = 10 * fixed.One
	for _, side := range []float64{-1, 1} {
		wheel := r.add(physics.Body{Pos: vec(x+side, y), Radius: num(0.4), Friction: fixed.One})
		r.join(r.scene().Wheel(body, wheel, at(0, 1), suspension))
	}
	return body
}

func pyramid(rows int) *rig {
	r := newRig(gravity, floor)
	for row := range rows {
		for i := range rows - row {
			r.add(crate(1.1*float64(i)+0.55*float64(row), 0.5+float64(row), 1, 1))
		}
	}
	return r
}

// keepAwake stops every body from resting.
func (r *rig) keepAwake() {
	for i := range r.bodies {
		r.bodies[i].Teleport(r.bodies[i].Pos)
	}
}

func atMost(t testing.TB, what string, got, limit float64) {
	t.Helper()
	if got > limit {
		t.Errorf("%s is %.5f, want at most %g", what, got, limit)
	}
}
