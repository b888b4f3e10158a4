package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// unbounded is further than any coordinate or speed.
const unbounded = 1 << 40

// A pose is where a body is, and how it was moving.
type pose struct {
	pos, axis vec
	angle     int64
	vel       vec
	spin      int64
}

// A coordinate is one thing that can be measured across a joint, such as an angle. Its rate of
// change is dir·(B's velocity - A's) + armB × B's spin - armA × A's spin.
type coordinate struct {
	value      int64
	dir        vec // zero for an angle
	armA, armB int64
	// curvature is how much further the value changes in a tick than its rate says, because
	// anchors move along arcs.
	curvature int64
}

// A constraint is one demand that a joint makes of a coordinate. Its slot says which kind: a
// motor, a spring, or else that the value stay between lower and upper.
type constraint struct {
	coordinate
	lower, upper int64
	slot         int
	link         *jointLink
}

// A jointFrame is a joint's geometry at some pose of its bodies.
type jointFrame struct {
	a, b       *pose
	armA, armB vec // from each centre to its anchor
	span       vec // from A's anchor to B's
	spanRate   vec
	bend       vec // the curvature of span
}

func newJointFrame(l *jointLink, a, b *pose) jointFrame {
	f := jointFrame{a: a, b: b, armA: l.ends[0].anchor.outOf(a.axis), armB: l.ends[1].anchor.outOf(b.axis)}
	f.span = b.pos.add(f.armB).sub(a.pos).sub(f.armA).clamp(int64(fixed.MaxNum))
	if a.spin|b.spin != 0 {
		swingA, swingB := f.armA.perp().scale(spinRatio(a.spin)), f.armB.perp().scale(spinRatio(b.spin))
		f.spanRate = swingB.sub(swingA)
		f.bend = swingB.perp().scale(spinRatio(b.spin) / 2).sub(swingA.perp().scale(spinRatio(a.spin) / 2))
	}
	f.spanRate = f.spanRate.add(b.vel).sub(a.vel)
	return f
}

// spinRatio returns a spin as a ratio, for estimating curvature. The estimate only holds for
// small turns. One that is too low loses energy, which is the safe side.
func spinRatio(spin int64) int64 { return clamp(spin, int64(fixed.One)/4) << (ratioBits - lengthBits) }

// along returns the span's coordinate along a fixed direction.
func (f *jointFrame) along(dir vec) coordinate {
	across := dir.perp()
	return coordinate{f.span.dot(dir), dir, -f.armA.dot(across), -f.armB.dot(across), f.bend.dot(dir)}
}

// alongAxis returns the span's coordinate along a direction that turns with A.
func (f *jointFrame) alongAxis(dir vec) coordinate {
	c, spin := f.along(dir), spinRatio(f.a.spin)
	c.armA -= f.span.dot(dir.perp())
	c.curvature += mul(f.spanRate.dot(dir.perp())-mul(c.value, spin)/2, spin)
	return c
}

// distance returns the length of the span.
func (f *jointFrame) distance() coordinate {
	c := f.along(f.span.direction())
	if c.value > 0 {
		sideways := clamp(f.spanRate.dot(c.dir.perp()), c.value/4)
		c.curvature += sideways * sideways / (2 * c.value)
	}
	return c
}

// angle returns how far B has turned from its rest, within half a turn of the limit's middle.
func (f *jointFrame) angle(j *Joint) coordinate {
	var middle int64
	if j.Limit.On && j.Kind == RevoluteJoint {
		middle = (int64(j.Limit.Lower) + int64(j.Limit.Upper)) / 2
	}
	value := wrapAngle(f.b.angle-f.a.angle-int64(j.Angle)-middle) + middle
	return coordinate{value: value, armA: int64(fixed.One), armB: int64(fixed.One)}
}

