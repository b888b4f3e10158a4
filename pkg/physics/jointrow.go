package physics

import (
	"math/bits"

	"github.com/tickyard/tickyard/pkg/fixed"
)

const (
	// The factors of a joint's row have as many fractional bits as a speed does.
	factorBits = lengthBits + speedShift
	factorOne  = 1 << factorBits

	// A rigid row gives way by 2^-giveBits of the speed that its impulse would give its bodies.
	// That bounds the tension in a chain that is pulled straight, and shares a load among joints
	// that say the same thing.
	giveBits = 17
	// It takes back one part in recoveryTicks of its stretch in each tick.
	recoveryTicks = 32

	// farthest is more than any coordinate can change in a tick.
	farthest = 4 * int64(MaxSpeed)

	maxScaleBits    = 16
	maxJointImpulse = 1 << 36
	maxLever        = factorOne << 12
)

// A jointRow is a constraint in the solver's terms. It is scaled by a power of two so that its
// response is near one, whatever the masses and the arms.
type jointRow struct {
	a, b                 *motion
	jacobianA, jacobianB motion // the row's speed for each unit of a body's motion
	pushA, pushB         motion // each body's motion for a unit of impulse

	impulse    int64
	maxImpulse int64
	low, high  int64 // The speed must be between these. Only a limit has two that differ.
	softness   int64 // the speed that it gives way by for a unit of impulse
	response   int64 // the speed that a unit of impulse adds
	inverse    int64 // 1 / (response + softness), once it has been needed

	colliderA, colliderB *collider
	firstA, firstB       *int // each body's firstRow
	excluded, tooWide    bool
	scaleBits            int    // the power of two
	store                *int64 // where the joint keeps the impulse
}

func mulFactor(x, factor int64) int64 { return unscale(x * factor) }

// unscale drops a factor's fractional bits from a product.
func unscale(x int64) int64 { return (x + factorOne/2) >> factorBits }

// shiftBy multiplies by 2^n, for an n between -16 and 47. The result must be below 2^47.
func shiftBy(x int64, n int) int64 { return (x<<((n+16)&63) + 1<<15) >> 16 }

// product returns the dot product of two motions, unscaled.
func (m *motion) product(n *motion) int64 {
	return m.vel.x*n.vel.x + m.vel.y*n.vel.y + m.rimSpeed*n.rimSpeed
}

func (m *motion) addScaled(n *motion, factor int64) {
	m.vel.x += mulFactor(n.vel.x, factor)
	m.vel.y += mulFactor(n.vel.y, factor)
	m.rimSpeed += mulFactor(n.rimSpeed, factor)
}

func (r *jointRow) speed() int64 {
	return unscale(r.jacobianA.product(r.a) + r.jacobianB.product(r.b))
}

func (r *jointRow) addImpulse(change int64) {
	r.impulse += change
	r.a.addScaled(&r.pushA, change)
	r.b.addScaled(&r.pushB, change)
}

// setGeometry sets up all of r but its targets, as a rigid row. It reports false if neither
// body can move along the coordinate.
func (s *solver) setGeometry(r *jointRow, c *constraint) bool {
	a, b := c.link.ends[0].body, c.link.ends[1].body
	r.a, r.b, r.colliderA, r.colliderB = &a.motion, &b.motion, a, b
	r.impulse, r.maxImpulse, r.store = 0, maxJointImpulse, nil
	r.firstA, r.firstB = s.firstRow(a), s.firstRow(b)
	dir := c.dir.shiftRound(ratioBits - factorBits)
	inverseA, sizeA := s.setJacobian(&r.jacobianA, a, dir.neg(), -c.armA)
	inverseB, sizeB := s.setJacobian(&r.jacobianB, b, dir, c.armB)
	if sizeA|sizeB == 0 {
		return false
	}
	r.scaleBits = min((2*factorBits+ratioBits+2-max(sizeA, sizeB))>>1, maxScaleBits)
	r.jacobianA.scaleRow(&r.pushA, r.scaleBits, inverseA)
	r.jacobianB.scaleRow(&r.pushB, r.scaleBits, inverseB)
	r.setSoftness(factorOne >> giveBits)
	return true
}

func (s *solver) firstRow(a *collider) *int {
	if a.mass == 0 {
		return &s.noRow
	}
	return &s.state(a).firstRow
}

