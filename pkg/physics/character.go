package physics

import (
	"errors"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// Character makes a body walk, in a game seen from the side. It is a plain value in a game's
// state. In each tick, set Speed and call [World.StepScene]. To jump, give the body an upward Vel.
//
// The body stays an ordinary one: it pushes crates, weighs on a see-saw, and is reported in
// contacts. It has no friction, and it does not slide down a slope that it can stand on.
//
// The zero Character is absent, and one whose body is absent does nothing.
type Character struct {
	Body BodyID

	// Speed is how fast to walk along the ground, in units a tick. Positive is toward +X, or
	// toward +Y if gravity lies along X.
	Speed fixed.Num
	// These are the most that the body's speed changes toward Speed in a tick, on the ground and
	// in the air. Zero leaves it as it is.
	Acceleration, AirAcceleration fixed.Num

	MaxSlope     fixed.Num // the steepest ground, in radians below Pi/2
	StepHeight   fixed.Num // the highest step that it walks up
	SnapDistance fixed.Num // how far the ground may fall away in a tick before it leaves the ground

	// Drop makes it fall through the one-way platform that it stands on. A step clears it.
	Drop bool

	// OnGround says whether it ended the last step standing. If so, Ground, GroundTag and
	// GroundNormal say on what.
	OnGround     bool
	present      bool
	onOneWay     bool
	Ground       BodyID
	GroundTag    int32     // the [Surface.Tag], if Ground is the level
	GroundNormal fixed.Vec // of length One

	lastVel fixed.Vec // the body's, after the last step
	carried fixed.Vec // the velocity of the ground that it last stood on
	slide   int8      // the way that steep ground under it falls: -1, 1, or 0 if there is none
	lifted  bool      // It has climbed a step in this tick, so gravity must not pull it back.
}

// Character returns a character for one of the scene's bodies, and makes the body upright.
// It turns at once, climbs slopes of 50°, and takes steps of 0.3 units up and down.
func (s Scene) Character(b *Body) Character {
	if b == nil {
		panic("physics: a character's body is nil")
	}
	b.Upright = true
	return Character{
		Body: s.ID(b), present: true,
		Acceleration: MaxSpeed, AirAcceleration: MaxSpeed,
		MaxSlope: fixed.Pi * 50 / 180, StepHeight: fixed.One * 3 / 10, SnapDistance: fixed.One * 3 / 10,
	}
}

func (c *Character) check(bodies *Groups) error {
	switch b := bodies.at(c.Body); {
	case !c.present:
		if c.Acceleration|c.AirAcceleration|c.MaxSlope|c.StepHeight|c.SnapDistance != 0 {
			return errors.New("it has settings, but was not made by Scene.Character")
		}
	case b == nil:
		return c.Body.missing("its Body")
	case b.Present() && !b.Upright:
		return errors.New("its body is not Upright")
	case c.MaxSlope < 0 || c.MaxSlope >= fixed.Pi/2:
		return errors.New("its MaxSlope is " + c.MaxSlope.String() + ", and must be in radians, from 0 to below Pi/2")
	case min(c.Acceleration, c.AirAcceleration, c.StepHeight, c.SnapDistance) < 0:
		return errors.New("its Acceleration, AirAcceleration, StepHeight or SnapDistance is negative")
	}
	return nil
}

// loadCharacters takes from each character's collider what would make it slide.
func (s *solver) loadCharacters(characters []Character) {
	for i := range characters {
		c := &characters[i]
		a := s.find(c.Body)
		if !c.present || a == nil {
			continue
		}
		a.friction = 0
		if !a.falls || !c.OnGround {
			continue
		}
		pull := s.world.gravity
		if !c.lifted {
			downhill := widen(c.GroundNormal).direction().perp()
			pull = downhill.scale(pull.dot(downhill))
		}
		a.move = a.move.sub(pull)
		a.vel = vec{a.move.x << speedShift, a.move.y << speedShift}
		a.before = a.motion
	}
}
