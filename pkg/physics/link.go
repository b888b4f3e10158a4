package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// A jointSolver is the solver's working memory for joints.
type jointSolver struct {
	links         []jointLink
	mechanisms    []mechanism
	level         collider // stands for the level in a joint
	constraints   []constraint
	immovablePose pose
	noRow         int // is the firstRow of every immovable body, and stays 0

	// The mechanisms' slices point into these.
	members     []*collider
	memberLinks []*jointLink
	rows        []jointRow
	entries     []matrixRow
	others      []*jointRow
	numbers     []int64
}

// A jointLink is a joint during one step.
type jointLink struct {
	joint  *Joint
	ends   [2]linkEnd
	axis   vec  // of a prismatic or wheel joint
	listed bool // It is in a mechanism.
}

// A linkEnd is where a joint meets one of its bodies.
type linkEnd struct {
	body   *collider
	anchor vec   // relative to the centre of mass, in the body's own frame
	next   int32 // the body's next link, counting from 1
}

// A jointState is what the solver knows of a body's joints.
type jointState struct {
	firstLink       int32     // counting from 1
	groupParent     *collider // in a union-find of Grouped joints; nil at a root
	mechanism       int32     // counting from 1
	tension         int64     // the sum of each joint's force times its arm
	inverseMass     int64     // as a ratio to that of the lightest body in its mechanism
	inverseGyration int64     // as a factor; zero if it never turns
	firstRow        int       // the first row of the matrix that moves it, counting from 1
	pose            pose

	// These belong to the projection.
	held  bool   // Its move was cut short, to keep it out of something.
	saved motion // while it borrows the collider's
	shift vec    // what its last step added to the move
	twist int64  // and to the turn
}

func (s *jointSolver) resetJoints() {
	s.links, s.mechanisms = s.links[:0], s.mechanisms[:0]
	s.members, s.memberLinks = s.members[:0], s.memberLinks[:0]
	s.rewind(arenaMark{})
}

// An arenaMark is how much of the memory for rows and matrices is in use.
type arenaMark struct{ rows, entries, others, numbers int }

func (s *jointSolver) mark() arenaMark {
	return arenaMark{len(s.rows), len(s.entries), len(s.others), len(s.numbers)}
}

// rewind frees what was taken after a mark.
func (s *jointSolver) rewind(m arenaMark) {
	s.rows, s.entries, s.others, s.numbers = s.rows[:m.rows], s.entries[:m.entries], s.others[:m.others], s.numbers[:m.numbers]
}

func (l *jointLink) end(a *collider) *linkEnd {
	if l.ends[0].body == a {
		return &l.ends[0]
	}
	return &l.ends[1]
}

func (l *jointLink) other(a *collider) *collider {
	if l.ends[0].body == a {
		return l.ends[1].body
	}
	return l.ends[0].body
}

// isLooseLimb reports whether l is a hinge between two movable bodies with nothing to slow it.
func (l *jointLink) isLooseLimb() bool {
	j := l.joint
	return j.Kind == RevoluteJoint && j.Motor.MaxForce == 0 && l.ends[0].body.mass != 0 && l.ends[1].body.mass != 0
}

func (s *solver) loadJoints(joints []Joint) {
	for i := range joints {
		j := &joints[i]
		if !j.Present() {
			continue
		}
		a, b := s.jointBody(j.A), s.jointBody(j.B)
		if a == nil || b == nil {
			j.Broken = true
			continue
		}
		l := extend(&s.links)
		l.joint, l.axis, l.listed = j, widen(j.Axis).direction(), false
		s.attach(&l.ends[0], a, j.AnchorA)
		s.attach(&l.ends[1], b, j.AnchorB)
		if j.Grouped && a.body != nil && b.body != nil && s.group(a) != s.group(b) {
			s.state(s.group(b)).groupParent = s.group(a)
		}
	}
	for i := range s.links {
		for _, a := range [...]*collider{s.links[i].ends[0].body, s.links[i].ends[1].body} {
			if a.mass != 0 && s.state(a).mechanism == 0 {
				s.findMechanism(a)
			}
		}
	}
}

func (s *solver) jointBody(id BodyID) *collider {
	if id.Group == Level {
		return &s.level
	}
	return s.find(id)
}

// attach sets an end of the last link.
func (s *solver) attach(end *linkEnd, a *collider, anchor fixed.Vec) {
	end.body, end.anchor, end.next = a, worldPos(anchor), 0
	if a.body == nil {
		return
	}
	state := s.state(a)
	if state.form != nil {
		end.anchor = end.anchor.sub(state.form.centre)
	}
	end.next, state.firstLink = state.firstLink, int32(len(s.links))
}

// group returns the collider that stands for a's group.
func (s *solver) group(a *collider) *collider {
	for {
		state := s.state(a)
		if state.groupParent == nil {
			return a
		}
		if above := s.state(state.groupParent).groupParent; above != nil {
			state.groupParent = above
		}
		a = state.groupParent
	}
}

// jointsExempt reports whether their joints keep two colliders from colliding.
func (s *solver) jointsExempt(a, b *collider) bool {
	if b.body == nil || s.state(a).firstLink == 0 || s.state(b).firstLink == 0 {
		return false
	}
	if s.group(a) == s.group(b) {
		return true
	}
	for i := s.state(a).firstLink; i != 0; i = s.links[i-1].end(a).next {
		if l := &s.links[i-1]; l.other(a) == b && !l.joint.CollideConnected {
			return true
		}
	}
	return false
}

