package physics_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

func TestSensorsSeeABodyAtTopSpeed(t *testing.T) {
	w := newWorld(fixed.Vec{}, physics.Surface{Sensor: true, Tag: 7}.Chain(at(9, -1), at(9, 1)))
	bodies := []physics.Body{ball(4, 0, 0.1), ball(0, 0, 0.1), ball(6, 0.21, 0.1)}
	bodies[0].Sensor, bodies[2].Sensor, bodies[1].Vel.X = true, true, physics.MaxSpeed

	got := run(w, 2, bodies)
	if len(got) != 2 || got[0].A.Index != 0 || got[0].B.Index != 1 || got[1].A.Index != 1 || got[1].B.Tag != 7 {
		t.Fatalf("got %+v, want the first sensor and then the line", got)
	}
	for i, want := range []fixed.Vec{vec(3.9, 0), at(9, 0)} {
		if c := got[i]; !c.Sensor || c.Impulse != 0 || c.Point.Dist(want) > num(touching) {
			t.Errorf("got %+v, want a sensor's contact at %v", c, want)
		}
	}
	if bodies[1].Pos != at(32, 0) || bodies[0].Pos != at(4, 0) {
		t.Errorf("the sensors changed a move: %+v", bodies)
	}
}

func TestSensorReportsEveryTickAndDoesNotFall(t *testing.T) {
	bodies := []physics.Body{crate(0, 0.1, 1, 1), ball(0, 0.3, 0.1)}
	bodies[0].Sensor, bodies[1].Sensor = true, true
	got := run(ground, 50, bodies)
	if len(got) != 50 || bodies[0].Pos != vec(0, 0.1) {
		t.Errorf("got %d contacts from %v, want only the floor, 50 times", len(got), bodies[0].Pos)
	}
}

func TestLayers(t *testing.T) {
	for _, tc := range []struct {
		layerA, ignoreA, layerB, ignoreB uint16
		meet                             bool
	}{
		{0, 0, 0, 0, true},
		{1, 1, 2, 2, true},
		{0, 2, 6, 0, false},
		{1 << 15, 0, 0, 1 << 15, false},
	} {
		for _, sensor := range []bool{false, true} {
			a, b := ball(0, 0, 0.5), ball(2, 0, 0.5)
			a.Vel.X, a.Layer, a.Ignore = 4*fixed.One, tc.layerA, tc.ignoreA
			b.Sensor, b.Layer, b.Ignore = sensor, tc.layerB, tc.ignoreB
			post := physics.Surface{Sensor: sensor, Layer: b.Layer, Ignore: b.Ignore}.Circle(b.Pos, b.Radius)
			withBody := len(run(space, 1, []physics.Body{a, b})) > 0
			withLevel := len(run(newWorld(fixed.Vec{}, post), 1, []physics.Body{a})) > 0
			if withBody != tc.meet || withLevel != tc.meet {
				t.Errorf("%+v, sensor %v: met the body %v and the level %v", tc, sensor, withBody, withLevel)
			}
		}
	}
}

func TestContactsComeInOrder(t *testing.T) {
	w, bodies := crowd(100, gravity, 0)
	bodies[5].Sensor, bodies[5].Radius = true, 9*fixed.One
	run(w, 120, bodies)

	rank := func(r physics.Ref) int {
		if r.Body == nil {
			return len(bodies)
		}
		if r.Body != &bodies[50*r.Group+r.Index] {
			t.Errorf("%+v names two bodies", r)
		}
		return 50*r.Group + r.Index
	}
	var got [][2]int
	w.Step(func(c physics.Contact) { got = append(got, [2]int{rank(c.A), rank(c.B)}) }, bodies[:50], bodies[50:])
	sorted := slices.IsSortedFunc(got, func(p, q [2]int) int { return cmp.Or(p[0]-q[0], p[1]-q[1]) })
	if len(got) < 100 || !sorted {
		t.Errorf("got the pairs %v, want at least 100, in order", got)
	}
	if slices.ContainsFunc(got, func(p [2]int) bool { return p[0] >= p[1] }) {
		t.Errorf("got the pairs %v, want A before B in each", got)
	}
}

func TestReportMayChangeBodiesAndStepAgain(t *testing.T) {
	bodies := []physics.Body{crate(0, 0.5, 1, 1), crate(5, 0.5, 1, 1)}
	var points []fixed.Vec
	ground.Step(func(c physics.Contact) {
		points = append(points, c.Point)
		clear(bodies)
		run(ground, 5, tower(3))
	}, bodies)
	if !slices.Equal(points, []fixed.Vec{at(0, 0), at(5, 0)}) || bodies[0].Present() || bodies[1].Present() {
		t.Errorf("got contacts at %v and bodies %+v; want (0, 0) and (5, 0), and both bodies absent", points, bodies)
	}
}
