package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// A box's turning is treated as straight motion of its corners, which only
	// holds for small turns.
	maxBoxSpin    = int64(fixed.Half)
	maxCircleSpin = int64(fixed.Pi)

	// levelOrder puts the level's pieces after every body.
	levelOrder = 1 << 31
)

// A collider is a body during one step, or a piece of the level. Pieces are shared between
// goroutines, so a step writes only to the colliders that it has loaded from bodies.
type collider struct {
	shape
	filter
	sensor                bool
	restitution, friction fixed.Num

	// These identify it.
	order        uint32 // its place among all colliders, so that results do not depend on the broad phase
	group, index int
	tag          int
	body         *Body       // nil in the level
	neighbours   *neighbours // nil unless in a chain

	// These describe its movement.
	mass         int64  // zero if nothing pushes it
	cornerRadius int64  // the distance to a box's corners
	gyration     int64  // the radius of gyration, or zero if it never turns
	before       motion // after gravity and drag, before any contact
	motion              // as the solver has it now
	move         vec    // where this tick takes it
	turn         int64

	islandNode
	firstImpactLeft int64 // the part of the tick that is left at its first impact in this round
	sweepRound      int8  // the last round in which it must be swept, or 0 if no contact has changed its move
}

// A motion is a velocity in the solver's scale. Spin is held as the speed at the radius of
// gyration, where a body responds to an impulse just as its centre does. That keeps every
// factor in the solver near one, whatever the sizes and masses.
type motion struct {
	vel      vec
	rimSpeed int64
}

type filter struct{ layer, ignore uint16 }

func (f filter) collidesWith(g filter) bool { return f.layer&g.ignore|g.layer&f.ignore == 0 }

func (a *collider) ref() Ref { return Ref{a.body, a.group, a.index, a.tag} }

// load fills a zero collider from b, and applies drag and gravity.
func (a *collider) load(b *Body, gravity vec) {
	a.setBody(b)
	a.body = b
	a.filter = filter{b.Layer, b.Ignore}
	a.sensor = b.Sensor
	a.restitution, a.friction = b.Restitution, b.Friction
	if !b.Immovable && !b.Sensor {
		a.mass = int64(b.mass())
	}

	keep := int64(fixed.One - b.Drag.Clamp(0, fixed.One))
	// Truncating, unlike rounding, lets drag bring a body to a full stop.
	slow := func(n fixed.Num) int64 { return int64(n) * keep / int64(fixed.One) }
	a.move = vec{slow(b.Vel.X), slow(b.Vel.Y)}
	a.falls = a.mass != 0 && !b.Weightless && gravity != (vec{})
	if a.falls {
		a.move = a.move.add(gravity)
	}
	a.move = limitSpeed(a.move)

	if !b.Upright {
		a.turn = a.limitSpin(slow(b.Spin))
		a.cornerRadius, a.gyration = a.radii()
	}
	a.vel = vec{a.move.x << speedShift, a.move.y << speedShift}
	a.rimSpeed = shiftRound(a.turn*a.gyration, lengthBits-speedShift)
	a.before = a.motion
}

// store writes the tick's outcome to the body.
func (a *collider) store() {
	b := a.body
	vel, spin := a.velocity()
	free := a.pos.add(a.move)
	pos := free.clamp(int64(MaxCoord))
	if pos.x != free.x {
		vel.x = 0
	}
	if pos.y != free.y {
		vel.y = 0
	}
	b.Pos = pos.narrow()
	b.Vel = vel.narrow()
	b.Spin = fixed.Num(spin)
	if a.turn != 0 {
		b.Angle = fixed.Num(wrapAngle(int64(b.Angle) + a.turn))
	}
}

// velocity returns the solver's motion in a body's units, within the limits.
func (a *collider) velocity() (vel vec, spin int64) {
	if a.rimSpeed != 0 {
		spin = a.limitSpin(shiftRound(a.rimSpeed<<(lengthBits-speedShift+1)/a.gyration, 1))
	}
	return limitSpeed(a.vel.shiftRound(speedShift)), spin
}

func limitSpeed(v vec) vec {
	if abs(v.x)+abs(v.y) <= int64(MaxSpeed) {
		return v
	}
	return widen(v.clamp(int64(fixed.MaxNum)).narrow().Limit(MaxSpeed))
}

func (a *collider) limitSpin(spin int64) int64 {
	if a.isCircle {
		return clamp(spin, maxCircleSpin)
	}
	return clamp(spin, maxBoxSpin)
}

// rotationReach returns how far this tick's rotation can move a's outline.
func (a *collider) rotationReach() int64 { return abs(a.turn) * a.cornerRadius >> lengthBits }

// sweptBounds returns bounds around all that a covers in this tick, plus a margin.
func (a *collider) sweptBounds(margin int64) bounds {
	margin += a.rotationReach()
	box := around(a.pos, a.extent().add(vec{margin, margin}))
	box.lo = box.lo.add(vec{min(a.move.x, 0), min(a.move.y, 0)})
	box.hi = box.hi.add(vec{max(a.move.x, 0), max(a.move.y, 0)})
	return box
}
