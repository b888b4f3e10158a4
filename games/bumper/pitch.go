package bumper

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// pitch holds the measurements that the rules and the view share. The centre
// spot is the origin, and team 0 defends the goal at negative X.
type pitch struct {
	Half          fixed.Vec // from the centre to the goal line and the side wall
	Corner        fixed.Num // cut off at 45 degrees, so that the ball never sticks there
	GoalHalfWidth fixed.Num
	GoalDepth     fixed.Num
	PostRadius    fixed.Num
	KickReach     fixed.Num // between a player's edge and the ball's
}

var thePitch = pitch{
	Half:          fixed.V(fixed.Int(12), fixed.Int(7)),
	Corner:        fixed.Int(2),
	GoalHalfWidth: fixed.Ratio(9, 4),
	GoalDepth:     fixed.Ratio(3, 2),
	PostRadius:    fixed.Ratio(1, 5),
	KickReach:     fixed.Ratio(2, 5),
}

// A player's drag stops a bump within a width, so one that a client did not
// foresee is never a large correction.
var (
	player = physics.Body{
		Radius: fixed.Half, Mass: fixed.One, Restitution: fixed.Ratio(3, 5), Drag: fixed.Ratio(1, 5), Upright: true,
	}
	ball = physics.Body{
		Radius: fixed.Ratio(7, 20), Mass: fixed.Ratio(2, 5), Restitution: fixed.Ratio(4, 5), Drag: fixed.Ratio(1, 55), Upright: true,
	}
	world = physics.NewWorld(fixed.Vec{}, thePitch.level()...)
)

// level returns the walls, with a pocket for each goal, and the four posts.
func (p pitch) level() []physics.Part {
	var wall physics.Surface
	var outline []fixed.Vec
	var posts []physics.Part
	x, y, mouth, back := p.Half.X, p.Half.Y, p.GoalHalfWidth, p.Half.X+p.GoalDepth
	for _, turn := range []fixed.Num{fixed.One, -fixed.One} { // one end, then the same turned around
		at := func(x, y fixed.Num) fixed.Vec { return fixed.V(x, y).Scale(turn) }
		outline = append(outline,
			at(x-p.Corner, -y), at(x, p.Corner-y),
			at(x, -mouth), at(back, -mouth), at(back, mouth), at(x, mouth),
			at(x, y-p.Corner), at(x-p.Corner, y))
		posts = append(posts, wall.Circle(at(x, -mouth), p.PostRadius), wall.Circle(at(x, mouth), p.PostRadius))
	}
	return append(posts, wall.Loop(outline...))
}

// formation is where team 0's players start, in the order of their seats.
var formation = [seats][2]int{{-4, 0}, {-9, 0}, {-6, -4}, {-6, 4}, {-2, -5}, {-2, 5}, {-9, -4}, {-9, 4}}

func kickOffSpot(m *game.Match, seat int) fixed.Vec {
	place := 0
	for other := range m.Seats() {
		if other < seat && side(m, other) == side(m, seat) {
			place++
		}
	}
	return facing(side(m, seat), fixed.V(fixed.Int(formation[place][0]), fixed.Int(formation[place][1])))
}

// facing turns a vector between the pitch's axes and a team's, in which it
// attacks toward positive X.
func facing(team int, v fixed.Vec) fixed.Vec {
	if team == 1 {
		return v.Neg()
	}
	return v
}

// side returns a seat's team, 0 or 1, however many teams the queue made.
func side(m *game.Match, seat int) int { return m.Team(seat) % 2 }

func teamSize(m *game.Match, team int) (n int) {
	for seat := range m.Seats() {
		if side(m, seat) == team {
			n++
		}
	}
	return n
}
