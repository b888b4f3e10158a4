package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// An island comes to rest once every body in it has moved less than
	// calmSpeed for restTicks ticks in a row.
	restTicks = 30
	calmSpeed = int64(fixed.One) / 1024
)

// addSupport adds a contact to the hash of what a touches. A resting body compares that hash
// with the one that it stored, and so notices when the game moves or removes what is under it.
// Adding makes the order of the contacts irrelevant.
func (a *collider) addSupport(c *contact) {
	if a.mass != 0 {
		a.support += hashSupport(c.normal.add(c.a.pos).sub(c.b.pos.perp()), c.points[0].gap+1)
	}
}

func hashSupport(v vec, n int64) uint32 {
	h := uint64(v.x)*0x9e3779b97f4a7c15 + uint64(v.y)*0xc2b2ae3d27d4eb4f + uint64(n)*0x165667b19e3779f9
	return uint32((h ^ h>>29) * 0xbf58476d1ce4e5b9 >> 32)
}

// wake marks the islands that need solving, and holds the others still.
func (s *stepper) wake() {
	gravity := hashSupport(s.world.gravity, 0)
	for i := range s.solids {
		a := &s.solids[i]
		if a.falls {
			a.support += gravity | 1
		}
		if b := a.body; a.mass != 0 && (!b.Resting() || b.support != uint16(a.support)) {
			s.root(a).awake = true
			if b.calm >= restTicks {
				b.calm = 0
			}
		}
	}
	for i := range s.solids {
		if a := &s.solids[i]; a.mass != 0 && !s.root(a).awake {
			a.move = vec{}
		}
	}
}

// updateResting counts each body's calm ticks, and stops the islands that have been calm for
// long enough. They do not make this tick's move, so the support that was hashed at its start
// stays true.
func (s *stepper) updateResting() {
	for i := range s.solids {
		a := &s.solids[i]
		if a.mass == 0 || !s.root(a).awake {
			continue
		}
		b := a.body
		switch {
		case !a.isCalm(s.world.gravityLen):
			b.calm = 0
		case !a.falls && a.motion == motion{} && a.before == motion{}:
			b.calm = restTicks // Nothing is acting on it, so it can rest at once.
		default:
			b.calm = min(b.calm, restTicks-1) + 1
		}
		if b.calm < restTicks {
			s.root(a).notResting = true
		}
	}
	for i := range s.solids {
		switch a := &s.solids[i]; {
		case a.mass == 0:
		case s.root(a).notResting:
			a.body.calm, a.body.support = min(a.body.calm, restTicks-1), 0
		default:
			a.body.support = uint16(a.support)
			a.move = vec{}
			a.turn = 0
			a.motion = motion{}
		}
	}
}

func (a *collider) isCalm(gravity int64) bool {
	// Free flight never counts, so a slow drift or the top of an arc goes on.
	if a.sweepRound == 0 {
		return !a.falls && a.motion == motion{}
	}
	// Under weak gravity, a toppling body is slow for a long time.
	limit := min(calmSpeed, 2+gravity)
	given := widen(a.body.Vel)
	return !a.onMovingBody &&
		max(abs(a.move.x), abs(a.move.y), abs(a.turn)*a.gyration>>lengthBits) <= limit &&
		max(abs(given.x), abs(given.y)) <= limit+2*gravity
}
