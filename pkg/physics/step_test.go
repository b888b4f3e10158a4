package physics_test

import (
	"encoding/binary"
	"hash/fnv"
	"io"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

var mixedLevel = sharedWorld(gravity,
	rough.Loop(at(-15, 20), at(-15, 0), at(-5, -2), at(0, -2), at(5, -2), at(15, 1), at(15, 20)),
	physics.Surface{Restitution: fixed.One}.Circle(at(-6, 4), fixed.One),
	rough.Box(at(7, 5), 4*fixed.One, fixed.Half),
	physics.Surface{Sensor: true, Tag: 1}.Box(at(0, 3), 3*fixed.One, fixed.One),
)

// mixedScene has some of everything, and enough bodies to use the grid.
func mixedScene() []physics.Body {
	d, bodies := newDice(4), make([]physics.Body, 40)
	for i := range bodies {
		b := d.body(0.4, 1.4)
		b.Pos, b.Vel, b.Spin = at(i%10*2-9, 8+i/10*2), d.vec(0.3), d.num(-0.2, 0.2)
		b.Mass, b.Restitution, b.Friction, b.Drag = d.num(0.5, 4), d.num(0, 0.6), d.num(0, 1), d.num(0, 0.02)
		b.Upright, b.Sensor, b.Weightless = i%7 == 0, i%13 == 1, i == 2
		b.Layer, b.Ignore = uint16(i%4), uint16(i%16/15)
		bodies[i] = b
	}
	bodies[3] = physics.Body{Pos: at(-10, 8), Size: at(4, 1), Spin: num(0.02), Immovable: true}
	bodies[4] = physics.Body{}
	bodies[5].Vel = at(-12, -9)
	return bodies
}

func write(w io.Writer, values ...any) {
	for _, v := range values {
		if err := binary.Write(w, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
}

func hashMixedScene(ticks int) uint64 {
	h, bodies := fnv.New64a(), mixedScene()
	for tick := range ticks {
		mixedLevel.Step(func(c physics.Contact) {
			write(h, int32(c.A.Index), int32(c.B.Index), c.Point, c.Normal, c.Impulse, c.Sensor)
		}, bodies)
		hit, _ := mixedLevel.Ray(at(0, 15), fixed.Polar(fixed.Int(tick), 30*fixed.One), 0, bodies)
		write(h, bodies, hit.Point, hit.Normal)
	}
	return h.Sum64()
}

// A change to this hash changes how games play out: recorded matches no longer
// replay, and a server no longer agrees with an older client.
func TestGoldenHash(t *testing.T) {
	const golden uint64 = 0x125a789ab6b76be2
	if got := hashMixedScene(600); got != golden {
		t.Errorf("got %#x, want %#x", got, golden)
	}
}

func TestRoomsShareAWorld(t *testing.T) {
	want := hashMixedScene(100)
	var rooms sync.WaitGroup
	for range 4 {
		rooms.Go(func() {
			if got := hashMixedScene(100); got != want {
				t.Errorf("got %#x beside other rooms and %#x alone", got, want)
			}
		})
	}
	rooms.Wait()
}

func TestCopyReplaysExactly(t *testing.T) {
	bodies := mixedScene()
	for range 10 {
		saved := slices.Clone(bodies)
		run(mixedLevel, 50, bodies)
		run(ground, 3, tower(5))
		run(mixedLevel, 50, saved)
		if !slices.Equal(saved, bodies) {
			t.Fatal("the copy went its own way")
		}
	}
}

func TestDistantBodiesChangeNothing(t *testing.T) {
	few := mixedScene()[:20]
	_, many := crowd(200, gravity, 1)
	for i := range many {
		many[i].Pos.X += 500 * fixed.One
	}
	many = append(many, few...)
	run(mixedLevel, 300, few)
	run(mixedLevel, 300, many)
	if !slices.Equal(many[200:], few) {
		t.Error("bodies far away changed the result")
	}
}

func TestMirroredMatchStaysMirrored(t *testing.T) {
	mirror := func(v fixed.Vec) fixed.Vec { return fixed.V(-v.X, v.Y) }
	build := func(flip func(fixed.Vec) fixed.Vec) (*physics.World, []physics.Body) {
		d, bodies := newDice(5), make([]physics.Body, 9)
		for i := range bodies {
			bodies[i] = physics.Body{
				Pos: flip(d.vec(4)), Vel: flip(d.vec(0.6)), Radius: fixed.Half,
				Mass: d.num(1, 3), Restitution: fixed.One, Friction: d.num(0, 0.2),
			}
		}
		return newWorld(fixed.Vec{},
			rough.Loop(flip(at(-6, -5)), flip(at(7, -6)), flip(at(6, 5)), flip(at(-6, 6))),
			rough.Circle(flip(at(5, 2)), fixed.Half), rough.Box(flip(at(-5, -2)), fixed.One, fixed.One),
		), bodies
	}
	w, bodies := build(func(v fixed.Vec) fixed.Vec { return v })
	flipped, images := build(mirror)
	run(w, 2000, bodies)
	run(flipped, 2000, images)
	for i, b := range bodies {
		if image := images[i]; image.Pos != mirror(b.Pos) || image.Vel != mirror(b.Vel) || image.Angle != -b.Angle {
			t.Errorf("%+v is not the image of %+v", image, b)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	m, bodies, seen := newMatch(), mixedScene(), 0
	start := slices.Clone(bodies)
	// The first run, which AllocsPerRun does not count, grows the working memory. The mean of
	// several leaves out the few allocations that the runtime makes when it starts a thread.
	allocs := testing.AllocsPerRun(12, func() {
		copy(bodies, start)
		for range 200 {
			m.step(func(physics.Contact) { seen++ })
			mixedLevel.Step(func(physics.Contact) { seen++ }, bodies[:9], bodies[9:])
			mixedLevel.Ray(at(0, 15), at(3, -9), 0, bodies)
			probe := physics.Circle(3 * fixed.One)
			mixedLevel.Overlaps(&probe, func(physics.Ref) { seen++ }, bodies)
		}
	})
	if allocs != 0 || seen == 0 {
		t.Errorf("%v allocations over %d reports, want none over some", allocs, seen)
	}
}

func TestBodyHasNoPadding(t *testing.T) {
	if packed, size := binary.Size(physics.Body{}), unsafe.Sizeof(physics.Body{}); packed != 68 || size != 68 {
		t.Errorf("a body has %d bytes of fields in %d bytes, want 68", packed, size)
	}
}

func TestAbsentBodyTakesNoPart(t *testing.T) {
	bodies := []physics.Body{{}, ball(0, 5, 0.5)}
	if got := run(newWorld(gravity), 100, bodies); len(got) != 0 || bodies[0] != (physics.Body{}) {
		t.Errorf("got the contacts %+v and the body %+v, want none and a zero body", got, bodies[0])
	}
}

func TestTeleportAndPush(t *testing.T) {
	b := physics.Body{Radius: fixed.One, Mass: 4 * fixed.One, Teleports: 255}
	b.Push(at(2, -1))
	b.Teleport(at(3, 3))
	b.Immovable = true
	b.Push(at(9, 9))
	expect.Equal(t, "the position", b.Pos, at(3, 3))
	expect.Equal(t, "the velocity", b.Vel, vec(0.5, -0.25))
	expect.Equal(t, "the wrapped count of teleports", b.Teleports, 0)
}

func TestAnyFieldsGiveABodyWithinTheLimits(t *testing.T) {
	check(t, 1, func(t *rapid.T, d dice) {
		anyNum := func() fixed.Num { return fixed.Num(d.Uint64()) >> (d.Uint64() % 32) }
		anyVec := func() fixed.Vec { return fixed.V(anyNum(), anyNum()) }
		s := physics.Surface{Restitution: anyNum(), Friction: anyNum()}
		w := newWorld(anyVec(), s.Loop(anyVec(), anyVec(), anyVec()), s.Chain(), physics.Part{},
			s.Circle(anyVec(), anyNum()), s.Box(anyVec(), anyNum(), anyNum()))
		bodies := make([]physics.Body, 30)
		for i := range bodies {
			bodies[i] = physics.Body{
				Pos: anyVec(), Vel: anyVec(), Angle: anyNum(), Spin: anyNum(), Radius: anyNum(), Size: anyVec(),
				Mass: anyNum(), Restitution: anyNum(), Friction: anyNum(), Drag: anyNum(),
				Immovable: i%5 == 0, Sensor: i%7 == 0, Upright: i%3 == 0,
			}
		}
		w.Ray(anyVec(), anyVec(), 0, bodies)
		run(w, 3, bodies)
		for _, b := range bodies {
			if b.Present() && (b.Vel.Len() > physics.MaxSpeed+1 || b.Spin.Abs() > fixed.Pi ||
				max(b.Pos.X.Abs(), b.Pos.Y.Abs()) > physics.MaxCoord) {
				t.Fatalf("beyond the limits: %+v", b)
			}
		}
	})
}

func TestFallingBodyStopsAtTheEdgeOfTheWorld(t *testing.T) {
	bodies := []physics.Body{ball(0, 0, 0.5)}
	w := newWorld(at(0, -1))
	run(w, 1100, bodies)
	staysPut(t, w, bodies)
	near(t, "Y", bodies[0].Pos.Y, -physics.MaxCoord.Float(), 0)
}

func TestFarCornerOfTheWorldIsAsPrecise(t *testing.T) {
	w := newWorld(gravity, rough.Chain(at(-16000, -16000), at(16000, -8000)))
	b := crate(15000, -8249, 1, 1)
	b.Angle = at(4, 1).Angle()
	runToRest(t, w, 200, physics.One(&b))
	near(t, "height above the slope", at(4, 1).Unit().Cross(b.Pos.Sub(at(15000, -8250))), 0.5, touching)
}
