package physics

import (
	"errors"
	"strconv"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// JointKind says how a joint lets its bodies move.
type JointKind uint8

// The kinds of joint. The methods of [Scene] make them.
const (
	NoJoint        JointKind = iota
	RevoluteJoint            // a hinge
	WeldJoint                // no freedom at all
	DistanceJoint            // a rod, a spring or a rope
	PrismaticJoint           // a slider
	WheelJoint               // an axle on a suspension
)

// Joint ties two bodies together, or a body to the level. It is a plain value in a game's state,
// and a game may write any of its fields between steps.
//
// The zero Joint is absent. Assigning Joint{} removes a joint.
//
// Each kind but the weld has one coordinate that Limit, Motor and Spring act on. For a revolute
// joint it is B's angle relative to A, less Angle. For a distance joint it is the distance
// between the anchors. For the others it is how far B's anchor is from A's, along Axis. The
// exception is a wheel joint's motor, which turns the wheel.
type Joint struct {
	Kind JointKind

	// Broken is set by a step when the load passes BreakForce or BreakTorque, or when one of the
	// bodies is absent. A broken joint does nothing.
	Broken bool

	// CollideConnected lets A and B collide with each other.
	CollideConnected bool
	// Grouped puts A and B in one group, whose bodies pass through each other. Set it on all of
	// a ragdoll's joints.
	Grouped bool

	A, B BodyID

	// The anchors are relative to each body's Pos, and turn with it. On the level, an anchor is
	// a point in the world.
	AnchorA, AnchorB fixed.Vec
	Axis             fixed.Vec // of a prismatic or wheel joint; it turns with A
	Angle            fixed.Num // B's angle less A's, at rest
	Length           fixed.Num // of a distance joint, at rest

	Limit  Limit
	Motor  Motor
	Spring Spring

	// The joint breaks when [Joint.Force] or [Joint.Torque] passes these. Zero means never.
	BreakForce, BreakTorque fixed.Num

	// impulses are those of the last tick, with 32 fractional bits. The next starts from them.
	impulses [slots]int64
	contacts [keptPerJoint]keptContact
}

// Limit keeps a joint's coordinate between two values, while it is On. Those of a revolute joint
// are between -Pi and Pi.
type Limit struct {
	Lower, Upper fixed.Num
	On           bool
}

// Between returns a limit that is on.
func Between(lower, upper fixed.Num) Limit { return Limit{lower, upper, true} }

// Motor drives a joint toward a speed, in radians or units a tick. With a Speed of zero it is
// a brake, or friction in the joint.
type Motor struct {
	Speed    fixed.Num
	MaxForce fixed.Num // a torque, if it turns; zero turns the motor off
}

// Spring pulls a joint toward its rest: Length for a distance joint, and otherwise zero.
type Spring struct {
	// Period is the ticks that one bounce of the two bodies would take if nothing else held
	// them. Zero turns the spring off.
	Period fixed.Num
	// Damping is the damping ratio: 0 bounces on, and One settles without overshooting.
	Damping fixed.Num
}

// The slots of a joint's impulses.
const (
	slotX = iota // along X, along a rod, or across an axis
	slotY
	slotAngle
	slotLimit
	slotMotor
	slotSpring
	slots

	// slotSway is of a constraint whose impulse is not kept.
	slotSway = slots
)

// Revolute returns a hinge between two of the scene's bodies, at a point in the world. Like the
// other constructors it takes nil for the level, and takes the bodies' present pose as the rest.
func (s Scene) Revolute(a, b *Body, anchor fixed.Vec) Joint {
	return s.joint(RevoluteJoint, a, b, anchor, anchor)
}

// Weld returns a joint that holds two bodies rigidly together, at a point in the world.
func (s Scene) Weld(a, b *Body, anchor fixed.Vec) Joint {
	return s.joint(WeldJoint, a, b, anchor, anchor)
}

// Distance returns a rod that keeps two points as far apart as they are now. With a Spring or
// a Limit it is no longer rigid.
func (s Scene) Distance(a, b *Body, anchorA, anchorB fixed.Vec) Joint {
	j := s.joint(DistanceJoint, a, b, anchorA, anchorB)
	j.Length = anchorA.Dist(anchorB)
	return j
}

// Rope returns a distance joint that keeps two points within a length of each other. The two
// bodies collide.
func (s Scene) Rope(a, b *Body, anchorA, anchorB fixed.Vec, length fixed.Num) Joint {
	j := s.Distance(a, b, anchorA, anchorB)
	j.Limit = Between(0, length)
	j.CollideConnected = true
	return j
}

// Prismatic returns a joint that lets b slide along a direction in the world, without turning.
func (s Scene) Prismatic(a, b *Body, anchor, axis fixed.Vec) Joint {
	j := s.joint(PrismaticJoint, a, b, anchor, anchor)
	j.Axis = axis.Unit().Rotate(-angleOf(a))
	return j
}

// Wheel returns a joint that lets a wheel turn about its Pos, and ride along a direction in the
// world on a suspension. With neither a spring nor a limit, the axle is rigid.
func (s Scene) Wheel(chassis, wheel *Body, axis fixed.Vec, suspension Spring) Joint {
	if wheel == nil {
		panic("physics: a wheel joint's wheel is nil; only its chassis can be the level")
	}
	j := s.Prismatic(chassis, wheel, wheel.Pos, axis)
	j.Kind = WheelJoint
	j.Spring = suspension
	return j
}

func (s Scene) joint(kind JointKind, a, b *Body, anchorA, anchorB fixed.Vec) Joint {
	return Joint{
		Kind: kind, A: s.ID(a), B: s.ID(b),
		AnchorA: a.LocalPoint(anchorA), AnchorB: b.LocalPoint(anchorB),
		Angle: fixed.Num(wrapAngle(int64(angleOf(b)) - int64(angleOf(a)))),
	}
}

// LocalPoint returns a point of the world in b's own frame. A nil body is the level, whose
// frame is the world's.
func (b *Body) LocalPoint(point fixed.Vec) fixed.Vec {
	if b == nil {
		return point
	}
	return point.Sub(b.Pos).Rotate(-b.Angle)
}

// WorldPoint undoes [Body.LocalPoint].
func (b *Body) WorldPoint(local fixed.Vec) fixed.Vec {
	if b == nil {
		return local
	}
	return local.Rotate(b.Angle).Add(b.Pos)
}

func angleOf(b *Body) fixed.Num {
	if b == nil {
		return 0
	}
	return b.Angle
}

// Anchors returns where a joint's two anchors are in the world.
func (s Scene) Anchors(j *Joint) (a, b fixed.Vec) {
	return s.Body(j.A).WorldPoint(j.AnchorA), s.Body(j.B).WorldPoint(j.AnchorB)
}

// Coordinate returns the angle, distance or travel that a joint's limit and spring act on.
func (s Scene) Coordinate(j *Joint) fixed.Num {
	a, b := s.Anchors(j)
	switch j.Kind {
	case DistanceJoint:
		return a.Dist(b)
	case PrismaticJoint, WheelJoint:
		return b.Sub(a).Dot(j.Axis.Unit().Rotate(angleOf(s.Body(j.A))))
	}
	return fixed.Num(wrapAngle(int64(angleOf(s.Body(j.B))) - int64(angleOf(s.Body(j.A))) - int64(j.Angle)))
}

// Present reports whether j holds its bodies: it has a kind, and is not broken.
func (j *Joint) Present() bool { return j.Kind != NoJoint && !j.Broken }

// Force returns the size of the force that j bore in the last tick that its bodies were awake.
// A body of mass m that hangs from it gives m times gravity.
func (j *Joint) Force() fixed.Num { return saturate(j.force().length()) }

// force returns the force in the frame of the joint's rows.
func (j *Joint) force() vec {
	force := vec{j.impulses[slotX], j.impulses[slotY]}
	switch j.Kind {
	case DistanceJoint:
		force.x += j.impulses[slotLimit] + j.impulses[slotSpring] + j.impulses[slotMotor]
	case PrismaticJoint:
		force.y += j.impulses[slotLimit] + j.impulses[slotSpring] + j.impulses[slotMotor]
	case WheelJoint:
		force.y += j.impulses[slotLimit] + j.impulses[slotSpring]
	}
	return force.shiftRound(lengthBits).clamp(int64(fixed.MaxNum))
}

// Torque is [Joint.Force] for the torque about the anchor.
func (j *Joint) Torque() fixed.Num {
	torque := j.impulses[slotAngle]
	switch j.Kind {
	case RevoluteJoint:
		torque += j.impulses[slotLimit] + j.impulses[slotSpring] + j.impulses[slotMotor]
	case WheelJoint:
		torque += j.impulses[slotMotor]
	}
	return saturate(abs(shiftRound(torque, lengthBits)))
}

func (j *Joint) breakIfOverloaded() {
	if j.BreakForce > 0 && j.Force() > j.BreakForce || j.BreakTorque > 0 && j.Torque() > j.BreakTorque {
		j.Broken = true
	}
}

func (j *Joint) check(bodies *Groups) error {
	switch {
	case !j.Present():
		return nil
	case j.Kind > WheelJoint:
		return errors.New("its Kind is " + strconv.Itoa(int(j.Kind)) + ", which is no kind of joint")
	case j.A == j.B || j.A.Group == Level && j.B.Group == Level:
		return errors.New("its A and B are the same, and a joint needs two bodies, or a body and the level")
	}
	if err := checkEnd("A", j.A, j.AnchorA, bodies); err != nil {
		return err
	}
	if err := checkEnd("B", j.B, j.AnchorB, bodies); err != nil {
		return err
	}
	return j.checkSettings()
}

func checkEnd(name string, id BodyID, anchor fixed.Vec, bodies *Groups) error {
	switch b := bodies.at(id); {
	case id.Group == Level:
	case b == nil:
		return id.missing(name)
	case b.Sensor:
		return errors.New(name + " is a sensor, which no force can move")
	case widen(anchor) != widen(anchor).clamp(2*maxHalf):
		return errors.New("Anchor" + name + " is " + anchor.String() + ", and must be within 256 units of its body")
	}
	return nil
}

func (j *Joint) checkSettings() error {
	switch limit := j.Limit; {
	case j.Axis.IsZero() && (j.Kind == PrismaticJoint || j.Kind == WheelJoint):
		return errors.New("its Axis is zero, and must give the direction of travel")
	case j.Kind == WeldJoint && (limit.On || j.Motor.MaxForce != 0 || j.Spring.Period != 0):
		return errors.New("a weld has no Limit, Motor or Spring; for one that bends, use a revolute joint with a Spring")
	case limit.On && limit.Lower > limit.Upper:
		return errors.New("its Limit runs from " + limit.Lower.String() + " down to " + limit.Upper.String() + ", and Lower must not be above Upper")
	case limit.On && j.Kind == RevoluteJoint && (limit.Lower < -fixed.Pi || limit.Upper > fixed.Pi):
		return errors.New("its Limit runs from " + limit.Lower.String() + " to " + limit.Upper.String() + ", and must be in radians between -Pi and Pi")
	case j.Kind == DistanceJoint && (j.Length < 0 || limit.On && limit.Upper < 0):
		return errors.New("its Length or its Limit is negative, which no distance can be")
	case j.Motor.MaxForce < 0:
		return errors.New("its Motor.MaxForce is negative; reverse a motor by its Speed")
	case j.Spring.Period < 0 || j.Spring.Damping < 0:
		return errors.New("its Spring has a negative Period or Damping")
	case j.BreakForce < 0 || j.BreakTorque < 0:
		return errors.New("its BreakForce or BreakTorque is negative; zero means that it never breaks")
	}
	return nil
}
