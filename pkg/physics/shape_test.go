package physics_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// lowest returns the height of a body's lowest point.
func (r *rig) lowest(b *physics.Body) fixed.Num {
	lowest := fixed.MaxNum
	r.BodyGeometry(func(g physics.Geometry) {
		for _, p := range g.Points {
			lowest = min(lowest, p.Y-g.Radius)
		}
	}, physics.One(b))
	return lowest
}

// flatLevels are ways to build a floor at height zero.
func flatLevels(s physics.Surface) map[string][]physics.Part {
	var points []fixed.Vec
	var boxes, polygons, platforms []physics.Part
	oneWay := s
	oneWay.OneWay = at(0, 1)
	for x := -150; x < 150; x++ {
		points = append(points, at(x, 0))
		boxes = append(boxes, s.Box(vec(float64(x)+0.5, -0.5), fixed.One, fixed.One))
		polygons = append(polygons, s.Polygon(at(x, 0), at(x+1, 0), at(x+1, -1), vec(float64(x), -1.5)))
		platforms = append(platforms, oneWay.Box(vec(float64(x)+0.5, -0.5), fixed.One, fixed.One))
	}
	return map[string][]physics.Part{
		"chain": {s.Chain(points...)}, "boxes": boxes, "polygons": polygons, "one-way": platforms,
		"outline": {s.Outline(at(-150, -1), at(150, -1), at(150, 0), at(-150, 0))},
		"capsule": {s.Capsule(at(-150, -1), at(150, -1), fixed.One)},
	}
}

func TestThrownShapesRestOnEveryFloor(t *testing.T) {
	for name, level := range flatLevels(rough) {
		empty := newRig(gravity, level...)
		for seed := range uint64(90) {
			r, d := empty.clone(), newDice(seed)
			r.bodies = make([]physics.Body, 0, 1)
			b := r.addShape(solidShapes[int(seed)%len(solidShapes)], 0, 4)
			b.Vel, b.Spin, b.Restitution, b.Drag = d.vec(0.4), d.num(-0.4, 0.4), d.num(0, 0.4), num(0.005)
			what := fmt.Sprint(name, ", seed ", seed)
			for range 100 {
				r.step()
				atMost(t, what+": the depth", -r.lowest(b).Float(), 0.1)
			}
			r.settle(t, 1500)
			near(t, what+": the lowest point", r.lowest(b), 0, touching)
		}
	}
}

func TestShapesSlideOverSeams(t *testing.T) {
	for name, level := range flatLevels(physics.Surface{}) {
		for i, shape := range []physics.Shape{pill, wedge, hexagon, dumbbell, cup} {
			for _, speed := range []float64{0.003, -0.11, 0.37, -1.3} {
				r := newRig(gravity, level...)
				b := r.addShape(shape, 0.05, 0)
				b.Pos.Y, b.Vel.X = -r.lowest(b), num(speed)
				r.run(100)
				near(t, fmt.Sprint(name, ", shape ", i, ": the speed"), b.Vel.X, speed, 1e-3)
			}
		}
	}
}

func TestShapesHaveTheTextbookMass(t *testing.T) {
	r := newRig(gravity)
	const capArea, middleArea = math.Pi * 0.16, 0.64
	for name, tc := range map[string]struct {
		body     physics.Body
		centre   fixed.Vec
		gyration float64
	}{
		"circle":   {ball(0, 0, 2), at(0, 0), 2},
		"box":      {crate(0, 0, 1, 2), at(0, 0), 5.0 / 12},
		"triangle": {r.Body(wedge), vec(0.5, 1.0/3), max(3.25/18, (1+1.0/9)/4)},
		"capsule":  {r.Body(pill), at(0, 0), (middleArea*1.28/12 + capArea*(0.08+0.16+0.8*1.6/(3*math.Pi))) / (capArea + middleArea)},
	} {
		near(t, name+": the centre's error", r.CentreOfMass(&tc.body).Dist(tc.centre), 0, 1e-4)
		atMost(t, name+": the inertia's error", math.Abs(r.gyrationSquared(tc.body)/tc.gyration-1), 0.001)
	}
}

