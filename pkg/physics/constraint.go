package physics

import (
	"slices"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// unbounded is further than any coordinate or speed.
const unbounded = 1 << 40

// A pose is where a body is, and how it was moving.
type pose struct {
	pos, axis vec
	angle     int64
	vel       vec
	spin      int64
}

// A constraint is one demand that a joint makes of a coordinate, such as an angle. Its slot says
// which kind: a motor, a spring, or else that the value stay between lower and upper.
type constraint struct {
	link         *jointLink
	slot         int
	lower, upper int64
	coordinate
}

// A coordinate is something that can be measured across a joint. Its rate of change is
// dir·(B's velocity - A's) + armB × B's spin - armA × A's spin.
type coordinate struct {
	value      int64
	dir        vec // zero for an angle
	armA, armB int64
	// curvature is how much further the value changes in a tick than its rate says, because
	// anchors move along arcs.
	curvature int64
}

// A jointFrame is a joint's geometry at some pose of its bodies. It adds constraints to a list.
type jointFrame struct {
	list       *[]constraint
	link       *jointLink
	a, b       *pose
	armA, armB vec // from each centre to its anchor
	span       vec // from A's anchor to B's
	spanRate   vec
	bend       vec // the curvature of span
}

func (f *jointFrame) set(l *jointLink, a, b *pose) {
	f.link, f.a, f.b = l, a, b
	f.armA, f.armB = l.ends[0].anchor.outOf(a.axis), l.ends[1].anchor.outOf(b.axis)
	f.span = b.pos.add(f.armB).sub(a.pos).sub(f.armA)
	f.spanRate, f.bend = b.vel.sub(a.vel), vec{}
	if a.spin|b.spin != 0 {
		swingA, swingB := f.armA.perp().scale(spinRatio(a.spin)), f.armB.perp().scale(spinRatio(b.spin))
		f.spanRate = f.spanRate.add(swingB).sub(swingA)
		f.bend = swingB.scale(spinRatio(b.spin) / 2).sub(swingA.scale(spinRatio(a.spin) / 2)).perp()
	}
}

// spinRatio returns a spin as a ratio, for estimating curvature. The estimate only holds for
// small turns. One that is too low loses energy, which is the safe side.
func spinRatio(spin int64) int64 { return clamp(spin, int64(fixed.One)/4) << (ratioBits - lengthBits) }

// limitCurvature keeps a curvature from adding energy. Following an arc turns the last tick's
// rate around, which does no work, and anything beyond that does.
func limitCurvature(curvature, rate int64) int64 {
	return min(max(rate, min(curvature, 0)), max(curvature, 0))
}

// add adds a constraint, and returns its coordinate to be filled in.
//
//go:noinline
func (f *jointFrame) add(slot int, lower, upper int64) *coordinate {
	c := extend(f.list)
	c.link, c.slot, c.lower, c.upper = f.link, slot, lower, upper
	return &c.coordinate
}

// pin adds the constraints that keep the two anchors together.
func (f *jointFrame) pin() {
	x := f.add(slotX, 0, 0)
	x.value, x.dir, x.armA, x.armB = f.span.x, vec{x: ratioOne}, -f.armA.y, -f.armB.y
	x.curvature = limitCurvature(f.bend.x, f.spanRate.x)
	y := f.add(slotY, 0, 0)
	y.value, y.dir, y.armA, y.armB = f.span.y, vec{y: ratioOne}, f.armA.x, f.armB.x
	y.curvature = limitCurvature(f.bend.y, f.spanRate.y)
}

// along returns the span's coordinate along a fixed direction, without its curvature.
func (f *jointFrame) along(dir vec) coordinate {
	across := dir.perp()
	return coordinate{value: f.span.dot(dir), dir: dir, armA: -f.armA.dot(across), armB: -f.armB.dot(across)}
}

// alongAxis returns the span's coordinate along a direction that turns with A.
func (f *jointFrame) alongAxis(dir vec) coordinate {
	c, spin, offset := f.along(dir), spinRatio(f.a.spin), f.span.dot(dir.perp())
	c.armA -= offset
	turning := mul(f.spanRate.dot(dir.perp())-mul(c.value, spin)/2, spin)
	c.curvature = limitCurvature(f.bend.dot(dir)+turning, f.spanRate.dot(dir)+mul(offset, spin))
	return c
}

// distance returns the length of the span.
func (f *jointFrame) distance() coordinate {
	c := f.along(f.span.direction())
	if c.value > 0 {
		sideways := clamp(f.spanRate.dot(c.dir.perp()), c.value/4)
		c.curvature = limitCurvature(f.bend.dot(c.dir)+sideways*sideways/(2*c.value), f.spanRate.dot(c.dir))
	}
	return c
}

// angle returns how far B has turned from its rest, within half a turn of a middle.
func (f *jointFrame) angle(middle int64) int64 {
	return wrapAngle(f.b.angle-f.a.angle-int64(f.link.joint.Angle)-middle) + middle
}

func (c *coordinate) setAngle(angle int64) {
	c.value, c.dir, c.armA, c.armB, c.curvature = angle, vec{}, int64(fixed.One), int64(fixed.One), 0
}

// addConstraints adds all that the joint demands. Motors and springs come only with forces.
func (f *jointFrame) addConstraints(withForces bool) {
	switch j := f.link.joint; j.Kind {
	case RevoluteJoint:
		f.addRevolute(j, withForces)
	case WeldJoint:
		f.pin()
		f.add(slotAngle, 0, 0).setAngle(f.angle(0))
	case DistanceJoint:
		f.addDistance(j, withForces)
	default:
		f.addSlider(j, withForces)
	}
}

func (f *jointFrame) addRevolute(j *Joint, withForces bool) {
	f.pin()
	var middle int64
	if j.Limit.On {
		middle = (int64(j.Limit.Lower) + int64(j.Limit.Upper)) / 2
	}
	angle := f.angle(middle)
	if withForces && j.Spring.Period != 0 {
		f.add(slotSpring, 0, 0).setAngle(angle)
	}
	if withForces && j.Motor.MaxForce != 0 {
		f.add(slotMotor, 0, 0).setAngle(angle)
	}
	if j.Limit.On {
		f.add(slotLimit, int64(j.Limit.Lower), int64(j.Limit.Upper)).setAngle(angle)
	}
}

func (f *jointFrame) addDistance(j *Joint, withForces bool) {
	distance, rest := f.distance(), int64(j.Length)
	switch {
	case j.Spring.Period != 0 || j.Limit.On || j.Motor.MaxForce != 0:
	case rest < slop:
		f.pin() // So short a rod has no direction.
		return
	default:
		*f.add(slotX, rest, rest) = distance
	}
	if withForces {
		if give := f.link.swayGive(distance.value); give != 0 {
			*f.add(slotSway, give, give) = f.along(distance.dir.perp())
		}
		if j.Spring.Period != 0 {
			*f.add(slotSpring, rest, rest) = distance
		}
		if j.Motor.MaxForce != 0 {
			*f.add(slotMotor, 0, 0) = distance
		}
	}
	if j.Limit.On {
		lower := int64(j.Limit.Lower)
		if lower <= 0 {
			lower = -unbounded // A slack rope's ends may pass each other.
		}
		*f.add(slotLimit, lower, int64(j.Limit.Upper)) = distance
	}
}

// addSlider is for prismatic and wheel joints.
func (f *jointFrame) addSlider(j *Joint, withForces bool) {
	axis := f.link.axis.outOf(f.a.axis)
	travel := f.alongAxis(axis)
	*f.add(slotX, 0, 0) = f.alongAxis(axis.perp())
	switch {
	case j.Kind == PrismaticJoint:
		f.add(slotAngle, 0, 0).setAngle(f.angle(0))
	case j.Spring.Period == 0 && !j.Limit.On:
		*f.add(slotY, 0, 0) = travel
	}
	if withForces && j.Spring.Period != 0 {
		*f.add(slotSpring, 0, 0) = travel
	}
	switch {
	case !withForces || j.Motor.MaxForce == 0:
	case j.Kind == WheelJoint:
		f.add(slotMotor, 0, 0).setAngle(0)
	default:
		*f.add(slotMotor, 0, 0) = travel
	}
	if j.Limit.On {
		*f.add(slotLimit, int64(j.Limit.Lower), int64(j.Limit.Upper)) = travel
	}
}

// swayGive does for a distance joint what [solver.stiffen] does for a hinge. If the tension is
// too much for the masses, it returns the softness of a damper across the joint, and otherwise 0.
func (l *jointLink) swayGive(length int64) int64 {
	var stiffness int64 // the speed that a unit of sway would give in a tick
	for _, end := range l.ends {
		if end.body.mass != 0 {
			stiffness += mulDiv(l.joint.force().roughLength(), factorOne<<lengthBits, end.body.mass*max(length, minHalf))
		}
	}
	if stiffness <= factorOne/2+factorOne/64 {
		return 0
	}
	return max(factorOne<<factorBits/(stiffness-factorOne/2), 1)
}

// isPositional reports whether c demands a position, unlike a motor or a spring.
func (c *constraint) isPositional() bool { return c.slot <= slotLimit }

// findConstraints fills s.constraints for a mechanism, at the start of the tick or at its end. The
// joints furthest from its first body come first, which keeps the matrix narrow.
func (s *solver) findConstraints(m *mechanism, atEnd bool) {
	for _, a := range m.bodies {
		s.state(a).pose.set(a, atEnd)
	}
	s.constraints = s.constraints[:0]
	f := jointFrame{list: &s.constraints}
	for _, l := range slices.Backward(m.links) {
		f.set(l, s.poseOf(l.ends[0].body, atEnd), s.poseOf(l.ends[1].body, atEnd))
		f.addConstraints(!atEnd)
	}
}

func (s *solver) poseOf(a *collider, atEnd bool) *pose {
	if a.mass != 0 {
		return &s.state(a).pose
	}
	s.immovablePose.set(a, atEnd) // At most one end of a link is immovable.
	return &s.immovablePose
}

// set makes p the pose of a at the start of the tick, or at its end, where it has no motion.
func (p *pose) set(a *collider, atEnd bool) {
	p.pos, p.axis, p.angle, p.vel, p.spin = a.pos, a.axis, int64(angleOf(a.body)), vec{}, 0
	if p.axis == (vec{}) {
		p.axis = heading(fixed.Num(p.angle))
	}
	switch {
	case atEnd:
		p.pos = p.pos.add(a.move)
		p.angle += a.turn
		p.axis = p.axis.outOf(smallHeading(a.turn))
	case a.body != nil:
		p.vel = limitSpeed(widen(a.body.Vel))
		if a.gyration != 0 {
			p.spin = int64(a.body.Spin)
		}
	}
}

// smallHeading is a faster heading, for angles that are usually small.
func smallHeading(angle int64) vec {
	if abs(angle) > int64(fixed.One)/16 {
		return heading(saturate(angle))
	}
	x := angle << (ratioBits - lengthBits)
	square := mul(x, x)
	return vec{ratioOne - square/2 + mul(square, square)/24, x - mul(x, square)/6}
}
