package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// A character stands on ground that is within footing of it.
	footing = 2 * graze
	// ledgeGrip is the least that a character goes past the edge of a step that it climbs.
	ledgeGrip = 3 * graze
	// A surface whose normal rises by less than this is a wall, and not a steep slope.
	wallCosine = ratioOne / 64
)

// A mover works on one character. Before the step it sets the body's velocity and lifts it onto
// steps. The solver then moves the body as it does any other. After the step, the mover pulls the
// body down to ground that has fallen away, and notes what it stands on.
type mover struct {
	*Character
	engine      *engine
	body        *Body
	bodies      *Groups
	up, right   vec
	slopeCosine int64
}

// mover returns the mover of a character, unless it has no body that can walk.
func (e *engine) mover(c *Character, bodies *Groups) (mover, bool) {
	if !c.present {
		return mover{}, false
	}
	if e.up == (vec{}) {
		panic("physics: a Character needs a world with gravity; seen from above, set the body's Vel instead")
	}
	b := bodies.at(c.Body)
	if !b.Present() || b.Immovable || b.Sensor {
		c.forgetPlace()
		c.Jump, c.Drop = 0, false
		return mover{}, false
	}
	return mover{c, e, b, bodies, e.up, e.right(), c.slopeCosine()}, true
}

// right returns the direction that a positive Speed walks in, on level ground.
func (e *engine) right() vec {
	right := e.up.perp()
	if right.x < 0 || right.x == 0 && right.y < 0 {
		return right.neg()
	}
	return right
}

func (m *mover) beforeStep() {
	if !m.body.Upright || m.body.Teleports != m.teleports {
		m.forgetPlace() // The game has respawned it.
	}
	m.body.Upright = true
	m.teleports = m.body.Teleports
	m.lifted = false
	if widen(m.body.Vel).sub(widen(m.lastVel)).dot(m.up) > slop {
		m.OnGround = false // The game has thrown it upward.
	}
	switch {
	case m.OnGround && m.Drop && m.onOneWay:
		m.drop()
	case m.Jump > 0:
		m.jump()
	case m.OnGround:
		m.walk()
	default:
		m.fly()
	}
	m.Jump, m.Drop = 0, false
}

// drop puts the body so deep into its one-way platform that it passes through.
func (m *mover) drop() {
	normal := widen(m.GroundNormal).direction()
	m.place(m.pos().sub(normal.scale(oneWayDepth + 2*footing)))
	m.OnGround = false
	m.fly()
	// Running on down a slope would bring it out on top again.
	if leaving := m.vel().sub(m.groundVelocity()).dot(normal); leaving > 0 {
		m.setVel(m.vel().sub(m.up.scale(ratio(leaving, max(normal.dot(m.up), oneWayCosine)))))
	}
}

func (m *mover) jump() {
	rising, speed := m.vel().dot(m.up), int64(min(m.Jump, MaxSpeed))
	change := max(speed-rising, 0)
	if m.OnGround {
		m.carried = m.carriedVelocity().narrow()
		change = speed + max(widen(m.carried).dot(m.up)-rising, 0)
	}
	if m.OnGround && m.bodies.isMovable(m.Ground) {
		// Light ground is most likely held up by something else. The whole impulse would shoot it away.
		m.pushGround(m.up.scale(-change), min(int64(m.body.mass()), m.groundMass(m.up)))
	}
	m.setVel(m.vel().add(m.up.scale(change)))
	m.OnGround = false
	m.fly()
}

func (m *mover) pos() vec { return worldPos(m.body.Pos) }

func (m *mover) place(pos vec) { m.body.Pos = pos.clamp(int64(MaxCoord)).narrow() }

func (m *mover) vel() vec { return limitSpeed(widen(m.body.Vel)) }

func (m *mover) setVel(vel vec) { m.body.Vel = limitSpeed(vel).narrow() }

// accelerate returns a speed that is nearer to the wanted one.
func (m *mover) accelerate(speed int64, limit fixed.Num) int64 {
	return speed + clamp(clamp(int64(m.Speed), int64(MaxSpeed))-speed, int64(limit))
}

// groundVelocity returns how the ground moves under the body.
func (m *mover) groundVelocity() vec {
	ground := m.bodies.at(m.Ground)
	if ground == nil || !ground.Present() {
		return vec{}
	}
	return limitSpeed(widen(m.engine.world.VelocityAt(ground, m.feet().narrow())))
}