func TestLopsidedShapeTurnsAboutItsCentreOfMass(t *testing.T) {
	low := hexagon.WithCentreOfMass(vec(0, -0.4))
	w := physics.New(physics.Config{Shapes: []physics.Shape{low}})
	b := w.Body(low)
	b.Spin = num(0.1)
	for range 1000 {
		w.Step(nil, physics.One(&b))
	}
	near(t, "the centre's drift", w.CentreOfMass(&b).Dist(vec(0, -0.4)), 0, 0)
	near(t, "the origin's distance from it", b.Pos.Dist(vec(0, -0.4)), 0.4, 1e-4)
}

func TestPushAtAndTwist(t *testing.T) {
	b := crate(5, 5, 1, 1)
	b.Mass = 3 * fixed.One
	space.PushAt(&b, vec(0.3, 0), vec(5, 5.5))
	near(t, "the speed", b.Vel.X, 0.1, 1e-4)
	near(t, "the spin", b.Spin, -0.3, 1e-4)
	near(t, "the speed at the point", space.VelocityAt(&b, vec(5, 5.5)).X, 0.25, 1e-4)
	space.Twist(&b, num(0.25))
	near(t, "the spin after a twist", b.Spin, 0.2, 1e-4)
	b.Upright = true
	space.Twist(&b, fixed.One)
	near(t, "an upright body's spin", b.Spin, 0.2, 1e-4)
}

func TestCupHoldsABall(t *testing.T) {
	r := newRig(gravity, floor)
	r.addShape(cup, 0, 0)
	b := r.add(ball(0.2, 4, 0.3))
	b.Drag = num(0.01)
	r.settle(t, 300)
	near(t, "the ball's height", b.Pos.Y, 0.5, 2*touching)
}

func TestConcavePolygonHoldsABallInItsDip(t *testing.T) {
	points := []fixed.Vec{at(-4, 4), at(0, 0), at(4, 4), at(4, -1), at(-4, -1)}
	for range 2 {
		slices.Reverse(points)
		r := newRig(gravity, rough.Polygon(points...))
		b := r.add(ball(1, 4, 0.5))
		b.Drag = num(0.02)
		r.settle(t, 600)
		near(t, "the distance from the dip", b.Pos.Dist(vec(0, 0.5*math.Sqrt2)), 0, 2*touching)
	}
}

func TestBodySunkIntoAnOutlineRises(t *testing.T) {
	island := []fixed.Vec{at(-5, -5), at(5, -5), at(5, 0), at(-5, 0)}
	cave := []fixed.Vec{at(-5, 0), at(-5, 5), at(5, 5), at(5, 0)}
	for name, ring := range map[string][]fixed.Vec{"island": island, "cave": cave} {
		for _, body := range []physics.Body{ball(0, -0.3, 0.5), crate(0, -0.3, 1, 1)} {
			r := newRig(gravity, rough.Outline(ring...))
			b := r.add(body)
			r.settle(t, 200)
			near(t, name+": the height", b.Pos.Y, 0.5, touching)
		}
	}
}

func TestOneWayPlatformBlocksFromOneSide(t *testing.T) {
	r := newRig(gravity, physics.Surface{OneWay: at(0, 1), Friction: fixed.One}.Box(at(0, 0), num(20), num(0.2)))
	rising, sideways := r.add(crate(0, -2, 1, 1)), r.add(ball(-12, 0, 0.5))
	rising.Vel.Y, sideways.Vel.X, sideways.Weightless = num(0.3), num(0.05), true
	fast := r.addShape(hexagon, 5, 9)
	fast.Vel.Y = -physics.MaxSpeed
	r.run(150)
	near(t, "the height of one thrown from below", rising.Pos.Y, 0.6, touching)
	near(t, "the height of one at top speed", fast.Pos.Y, 0.6, touching)
	near(t, "the X of one from the side", sideways.Pos.X, -4.5, 0.01)
	_, fromAbove := r.Ray(at(8, 1), at(8, -1), 0)
	_, fromBelow := r.Ray(at(8, -1), at(8, 1), 0)
	expect.Equal(t, "a ray from above hits", fromAbove, true)
	expect.Equal(t, "a ray from below hits", fromBelow, false)
}

