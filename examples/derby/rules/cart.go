package rules

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// The parts of a cart and its driver. Each but the chassis hangs from an earlier part by one joint.
// A rollback steps every body again, so the legs, which the chassis mostly hides, are only drawn.
const (
	chassis = iota
	rearWheel
	frontWheel
	torso
	head
	arm
	partsPerCart

	jointsPerCart = partsPerCart - 1
)

// Speeds and forces are for one tick.
const (
	cartLength  = 12 * fixed.One / 5
	wheelRadius = 9 * fixed.One / 20

	topWheelSpin = fixed.Half
	engineTorque = fixed.One / 75
	brakeTorque  = fixed.One / 50
	boostForce   = fixed.One / 20
	boostSpeed   = fixed.One / 3

	// Leaning is a torque of leanGain times the spin that the cart lacks, up to one of these limits.
	leanGain      = 4
	topLeanSpin   = fixed.One / 6
	steadying     = fixed.One / 100
	groundLeaning = fixed.One / 40
	airLeaning    = fixed.One / 12
)

// hundredths returns a point that is given in hundredths of a unit.
func hundredths(x, y int) fixed.Vec { return fixed.V(fixed.Ratio(x, 100), fixed.Ratio(y, 100)) }

var (
	// The chassis carries its weight low, so that a cart is hard to tip over.
	chassisShape = physics.Polygon(hundredths(-120, -35), hundredths(70, -35), hundredths(120, -5), hundredths(110, 15), hundredths(-110, 15)).
			WithCentreOfMass(hundredths(10, 15))
	torsoShape = physics.Capsule(hundredths(0, -22), hundredths(0, 22), fixed.One/5)
	armShape   = physics.Capsule(hundredths(-28, 0), hundredths(28, 0), fixed.One/9)
)

// A cart is one seat's share of the state's bodies and joints.
type cart struct {
	parts  *[partsPerCart]physics.Body
	joints *[jointsPerCart]physics.Joint
}

func (s *State) cart(seat int) cart {
	return cart{
		parts:  (*[partsPerCart]physics.Body)(s.Parts[seat*partsPerCart:]),
		joints: (*[jointsPerCart]physics.Joint)(s.Joints[seat*jointsPerCart:]),
	}
}

// joint returns the joint that a part hangs by.
func (c cart) joint(part int) *physics.Joint { return &c.joints[part-1] }

func (c cart) remove() {
	clear(c.parts[:])
	clear(c.joints[:])
}

// place builds the cart afresh, standing on a point of the ground.
func (c cart) place(scene physics.Scene, ground fixed.Vec) {
	add := func(part int, body physics.Body, offset fixed.Vec, mass fixed.Num) {
		body.Mass, body.Friction = mass, fixed.Half
		body.Layer, body.Ignore = cartLayer, cartLayer|seeSawLayer
		body.Teleports = c.parts[part].Teleports // The view sees a jump by a change in this count.
		body.Teleport(ground.Add(offset))
		c.parts[part] = body
	}
	add(chassis, world.Body(chassisShape), hundredths(0, -95), 17*fixed.Half)
	add(rearWheel, physics.Circle(wheelRadius), hundredths(-90, -45), 3*fixed.Half)
	add(frontWheel, physics.Circle(wheelRadius), hundredths(90, -45), 3*fixed.Half)
	add(torso, world.Body(torsoShape), hundredths(-30, -145), fixed.One)
	add(head, physics.Circle(3*fixed.One/10), hundredths(-27, -210), fixed.Half)
	add(arm, world.Body(armShape), hundredths(-2, -165), fixed.One/4)

	for wheel := rearWheel; wheel <= frontWheel; wheel++ {
		c.parts[wheel].Friction = 2 * fixed.One
		c.parts[wheel].Ignore = cartLayer // Only wheels touch the see-saw, so a cart can drive out from under it.
		axle := scene.Wheel(&c.parts[chassis], &c.parts[wheel], fixed.V(0, fixed.One), physics.Spring{Period: 13 * fixed.One, Damping: fixed.One})
		axle.Limit = physics.Between(-fixed.One/3, fixed.One/8)
		*c.joint(wheel) = axle
	}

	// A spring in each hinge is the driver's muscle. The longer its period, the more that part flops.
	hinge := func(parent, part int, offset fixed.Vec, lower, upper fixed.Num, period int) {
		j := scene.Revolute(&c.parts[parent], &c.parts[part], ground.Add(offset))
		j.Limit = physics.Between(lower, upper)
		j.Spring = physics.Spring{Period: fixed.Int(period), Damping: fixed.One / 3}
		*c.joint(part) = j
	}
	hinge(chassis, torso, hundredths(-30, -115), -fixed.One, fixed.Half, 13)
	hinge(torso, head, hundredths(-30, -182), -3*fixed.One/4, 3*fixed.One/4, 22)
	hinge(torso, arm, hundredths(-30, -165), -5*fixed.Half, 5*fixed.Half, 28)
}

// eject throws the driver out, limp.
func (c cart) eject() {
	*c.joint(torso) = physics.Joint{}
	for part := torso; part < partsPerCart; part++ {
		c.joint(part).Spring = physics.Spring{}
		c.parts[part].Vel.Y -= fixed.One / 8
		c.parts[part].Restitution = 2 * fixed.One / 5
	}
	c.drive(0)
}

// drive turns both wheels forward for 1 and backward for -1, and lets them roll for 0.
func (c cart) drive(direction int8) {
	sign := fixed.Num(direction)
	for wheel := rearWheel; wheel <= frontWheel; wheel++ {
		motor := physics.Motor{Speed: sign * topWheelSpin, MaxForce: engineTorque}
		// A motor would hold back a wheel that is faster than it, as on the way down a hill.
		if direction == 0 || sign*c.parts[wheel].Spin > topWheelSpin {
			motor = physics.Motor{}
		}
		c.joint(wheel).Motor = motor
	}
}

func (c cart) brake() {
	c.joint(rearWheel).Motor = physics.Motor{MaxForce: brakeTorque}
	c.joint(frontWheel).Motor = physics.Motor{MaxForce: brakeTorque}
}

func (c cart) boost() {
	body := &c.parts[chassis]
	if body.Vel.Len() < boostSpeed {
		body.Push(fixed.Polar(body.Angle, boostForce))
	}
}

// lean turns the cart. In the air it also steadies a cart whose driver is not leaning.
func (c cart) lean(direction int8, flying bool) {
	body := &c.parts[chassis]
	var torque fixed.Num
	switch {
	case direction != 0 && flying:
		torque = airLeaning
	case direction != 0:
		torque = groundLeaning
	case flying:
		torque = steadying
	}
	lack := fixed.Num(direction)*topLeanSpin - body.Spin
	world.Twist(body, (leanGain*lack).Clamp(-torque, torque))
}
