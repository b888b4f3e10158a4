package physics_test

import (
	"hash/fnv"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// hash steps a rig, and hashes every tick's state and contacts, a ray and a cast.
func (r *rig) hash(ticks int) uint64 {
	h := fnv.New64a()
	for tick := range ticks {
		r.StepScene(func(c physics.Contact) {
			write(h, int32(c.A.Index), int32(c.B.Index), c.Point, c.Normal, c.Impulse, c.Sensor)
		}, r.scene())
		way := fixed.Polar(fixed.Int(tick), 20*fixed.One)
		ray, _ := r.Ray(at(0, 9), way, 0, r.bodies)
		cast, fraction, _ := r.Cast(&r.bodies[0], way, r.bodies)
		write(h, r.bodies, r.joints, r.characters, ray.Point, ray.Normal, cast.Point, cast.Normal, fraction)
	}
	return h.Sum64()
}

// thrown returns four bodies of each shape, thrown into a bowl that has more parts in it.
func thrown(shapes []physics.Shape, more ...physics.Part) *rig {
	r, d := newRig(gravity, append(more, rough.Chain(at(-7, 20), at(-6, 0), at(0, -1), at(6, 0), at(7, 20)))...), newDice(6)
	for i := range 4 * len(shapes) {
		b := r.addShape(shapes[i%len(shapes)], float64(i%4*3)-4.5, float64(6+i/4*3))
		b.Vel, b.Spin, b.Restitution, b.Mass = d.vec(0.3), d.num(-0.2, 0.2), d.num(0, 0.5), d.num(1, 4)
	}
	return r
}

// joined returns two pairs of thrown bodies, and one of them tied to the level, by the joints
// that join makes.
func joined(join func(s physics.Scene, a, b *physics.Body) physics.Joint) *rig {
	r := thrown([]physics.Shape{hexagon})
	r.join(join(r.scene(), &r.bodies[0], &r.bodies[1]))
	r.join(join(r.scene(), &r.bodies[2], &r.bodies[3]))
	r.join(join(r.scene(), nil, &r.bodies[3])).BreakForce = num(0.4)
	return r
}

// driven gives a joint a limit, a motor and a spring.
func driven(j physics.Joint) physics.Joint {
	j.Limit = physics.Between(j.Length-fixed.Half, j.Length+fixed.Half)
	j.Motor = physics.Motor{Speed: num(0.02), MaxForce: num(0.01)}
	j.Spring = physics.Spring{Period: num(40), Damping: num(0.2)}
	return j
}

func walkers() *rig {
	r := newRig(gravity, append(ramp(30), rough.Box(at(-3, 0), num(2), num(0.5)), physics.Surface{OneWay: at(0, 1)}.Chain(at(-12, 1), at(-8, 1)))...)
	r.addWalker("box", 0, 1).Speed = num(0.04)
	r.addWalker("capsule", -1, 3).Speed = num(-0.05)
	r.addWalker("capsule", -10, 0).Jump = num(0.2)
	r.addWalker("capsule", -30, 0.2).Speed = num(0.02)
	r.add(crate(-29, 0.1, 4, 0.2))
	r.addWalker("box", -20, 2.2)
	platform := r.addShape(lift, -20, 2)
	platform.Immovable, platform.Vel = true, vec(0.01, 0.02)
	return r
}

// A change to one of these hashes changes how games play out: recorded matches no longer replay,
// and a server no longer agrees with an older client.
func TestGoldenHashesOfNew(t *testing.T) {
	type (
		scene = physics.Scene
		body  = physics.Body
		joint = physics.Joint
	)
	pin := func(b *body) fixed.Vec { return b.Pos.Add(vec(-1, 0.3)) }
	rod := func(s scene, a, b *body) joint { return s.Distance(a, b, pin(b).Sub(at(2, 0)), b.Pos) }
	plain := newRig(gravity, floor)
	plain.bodies = mixedScene()
	some := []physics.Shape{hexagon, pill}
	for _, tc := range []struct {
		name string
		rig  *rig
		want uint64
	}{
		{"circles and boxes", plain, 0x76d0e064762692b6},
		{"polygons", thrown([]physics.Shape{wedge, hexagon, chassis}), 0x1bdb72b71a8c4a89},
		{"capsules", thrown([]physics.Shape{limb, pill}), 0x3bfe635579075db3},
		{"compounds", thrown([]physics.Shape{hammer, dumbbell, cup}), 0xf8fcbe71b882e353},
		{"level polygon", thrown(some, rough.Polygon(at(-4, 2), at(4, 2), at(1, 4))), 0x64ccec665db95d13},
		{"level capsule", thrown(some, rough.Capsule(at(-3, 2), at(3, 3), fixed.Half)), 0x456b3b450afa1996},
		{"level outline", thrown(some, rough.Outline(at(-4, 2), at(4, 2), at(4, 5), at(0, 3), at(-4, 5))), 0xb5ea4686997381f9},
		{"one-way", thrown(some, physics.Surface{OneWay: at(0, 1)}.Chain(at(-7, 6), at(7, 6))), 0xefb29920ae9bb312},
		{"revolute", joined(func(s scene, a, b *body) joint { return s.Revolute(a, b, pin(b)) }), 0x724017b4c74aafc6},
		{"driven revolute", joined(func(s scene, a, b *body) joint { return driven(s.Revolute(a, b, pin(b))) }), 0xae94603b8d0e1554},
		{"weld", joined(func(s scene, a, b *body) joint { return s.Weld(a, b, pin(b)) }), 0xcb675aa60c35a842},
		{"rod", joined(rod), 0xd0a263e774381cea},
		{"driven distance", joined(func(s scene, a, b *body) joint { return driven(rod(s, a, b)) }), 0x340c6fdd615d240d},
		{"rope", joined(func(s scene, a, b *body) joint { return s.Rope(a, b, pin(b).Sub(at(2, 0)), b.Pos, num(4)) }), 0x9e4f47021b90c2a6},
		{"prismatic", joined(func(s scene, a, b *body) joint { return s.Prismatic(a, b, pin(b), at(2, 1)) }), 0x28f7ed6eb7ce1a15},
		{"driven prismatic", joined(func(s scene, a, b *body) joint { return driven(s.Prismatic(a, b, pin(b), at(2, 1))) }), 0xbdfff280857292ac},
		{"rigid wheel", joined(func(s scene, a, b *body) joint { return s.Wheel(a, b, at(0, 1), physics.Spring{}) }), 0x6c7c484d857b5e9d},
		{"driven wheel", joined(func(s scene, a, b *body) joint { return driven(s.Wheel(a, b, at(0, 1), physics.Spring{})) }), 0x2a08cb5ba033eb4d},
		{"ragdolls", throwRagdolls(2, 1), 0xdbaa3a6fab59a3d8},
		{"bridge", loadedBridge(10), 0x86a3fc3e188f8a2b},
		{"taut beads", hangingBeads(10, 100), 0x6d8ae168a84db22c},
		{"pyramid", pyramid(5), 0xd183ea37bcde9471},
		{"characters", walkers(), 0x38b166c2fbf9b1d9},
	} {
		if got := tc.rig.hash(200); got != tc.want {
			t.Errorf("%s: got %#x, want %#x", tc.name, got, tc.want)
		}
	}
}