func TestQueriesSeeTrueShapes(t *testing.T) {
	r := newRig(fixed.Vec{}, rough.Polygon(at(10, 0), at(14, 0), at(14, 3)), rough.Capsule(at(20, 0), at(24, 0), fixed.One),
		rough.Outline(at(30, 0), at(34, 0), at(34, 4), at(30, 4)))
	r.addShape(cup, 0, 0)
	for name, tc := range map[string]struct{ from, to, point, normal fixed.Vec }{
		"into the cup":    {at(0, 5), at(0, -5), vec(0, 0.2), at(0, 1)},
		"a slanted face":  {at(12, 9), at(12, -9), vec(12, 1.5), vec(-0.6, 0.8)},
		"a capsule's end": {vec(24.6, 9), vec(24.6, -9), vec(24.6, 0.8), vec(0.6, 0.8)},
		"an outline":      {at(40, 2), at(32, 2), at(34, 2), at(1, 0)},
	} {
		hit, _ := r.Ray(tc.from, tc.to, 0, r.bodies)
		near(t, name+": the point's error", hit.Point.Dist(tc.point), 0, 0.001)
		near(t, name+": the normal's error", hit.Normal.Dist(tc.normal), 0, 0.001)
	}
	_, blocked := r.Ray(at(32, 2), at(40, 2), 0)
	expect.Equal(t, "a ray out of an outline hits", blocked, false)
	for probe, want := range map[physics.Body]int{ball(0, 0.8, 0.3): 0, ball(0.6, 0.4, 0.3): 1, ball(11, 2, 0.5): 0, ball(13, 2, 0.5): 1} {
		found := 0
		r.Overlaps(&probe, func(physics.Ref) { found++ }, r.bodies)
		expect.Equal(t, "the overlaps at "+probe.Pos.String(), found, want)
	}
}

func TestSensorsHaveTrueShapes(t *testing.T) {
	r := newRig(fixed.Vec{}, physics.Surface{Sensor: true}.Polygon(at(10, 0), at(14, 0), at(14, 3)))
	r.addShape(cup, 0, 0).Sensor = true
	for _, b := range []physics.Body{ball(0, 0.8, 0.3), ball(0.6, 0.4, 0.1), ball(11, 2, 0.5), ball(13, 1, 0.5)} {
		r.add(b)
	}
	r.bodies[2].Vel.X = num(0.5)
	var got string
	r.Step(func(c physics.Contact) { got += fmt.Sprint(c.A.Index, c.B.Group, c.B.Index, c.Sensor, "; ") }, r.bodies)
	expect.Equal(t, "the contacts", got, "0 0 2 true; 4 -1 0 true; ")
}

func TestCast(t *testing.T) {
	r := newRig(gravity, append(flatLevels(rough)["boxes"], physics.Surface{Tag: 9}.Chain(at(10, 0), at(10, 5)))...)
	probe, target := r.addShape(pill, 0, 0.8), r.add(crate(-5, 0.5, 1, 1))

	hit, fraction, _ := r.Cast(probe, at(20, 0), r.bodies)
	expect.Equal(t, "the tag along the floor", hit.Tag, 9)
	near(t, "the fraction", fraction, 9.6/20, 0.0001)
	near(t, "the point's X", hit.Point.X, 10, 0.001)
	expect.Equal(t, "the normal", hit.Normal, at(-1, 0))

	hit, fraction, _ = r.Cast(probe, at(-8, 0), r.bodies)
	expect.Equal(t, "the body", hit.Body, target)
	near(t, "the fraction to it", fraction, 4.1/8, 0.0001)

	_, fraction, _ = r.Cast(probe, at(0, -1), r.bodies)
	near(t, "the fraction into the floor", fraction, 0, 0.0001)
	_, fraction, ok := r.Cast(probe, at(3, 3), r.bodies)
	expect.Equal(t, "a cast into the air goes all the way", !ok && fraction == fixed.One, true)
}