// carriedVelocity returns the velocity that the body has from the ground. A light body underfoot
// may be moving much faster than it has made the character move, and the excess does not count.
func (m *mover) carriedVelocity() vec {
	ground := m.groundVelocity()
	if !m.bodies.isMovable(m.Ground) {
		return ground
	}
	gained := m.vel().sub(m.forward().scale(int64(m.pace)))
	shared := func(dir vec) vec {
		limit := ground.dot(dir)
		return dir.scale(min(max(gained.dot(dir), min(limit, 0)), max(limit, 0)))
	}
	return shared(m.right).add(shared(m.up))
}

// forward returns the direction along the ground that a positive Speed walks in.
func (m *mover) forward() vec {
	along := widen(m.GroundNormal).direction().perp()
	return along.facing(along.dot(m.right))
}

func (m *mover) feet() vec { return m.pos().sub(m.up.scale(m.height())) }

// height returns how far the body's Pos is above its lowest point.
func (m *mover) height() int64 {
	var outline shape
	var spare hull
	outline.setBody(m.body)
	height := int64(-unbounded)
	for i := range m.engine.fixtureCount(&outline) {
		f := m.engine.fixture(&outline, i, &spare)
		height = max(height, f.asHull(&spare).reach(m.up.neg()))
	}
	return height
}

func (m *mover) walk() {
	forward := m.forward()
	speed := m.accelerate(m.vel().sub(widen(m.carried)).dot(forward), m.Acceleration)
	ground := m.groundVelocity()
	if obstacle, ok := m.obstacle(forward, speed); ok {
		if m.climb(obstacle, speed) {
			forward = m.right
		} else {
			speed = m.stopShort(obstacle, speed)
		}
	}
	m.pace = saturate(speed)
	if m.bodies.isMovable(m.Ground) {
		m.pushOff(forward, speed-m.vel().sub(ground).dot(forward))
		return
	}
	m.carried = ground.narrow()
	m.setVel(ground.add(forward.scale(speed)))
}

func (m *mover) fly() {
	before := m.vel().sub(widen(m.carried)).dot(m.right)
	speed := m.accelerate(before, m.AirAcceleration)
	if (speed-before)*int64(m.slide) < 0 {
		speed = before // It cannot push against a slope that it is sliding down.
	} else if obstacle, ok := m.obstacle(m.right, speed); ok && m.slide == 0 {
		speed = m.stopShort(obstacle, speed)
	}
	m.pace = saturate(speed)
	m.setVel(m.vel().add(m.right.scale(speed - before)))
}

// A probeHit is the first thing that the body would meet in some direction.
type probeHit struct {
	castHit
	distance int64
}

func (t *probeHit) id() BodyID {
	if t.ref.Group == Level {
		return BodyID{Group: Level}
	}
	return BodyID{int16(t.ref.Group), uint16(t.ref.Index)}
}

// probe visits all that the body would meet within a distance of a position, along a direction.
func (m *mover) probe(from, dir vec, distance int64, visit func(probeHit)) {
	length := min(distance, int64(MaxCoord)) + 2*graze // A cast only counts what it goes into.
	m.engine.cast(m.body, from, dir.scale(length), m.bodies[:], func(hit castHit) {
		visit(probeHit{hit, mul(length, hit.time)})
	})
}

// clearance returns how much of a distance the body can go from a position.
func (m *mover) clearance(from, dir vec, distance int64) int64 {
	free := distance
	m.probe(from, dir, distance, func(t probeHit) { free = min(free, t.distance) })
	return free
}

// obstacle returns the first thing in this tick's way that is too steep to walk on.
func (m *mover) obstacle(forward vec, speed int64) (first probeHit, found bool) {
	if speed == 0 {
		return probeHit{}, false
	}
	m.probe(m.pos(), forward.facing(speed), abs(speed), func(t probeHit) {
		if t.normal.dot(m.up) < m.slopeCosine && (!found || t.distance < first.distance) {
			first, found = t, true
		}
	})
	return first, found
}

// stopShort returns the speed that ends this tick at an obstacle, if the body must not press on it.
// That is a steep slope, which the solver would let the body slide up, or a part of the vehicle
// that it rides. Other walls, and things that it can push, are left to the solver.
func (m *mover) stopShort(obstacle probeHit, speed int64) int64 {
	movable := m.bodies.isMovable(obstacle.id())
	isSlope := !movable && obstacle.normal.dot(m.up) >= wallCosine
	isOwnVehicle := movable && obstacle.id() == m.carrier
	if !isSlope && !isOwnVehicle {
		return speed
	}
	if obstacle.distance <= slop {
		return 0
	}
	return clamp(speed, obstacle.distance)
}