// mechanismOf returns the mechanism that a collider is in, or nil.
func (s *solver) mechanismOf(a *collider) *mechanism {
	if a.mass == 0 || s.state(a).mechanism == 0 {
		return nil
	}
	return &s.mechanisms[s.state(a).mechanism-1]
}

// findMechanism adds the mechanism that a body is in, by a breadth-first search.
func (s *solver) findMechanism(start *collider) {
	firstBody, firstLink := len(s.members), len(s.memberLinks)
	number := int32(len(s.mechanisms) + 1)
	s.state(start).mechanism = number
	*extend(&s.members) = start
	for n := firstBody; n < len(s.members); n++ {
		a := s.members[n]
		for i := s.state(a).firstLink; i != 0; i = s.links[i-1].end(a).next {
			l := &s.links[i-1]
			if l.listed {
				continue
			}
			l.listed = true
			*extend(&s.memberLinks) = l
			if b := l.other(a); b.mass != 0 && s.state(b).mechanism == 0 {
				s.state(b).mechanism = number
				*extend(&s.members) = b
			}
		}
	}
	m := extend(&s.mechanisms)
	*m = mechanism{bodies: s.members[firstBody:], links: s.memberLinks[firstLink:]}
	s.stiffen(m)
}

// stiffen keeps a taut chain from shaking itself apart. Tension pulls each link into line like
// a spring, and that spring can be too stiff for a whole tick: the link overshoots further each
// time. So a link under such tension gets more inertia for the tick, and the same angular momentum.
func (s *solver) stiffen(m *mechanism) {
	for _, l := range m.links {
		a, b := &l.ends[0], &l.ends[1]
		if a.body.mass != 0 && b.body.mass != 0 {
			force := l.joint.force().roughLength()
			s.state(a.body).tension += force * a.anchor.roughLength() >> lengthBits
			s.state(b.body).tension += force * b.anchor.roughLength() >> lengthBits
		}
	}
	for _, a := range m.bodies {
		if a.gyration == 0 || s.state(a).tension <= a.mass*(a.gyration*a.gyration>>lengthBits)>>lengthBits {
			continue
		}
		if least := mulDiv(s.state(a).tension, 1<<(2*lengthBits), a.mass); least > a.gyration*a.gyration {
			gyration := min(sqrt(least), 2*maxHalf)
			a.rimSpeed = a.rimSpeed * a.gyration / gyration
			a.gyration = gyration
			a.before = a.motion
		}
	}
}

// roughLength returns the length of v, or up to 12% more.
func (v vec) roughLength() int64 { return max(abs(v.x), abs(v.y)) + min(abs(v.x), abs(v.y))/2 }

// linkIslands puts joined bodies in one island, so that they rest and wake together. Each body's
// support includes its joints, so a resting body wakes when one is added, changed or removed.
func (s *solver) linkIslands() {
	for _, l := range s.memberLinks {
		a, b := l.ends[0].body, l.ends[1].body
		s.mergeIslands(a, b)
		hash := l.hash()
		for _, end := range [...]*collider{a, b} {
			if end.mass == 0 {
				continue
			}
			end.support += hash
			s.root(end).unsolved = true
			// However slow a motor is, it must not be put to rest.
			end.onMovingBody = end.onMovingBody || l.joint.Motor.Speed != 0 && l.joint.Motor.MaxForce != 0
		}
	}
}

// hash covers a joint's settings and where its bodies are.
func (l *jointLink) hash() uint32 {
	j, a, b := l.joint, l.ends[0].body, l.ends[1].body
	limit := fixed.V(1, 0)
	if j.Limit.On {
		limit = fixed.V(j.Limit.Lower, j.Limit.Upper)
	}
	h := mix(uint64(j.Kind), j.AnchorA, j.AnchorB)
	h = mix(h, j.Axis, limit)
	h = mix(h, fixed.V(j.Angle, j.Length), fixed.V(j.BreakForce, j.BreakTorque))
	h = mix(h, fixed.V(j.Motor.Speed, j.Motor.MaxForce), fixed.V(j.Spring.Period, j.Spring.Damping))
	h = mix(h, a.pos.narrow(), b.pos.narrow())
	h = mix(h, fixed.V(angleOf(a.body), angleOf(b.body)), vec{a.mass, b.mass}.narrow())
	return uint32(h >> 32)
}

func mix(hash uint64, v, w fixed.Vec) uint64 {
	pack := func(v fixed.Vec) uint64 { return uint64(uint32(v.X)) | uint64(v.Y)<<32 }
	hash += pack(v) + pack(w)*0xc2b2ae3d27d4eb4f
	return (hash ^ hash>>32) * 0x9e3779b97f4a7c15
}

// storeJoints keeps the impulses of the joints that were solved, and breaks those that bore too much.
func (s *solver) storeJoints() {
	for i := range s.mechanisms {
		m := &s.mechanisms[i]
		if !m.prepared {
			continue
		}
		for _, l := range m.links {
			l.joint.impulses, l.joint.contacts = [slots]int64{}, [keptPerJoint]keptContact{}
		}
		for k := range m.rows {
			if r := &m.rows[k]; r.store != nil {
				*r.store = m.toMomentum(r, r.impulse)
				r.store = nil
			}
		}
		for _, l := range m.links {
			l.joint.breakIfOverloaded()
		}
	}
}