// setJacobian fills in one body's part of a row. It returns the body's inverse mass, and about
// how many bits its part of the response has.
func (s *solver) setJacobian(jacobian *motion, a *collider, dir vec, arm int64) (inverseMass int64, size int) {
	*jacobian = motion{}
	if a.mass == 0 {
		return 0, 0
	}
	jacobian.vel = dir
	jacobian.rimSpeed = clamp(arm*s.state(a).inverseGyration>>lengthBits, maxLever)
	largest := uint64(abs(dir.x) | abs(dir.y) | abs(jacobian.rimSpeed))
	if largest == 0 {
		return 0, 0
	}
	inverseMass = s.state(a).inverseMass
	return inverseMass, 2*bits.Len64(largest) + bits.Len64(uint64(inverseMass))
}

// scaleRow scales a body's part of a row, and finds the push that goes with it.
func (m *motion) scaleRow(push *motion, scaleBits int, inverseMass int64) {
	x, y, rim := shiftBy(m.vel.x, scaleBits), shiftBy(m.vel.y, scaleBits), shiftBy(m.rimSpeed, scaleBits)
	m.vel.x, m.vel.y, m.rimSpeed = x, y, rim
	push.vel.x, push.vel.y, push.rimSpeed = x*inverseMass>>ratioBits, y*inverseMass>>ratioBits, rim*inverseMass>>ratioBits
}

// setSoftness makes r give way by a factor of the speed that its impulse gives the two centres.
// For an angle, that is the speed at which it turns the two bodies.
func (r *jointRow) setSoftness(give int64) {
	response := r.jacobianA.product(&r.pushA) + r.jacobianB.product(&r.pushB)
	base := response - r.jacobianA.rimSpeed*r.pushA.rimSpeed - r.jacobianB.rimSpeed*r.pushB.rimSpeed
	if base == 0 {
		base = response
	}
	r.softness = mulFactor(base>>factorBits, give)
	r.response = response >> factorBits
	r.inverse = 0
}

// limitStretch makes a rigid row stiffer if its last impulse would stretch it so far that the
// projection took over. The two would pull against each other, and never come to rest.
func (r *jointRow) limitStretch() {
	most := shiftBy(jointSlop<<speedShift/recoveryTicks*3/4, r.scaleBits)
	if mulFactor(abs(r.impulse), r.softness) > most {
		r.softness = most << factorBits / abs(r.impulse)
	}
}

// damp takes a little off a slow turn. Without that, an arm that hangs from a fallen ragdoll
// would swing for ever, and keep all that it touches awake.
func (r *jointRow) damp() {
	const slow, parts = int64(fixed.One) / 32 << speedShift, 3
	impulse := -clamp(r.speed(), shiftBy(slow, r.scaleBits)) << factorBits / max(parts*r.response, 1)
	r.a.addScaled(&r.pushA, impulse)
	r.b.addScaled(&r.pushB, impulse)
}

// setTargets sets the range of r's speed, from changes of its coordinate in a tick.
func (r *jointRow) setTargets(low, high int64) {
	r.low = shiftBy(clamp(low, farthest)<<speedShift, r.scaleBits)
	r.high = shiftBy(clamp(high, farthest)<<speedShift, r.scaleBits)
}

// setMotion sets what a constraint demands of this tick's velocities.
func (m *mechanism) setMotion(r *jointRow, c *constraint) {
	// An immovable body's part of the speed is known, so it goes into the target.
	var given int64
	if a := r.colliderA; a.mass == 0 {
		given -= a.move.dot(c.dir) + shiftRound(a.turn*c.armA, lengthBits)
	}
	if b := r.colliderB; b.mass == 0 {
		given += b.move.dot(c.dir) + shiftRound(b.turn*c.armB, lengthBits)
	}
	given += c.curvature
	j := c.link.joint
	switch c.slot {
	case slotMotor:
		r.setTargets(int64(j.Motor.Speed)-given, int64(j.Motor.Speed)-given)
		r.softness = 0 // A brake must not creep.
		r.maxImpulse = m.fromMomentum(r, int64(j.Motor.MaxForce)<<lengthBits)
	case slotSway:
		r.setSoftness(c.lower)
		r.setTargets(-given, -given)
	case slotSpring:
		give, rate := j.Spring.coefficients()
		pull := mulFactor(c.lower-c.value, rate) - given
		r.setSoftness(give)
		r.setTargets(pull, pull)
	default:
		r.setRange(c, given)
	}
}