// climb lifts the body to the top of an obstacle, and reports whether it could. It tries the way
// up, across and down again, which must end on ground no more than StepHeight above its feet.
func (m *mover) climb(obstacle probeHit, speed int64) bool {
	if m.StepHeight == 0 {
		return false
	}
	start, way := m.pos(), m.right.facing(speed)
	rise := m.clearance(start, m.up, int64(m.StepHeight)+graze)
	raised := start.add(m.up.scale(rise))
	across := m.clearance(raised, way, max(abs(speed), obstacle.distance+ledgeGrip))
	if across < obstacle.distance+ledgeGrip {
		return false
	}
	top, standing := m.findGround(raised.add(way.scale(across)), rise)
	stepHeight := top.point.sub(start).dot(m.up) + m.height()
	if !standing || top.distance >= rise || stepHeight > int64(m.StepHeight)+graze {
		return false
	}
	m.place(start.add(m.up.scale(rise - top.distance)).add(way.scale(max(across-abs(speed), 0))))
	m.lifted = true
	return true
}

// findGround looks down from a position. It returns the ground and true if the body would come to
// stand, and otherwise what it would meet first, if anything.
func (m *mover) findGround(from vec, distance int64) (probeHit, bool) {
	first, ground := probeHit{distance: unbounded}, probeHit{distance: 2 * unbounded}
	feet := from.dot(m.up) - m.height()
	m.probe(from, m.up.neg(), distance, func(t probeHit) {
		if t.distance < first.distance {
			first = t
		}
		// A round foot meets the edge of a step at a steep angle, though the step is level.
		onLedge := t.top.dot(m.up) >= m.slopeCosine && t.point.dot(m.up)-(feet-t.distance) <= int64(m.StepHeight)+graze
		if (t.normal.dot(m.up) >= m.slopeCosine || onLedge) && t.distance < ground.distance {
			ground = t
		}
	})
	if ground.distance <= first.distance+footing {
		ground.distance = first.distance
		return ground, true
	}
	return first, false
}

func (m *mover) afterStep() {
	reach := footing
	if m.OnGround {
		reach = max(reach, int64(m.SnapDistance))
	}
	ground, standing := m.findGround(m.pos(), reach)
	if !standing {
		if face, wedged := m.findWedge(); wedged {
			ground, standing = face, true
		}
	}
	m.slide = 0
	if standing {
		m.land(ground)
	} else {
		m.OnGround = false
		if ground.distance <= footing && !m.bodies.isMovable(ground.id()) {
			m.slide = int8(withSign(1, ground.normal.dot(m.right)))
		}
	}
	if !m.OnGround {
		m.leaveGround()
	}
	m.lastVel = m.body.Vel
}

// findWedge reports whether the body is caught between two steep faces that close in below it.
// They hold it up as level ground would, so it returns the less steep one as level ground.
func (m *mover) findWedge() (probeHit, bool) {
	face, ok := m.obstacle(m.right, footing)
	if !ok {
		return probeHit{}, false
	}
	other, ok := m.obstacle(m.right, -footing)
	if !ok {
		return probeHit{}, false
	}
	if other.normal.dot(m.up) > face.normal.dot(m.up) {
		face, other = other, face
	}
	if face.normal.add(other.normal).dot(m.up) < wallCosine {
		return probeHit{}, false
	}
	face.normal, face.distance = m.up, 0
	return face, true
}

// land puts the body on the ground that it has found, unless it is on its way up past it.
func (m *mover) land(ground probeHit) {
	m.Ground = ground.id()
	leaving := m.vel().sub(m.groundVelocity()).dot(ground.normal)
	if !m.OnGround && leaving > m.engine.world.gravityLen {
		return
	}
	if ground.distance > slop {
		m.place(m.pos().sub(m.up.scale(ground.distance)))
	}
	switch {
	case leaving <= slop:
	case m.bodies.isMovable(m.Ground):
		m.pushOff(ground.normal, -leaving)
	default:
		m.setVel(m.vel().sub(ground.normal.scale(leaving)))
	}
	m.OnGround = true
	m.GroundTag = int32(ground.ref.Tag)
	m.GroundNormal = ground.normal.shiftRound(ratioBits - lengthBits).narrow()
	m.onOneWay = ground.oneWay
	m.carrier, m.carried = m.Ground, m.carriedVelocity().narrow()
}
