package physics

import (
	"errors"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// Character makes a body walk, in a game seen from the side. It is a plain value in a game's
// state. In each tick, set Speed and call [World.StepScene].
//
// The body stays an ordinary one: it pushes crates, weighs on a see-saw, and is reported in
// contacts. It does not rub on walls, and does not slide down a slope that it can stand on. Its
// feet push back on ground that can move. A step keeps the body Upright.
//
// To respawn a character, call [Body.Teleport] or assign a fresh body.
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

	// Jump, if it is above zero, is the speed to leap at against gravity, in units a tick. It adds
	// to the speed at which a slope or a lift is raising the body. It works in the air too, so
	// check OnGround unless you want a double jump. A step clears it.
	Jump fixed.Num
	// Drop makes it fall through the one-way platform that it stands on. A step clears it.
	Drop bool

	// OnGround says whether it ended the last step standing. If so, Ground, GroundTag and
	// GroundNormal say on what.
	OnGround     bool
	present      bool
	onOneWay     bool
	Ground       BodyID    // Its Group is NoGroup in the air.
	GroundTag    int32     // the [Surface.Tag], if Ground is the level
	GroundNormal fixed.Vec // of length One

	lastVel   fixed.Vec // the body's, after the last step
	carrier   BodyID    // the ground that it last stood on
	carried   fixed.Vec // the velocity that it has from that ground
	pace      fixed.Num // how fast it walks in this tick, relative to the ground
	teleports uint8     // the body's, after the last step
	slide     int8      // the way that steep ground under it falls: -1, 1, or 0 if there is none
	lifted    bool      // It has climbed a step in this tick, so gravity must not pull it back.
}

// Character returns a character for one of the scene's bodies, and makes the body upright.
// It turns at once, climbs slopes of 50°, and takes steps of 0.3 units up and down.
func (s Scene) Character(b *Body) Character {
	if b == nil {
		panic("physics: a character's body is nil")
	}
	b.Upright = true
	return Character{
		Body: s.ID(b), present: true, teleports: b.Teleports,
		Ground: BodyID{Group: NoGroup}, carrier: BodyID{Group: NoGroup},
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
	case c.MaxSlope < 0 || c.MaxSlope >= fixed.Pi/2:
		return errors.New("its MaxSlope is " + c.MaxSlope.String() + ", and must be in radians, from 0 to below Pi/2")
	case min(c.Acceleration, c.AirAcceleration, c.StepHeight, c.SnapDistance) < 0:
		return errors.New("its Acceleration, AirAcceleration, StepHeight or SnapDistance is negative")
	}
	return nil
}

func (c *Character) leaveGround() {
	c.OnGround = false
	c.Ground, c.GroundTag, c.GroundNormal = BodyID{Group: NoGroup}, 0, fixed.Vec{}
}

// forgetPlace drops all that c knows of where its body was.
func (c *Character) forgetPlace() {
	c.leaveGround()
	c.carrier, c.carried, c.slide = BodyID{Group: NoGroup}, fixed.Vec{}, 0
}

// slopeCosine returns the least that the normal of walkable ground rises by. The allowance lets
// the character stand on a slope of exactly MaxSlope, despite rounding.
func (c *Character) slopeCosine() int64 { return heading(c.MaxSlope).x - ratioOne>>12 }