// setRange makes r keep a coordinate between its bounds. A small error pulls back like a stiff
// spring. A larger one is left to the projection, which adds no speed.
func (r *jointRow) setRange(c *constraint, given int64) {
	recovery := func(bound int64) int64 {
		return shiftBy(clamp(bound-c.value, jointSlop)<<speedShift/recoveryTicks-clamp(given, farthest)<<speedShift, r.scaleBits)
	}
	if c.lower == c.upper {
		r.low = recovery(c.lower)
		r.high = r.low
		return
	}
	r.setTargets(c.lower-c.value-given, c.upper-c.value-given)
	if c.value < c.lower {
		r.low = recovery(c.lower)
	}
	if c.value > c.upper {
		r.high = recovery(c.upper)
	}
}

// coefficients returns a spring's softness, and the share of its stretch that it tries to undo
// in a tick. They are those of an implicit Euler step, which is stable at any stiffness.
func (s Spring) coefficients() (give, rate int64) {
	const shortest, longest, heaviest = fixed.Half, 600 * fixed.One, 100 * fixed.One
	frequency := 2 * int64(fixed.Pi) << factorBits / int64(s.Period.Clamp(shortest, longest))
	sum := frequency + 2*int64(min(s.Damping, heaviest))<<speedShift
	rate = frequency << factorBits / sum
	return factorOne << factorBits / mulFactor(frequency, sum), rate
}

// toMomentum converts a row's impulse to the game's units, with 32 fractional bits.
func (m *mechanism) toMomentum(r *jointRow, impulse int64) int64 {
	const most = 1 << 50
	if shift := r.scaleBits - speedShift; shift < 0 && abs(impulse) < 1<<31 {
		return clamp(shiftRound(impulse*m.lightest, uint(-shift)), most)
	}
	return clamp(mulDiv(impulse<<max(r.scaleBits, 0), m.lightest, 1<<(speedShift+max(-r.scaleBits, 0))), most)
}

// fromMomentum undoes toMomentum.
func (m *mechanism) fromMomentum(r *jointRow, momentum int64) int64 {
	if shift := speedShift - r.scaleBits; shift >= 0 && abs(momentum) < 1<<38 {
		return clamp(momentum<<shift/m.lightest, maxJointImpulse)
	}
	return clamp(mulDiv(momentum, 1<<(speedShift+max(-r.scaleBits, 0)), m.lightest<<max(r.scaleBits, 0)), maxJointImpulse)
}

// isFree reports whether r's impulse can change a little either way.
func (r *jointRow) isFree() bool {
	return (r.low == r.high || r.impulse != 0) && abs(r.impulse) < r.maxImpulse
}

// isBounded reports whether r is a limit or a motor, and so is not always free.
func (r *jointRow) isBounded() bool { return r.low != r.high || r.maxImpulse < maxJointImpulse }

// isWeakMotor reports whether r is a motor that could not stop even its own two bodies in a tick.
func (r *jointRow) isWeakMotor() bool {
	return r.maxImpulse < shiftBy(maxBoxSpin<<speedShift, r.scaleBits) && r.low == r.high
}

// lack returns the speed that a free row is short of.
func (r *jointRow) lack() int64 {
	target := r.low
	if r.impulse < 0 {
		target = r.high
	}
	return target - r.speed() - mulFactor(r.impulse, r.softness)
}

// room returns how much of a change a free row's impulse can take before it meets a bound.
func (r *jointRow) room(change int64) int64 {
	total := clamp(r.impulse+change, r.maxImpulse)
	if r.low != r.high && total^r.impulse < 0 {
		total = 0 // A limit lets go, and never pulls.
	}
	return total - r.impulse
}

// solve satisfies r with all other rows held as they are, and returns how much its impulse changed.
func (r *jointRow) solve() int64 {
	speed := r.speed() + mulFactor(r.impulse, r.softness)
	if r.impulse == 0 && r.low <= speed && speed <= r.high {
		return 0
	}
	if r.inverse == 0 {
		r.inverse = factorOne << factorBits / max(r.response+r.softness, 1)
	}
	total := max(r.impulse+mulFactor(r.low-speed, r.inverse), 0) + min(r.impulse+mulFactor(r.high-speed, r.inverse), 0)
	change := clamp(total, r.maxImpulse) - r.impulse
	if change != 0 {
		r.addImpulse(change)
	}
	return abs(change)
}
