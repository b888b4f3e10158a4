package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// On ground that nothing can move, a character's velocity is simply set. On a raft, a cart or a
// loose ball that would push the two along for ever, so there every change is an impulse with an
// equal and opposite one on the ground. The mover applies the first, as if the ground were free.
// The solver supplies the rest as friction, since only it knows what holds the ground in place.

const (
	// footFriction holds a character on movable ground of up to 76°.
	footFriction = 4 * int64(fixed.One)
	// A contact whose normal is within about 15° of the ground's is with that ground.
	sameGroundCosine = ratioOne * 31 / 32
)

// A traction is how a character's feet grip in this tick. It is zero unless the ground is movable.
type traction struct {
	groundNormal vec
	slopeCosine  int64
	pace         int64
}

// loadCharacters stops each character's collider from rubbing on walls and sliding on the ground.
func (s *solver) loadCharacters(characters []Character, bodies *Groups) {
	for i := range characters {
		c := &characters[i]
		a := s.find(c.Body)
		if !c.present || a == nil {
			continue
		}
		a.friction = 0
		if !c.OnGround {
			continue
		}
		normal := widen(c.GroundNormal).direction()
		switch {
		case c.lifted:
			a.cancelPull(s.world.gravity)
		case bodies.isMovable(c.Ground):
			s.state(a).traction = traction{normal, c.slopeCosine(), int64(c.pace)}
		default:
			downhill := normal.perp()
			a.cancelPull(downhill.scale(s.world.gravity.dot(downhill)))
		}
	}
}

// cancelPull takes back a part of this tick's gravity.
func (a *collider) cancelPull(pull vec) {
	if !a.falls {
		return
	}
	a.move = a.move.sub(pull)
	a.vel = vec{a.move.x << speedShift, a.move.y << speedShift}
	a.before = a.motion
}

// addTraction makes a prepared contact's friction drive a character at its pace, if the contact
// is under the character's feet.
func (s *solver) addTraction(c *contact) {
	walker, normal := c.a, c.normal
	if normal.dot(s.engine.up) < 0 {
		walker, normal = c.b, normal.neg()
	}
	if walker.body == nil {
		return
	}
	t := &s.state(walker).traction
	if t.groundNormal == (vec{}) {
		return
	}
	if normal.dot(s.engine.up) < t.slopeCosine && normal.dot(t.groundNormal) < sameGroundCosine {
		return
	}
	c.friction = footFriction
	c.frictionRow = c.newRow(c.points[0].armA.x, c.points[0].armB.x)
	c.frictionRow.target = t.pace << speedShift
	if normal.perp().dot(s.engine.right()) < 0 {
		c.frictionRow.target = -c.frictionRow.target
	}
}

// groundMass returns the mass that the movable ground has for a push at the feet, in a direction.
func (m *mover) groundMass(dir vec) int64 {
	ground := m.bodies.at(m.Ground)
	mass := int64(ground.mass())
	if ground.Upright {
		return mass
	}
	centre, gyration := m.engine.world.massOf(ground)
	arm := clamp(m.feet().sub(centre).dot(dir.perp()), 2*gyration)
	return max(mulDiv(mass, gyration*gyration, gyration*gyration+arm*arm), 1)
}

// pushGround applies to the movable ground the impulse that gives a mass a velocity.
func (m *mover) pushGround(vel vec, mass int64) {
	impulse := fixed.V(saturate(shiftRound(vel.x*mass, lengthBits)), saturate(shiftRound(vel.y*mass, lengthBits)))
	ground := m.bodies.at(m.Ground)
	m.engine.world.PushAt(ground, impulse, m.feet().narrow())
	// This can come after the solver, which would have kept the ground within the limits.
	ground.Vel = limitSpeed(widen(ground.Vel)).narrow()
	ground.Spin = fixed.Num(clamp(int64(ground.Spin), maxCircleSpin))
}

// pushOff changes the body's speed relative to the movable ground, in a direction. The two share
// the change by their masses.
func (m *mover) pushOff(dir vec, change int64) {
	mass, groundMass := int64(m.body.mass()), m.groundMass(dir)
	own := dir.scale(mulDiv(change, groundMass, mass+groundMass))
	m.setVel(m.vel().add(own))
	m.pushGround(own.neg(), mass)
}