func TestGeometryListsEveryPiece(t *testing.T) {
	var got []string
	list := func(g physics.Geometry) {
		rounded := make([]fixed.Vec, len(g.Points))
		for i, p := range g.Points {
			rounded[i] = fixed.V(fixed.Ratio((4*p.X).Round(), 4), fixed.Ratio((4*p.Y).Round(), 4))
		}
		got = append(got, fmt.Sprint(g.Group, g.Index, rounded, g.Radius, g.Sensor, g.OneWay))
	}
	r := newRig(gravity, rough.Polygon(at(0, 0), at(2, 0), at(0, 2)), physics.Surface{OneWay: at(0, 2)}.Chain(at(0, 5), at(1, 5), at(2, 6)))
	r.addShape(dumbbell, 3, 3).Angle = fixed.Pi / 2
	r.LevelGeometry(list)
	r.BodyGeometry(list, nil, r.bodies)
	released := physics.NewWorld(gravity, physics.Surface{Sensor: true}.Circle(at(1, 1), fixed.One))
	released.LevelGeometry(list)
	released.BodyGeometry(list, []physics.Body{{}, crate(0, 0, 2, 1)})
	want := []string{
		"-1 0 [(0, 0) (2, 0) (0, 2)] 0 false (0, 0)",
		"-1 1 [(0, 5) (1, 5)] 0 false (0, 1)",
		"-1 1 [(1, 5) (2, 6)] 0 false (0, 1)",
		"1 0 [(3, 2.5)] 0.25 false (0, 0)",
		"1 0 [(3, 3.5)] 0.25 false (0, 0)",
		"1 0 [(3, 3.5) (3, 2.5) (3, 2.5) (3, 3.5)] 0 false (0, 0)",
		"-1 0 [(1, 1)] 1 true (0, 0)",
		"0 1 [(-1, -0.5) (1, -0.5) (1, 0.5) (-1, 0.5)] 0 false (0, 0)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%q\nwant\n%q", got, want)
	}
}

func TestDegenerateShapesAreRefused(t *testing.T) {
	circle := func(count int) (points []fixed.Vec) {
		for i := range count {
			points = append(points, fixed.Polar(fixed.Ratio(6*i, count), 50*fixed.One))
		}
		return points
	}
	for want, shape := range map[string]physics.Shape{
		"zero Shape":        {},
		"no area":           physics.Polygon(at(0, 0), at(1, 1), at(2, 2)),
		"0 points":          physics.Polygon(),
		"cross":             physics.Polygon(at(0, 0), at(3, 3), at(3, 0), at(0, 1)),
		"concave":           physics.Polygon(at(0, 0), at(4, 0), at(1, 1), at(0, 4)),
		"9 corners":         physics.Polygon(circle(9)...),
		"at least 1/16":     physics.Polygon(at(0, 0), at(5, 0), vec(5, 0.01)),
		"0 thick":           physics.Capsule(at(0, 0), at(1, 0), 0),
		"128 units":         physics.Disc(at(200, 0), fixed.One),
		"both must be":      physics.Rectangle(at(0, 0), -fixed.One, fixed.One, 0),
		"0 convex parts":    physics.Compound(),
		"18 convex parts":   physics.Compound(slices.Repeat([]physics.Shape{cup}, 6)...),
		"part 1 of":         physics.Compound(pill, physics.Polygon()),
		"whole compound":    physics.Compound(lift, pill),
		"direction is zero": pill.OneWay(fixed.Vec{}),
		"centre of mass":    pill.WithCentreOfMass(at(500, 0)),
	} {
		mentions(t, panicOf(func() { physics.New(physics.Config{Shapes: []physics.Shape{pill, shape}}) }), "Shapes[1]", want)
	}
	for want, part := range map[string]physics.Part{
		"no area":     rough.Outline(at(0, 0), at(1, 0), at(0, 0)),
		"cross":       rough.Polygon(at(0, 0), at(3, 3), at(3, 0), at(0, 1)),
		"1025 points": rough.Polygon(circle(1025)...),
		"MaxCoord":    rough.Polygon(at(0, 0), at(20000, 0), at(0, 1)),
		"radius":      rough.Capsule(at(0, 0), at(1, 0), 0),
	} {
		mentions(t, fmt.Sprint(physics.Config{Level: parts(floor, part)}.Check()), "Level[1]", want)
	}
	mentions(t, panicOf(func() { current(gravity).Body(pill) }), "Config.Shapes")
	mentions(t, panicOf(func() { physics.NewWorld(gravity, rough.Polygon(at(0, 0), at(1, 0), at(0, 1))) }), "physics.New")
	mentions(t, panicOf(func() { physics.NewWorld(gravity, physics.Surface{OneWay: at(0, 1)}.Chain()) }), "physics.New")
}