// appendConstraints appends all that a joint demands, when its bodies have the given poses.
func (l *jointLink) appendConstraints(list []constraint, a, b *pose) []constraint {
	j, f := l.joint, newJointFrame(l, a, b)
	add := func(slot int, c coordinate, lower, upper int64) {
		// Following an arc turns the last tick's rate around, and so does no work. Going
		// beyond that would add energy.
		if c.curvature != 0 {
			rate := b.vel.sub(a.vel).dot(c.dir) + shiftRound(b.spin*c.armB-a.spin*c.armA, lengthBits)
			c.curvature = min(max(rate, min(c.curvature, 0)), max(c.curvature, 0))
		}
		list = append(list, constraint{c, lower, upper, slot, l})
	}
	isRigid := j.Spring.Period == 0 && !j.Limit.On
	var free coordinate // what the limit and the spring act on
	var rest int64
	lower := int64(j.Limit.Lower)
	switch j.Kind {
	case RevoluteJoint, WeldJoint:
		add(slotX, f.along(vec{x: ratioOne}), 0, 0)
		add(slotY, f.along(vec{y: ratioOne}), 0, 0)
		free = f.angle(j)
	case PrismaticJoint, WheelJoint:
		axis := widen(j.Axis).direction().outOf(a.axis)
		add(slotX, f.alongAxis(axis.perp()), 0, 0)
		free = f.alongAxis(axis)
		if j.Kind == WheelJoint && isRigid {
			add(slotY, free, 0, 0)
		}
	case DistanceJoint:
		free, rest = f.distance(), int64(j.Length)
		if lower <= 0 {
			lower = -unbounded // A slack rope's ends may pass each other.
		}
		switch {
		case !isRigid || j.Motor.MaxForce != 0:
		case rest < slop: // So short a rod has no direction, and is a hinge.
			add(slotX, f.along(vec{x: ratioOne}), 0, 0)
			add(slotY, f.along(vec{y: ratioOne}), 0, 0)
		default:
			add(slotX, free, rest, rest)
		}
		if give := l.swayGive(free.value); give != 0 {
			add(slotSway, f.along(free.dir.perp()), give, give)
		}
	}
	if j.Kind == WeldJoint || j.Kind == PrismaticJoint {
		add(slotAngle, f.angle(j), 0, 0)
	}
	if j.Spring.Period != 0 {
		add(slotSpring, free, rest, rest)
	}
	if j.Motor.MaxForce != 0 && j.Kind == WheelJoint {
		add(slotMotor, f.angle(j), 0, 0)
	} else if j.Motor.MaxForce != 0 {
		add(slotMotor, free, 0, 0)
	}
	if j.Limit.On {
		add(slotLimit, free, lower, int64(j.Limit.Upper))
	}
	return list
}

// swayGive does for a distance joint what [solver.stiffen] does for a hinge. If the tension is
// too much for the masses, it returns the softness of a damper across the joint, and otherwise 0.
func (l *jointLink) swayGive(length int64) int64 {
	var stiffness int64 // the speed that a unit of sway would give in a tick
	for _, end := range l.ends {
		if end.body.mass != 0 {
			stiffness += mulDiv(int64(l.joint.Force()), factorOne<<lengthBits, end.body.mass*max(length, minHalf))
		}
	}
	if stiffness <= factorOne/2+factorOne/64 {
		return 0
	}
	return max(factorOne<<factorBits/(stiffness-factorOne/2), 1)
}

// isPositional reports whether c demands a position, unlike a motor or a spring.
func (c *constraint) isPositional() bool { return c.slot <= slotLimit }

// findConstraints fills s.constraints for a mechanism, at the poses in its bodies' states. The
// joints furthest from its first body come first, which keeps the matrix narrow.
func (s *solver) findConstraints(m *mechanism, atEnd bool) {
	for _, a := range m.bodies {
		s.state(a).pose.set(a, atEnd)
	}
	s.constraints = s.constraints[:0]
	for i := len(m.links) - 1; i >= 0; i-- {
		l := m.links[i]
		var spare pose // At most one end is immovable.
		s.constraints = l.appendConstraints(s.constraints, s.poseOf(l.ends[0].body, atEnd, &spare), s.poseOf(l.ends[1].body, atEnd, &spare))
	}
}

func (s *solver) poseOf(a *collider, atEnd bool, spare *pose) *pose {
	if a.mass != 0 {
		return &s.state(a).pose
	}
	spare.set(a, atEnd)
	return spare
}

// set makes p the pose of a at the start of the tick, or at its end, where it has no motion.
func (p *pose) set(a *collider, atEnd bool) {
	*p = pose{pos: a.pos, axis: a.axis, angle: int64(angleOf(a.body))}
	switch {
	case atEnd:
		p.pos = p.pos.add(a.move)
		p.angle = wrapAngle(p.angle + a.turn)
	case a.body != nil:
		p.vel = limitSpeed(widen(a.body.Vel))
		if a.gyration != 0 {
			p.spin = int64(a.body.Spin)
		}
	}
	if p.axis == (vec{}) || atEnd && a.turn != 0 {
		p.axis = heading(fixed.Num(p.angle))
	}
}
