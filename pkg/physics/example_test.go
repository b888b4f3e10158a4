package physics_test

import (
	"fmt"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

func at(x, y int) fixed.Vec { return fixed.V(fixed.Int(x), fixed.Int(y)) }

// A game seen from above: a player knocks the ball into the goal.
func Example() {
	const goal = 1
	wall := physics.Surface{Restitution: fixed.Half}
	pitch := physics.New(physics.Config{Level: []physics.Part{
		wall.Loop(at(-10, -6), at(10, -6), at(10, 6), at(-10, 6)),
		wall.Circle(at(8, -2), fixed.One/4),
		wall.Circle(at(8, 2), fixed.One/4),
		physics.Surface{Sensor: true, Tag: goal}.Box(at(9, 0), 2*fixed.One, 4*fixed.One),
	}})

	var s struct {
		Players [8]physics.Body
		Ball    physics.Body
	}
	s.Players[3] = physics.Body{Pos: at(-2, 0), Vel: fixed.V(fixed.One/8, 0), Radius: fixed.Half, Mass: 3 * fixed.One}
	s.Ball = physics.Body{Radius: fixed.One / 4, Restitution: fixed.One}

	for tick := range 60 {
		pitch.Step(func(c physics.Contact) {
			switch {
			case c.B.Body == &s.Ball && c.Impulse > 0:
				fmt.Println("tick", tick, "player", c.A.Index, "hits the ball at", c.Point)
			case c.A.Body == &s.Ball && c.B.Tag == goal:
				fmt.Println("tick", tick, "goal")
				s.Ball.Teleport(at(0, 4))
				s.Ball.Vel = fixed.Vec{}
			}
		}, s.Players[:], physics.One(&s.Ball))
	}
	// Output:
	// tick 10 player 3 hits the ball at (-0.15625, 0)
	// tick 51 goal
}

// A game seen from the side: the normal of a contact tells a floor from a wall.
func ExampleWorld_Step() {
	stage := physics.New(physics.Config{
		Gravity: fixed.V(0, -fixed.One/100),
		Level:   []physics.Part{physics.Surface{}.Chain(at(-5, 0), at(5, 0))},
	})
	doll := physics.Body{Pos: at(0, 3), Size: at(1, 2), Upright: true}

	for grounded := false; !grounded; {
		stage.Step(func(c physics.Contact) {
			grounded = grounded || c.Normal.Y > fixed.Half
		}, physics.One(&doll))
	}
	fmt.Println("landed at", doll.Pos)
	// Output: landed at (0, 1)
}

func ExampleBody_Resting() {
	yard := physics.New(physics.Config{
		Gravity: fixed.V(0, -fixed.One/100),
		Level:   []physics.Part{physics.Surface{Friction: fixed.One}.Box(at(0, -1), 100*fixed.One, 2*fixed.One)},
	})
	crate := physics.Box(fixed.One, fixed.One)
	crate.Pos, crate.Spin = at(0, 3), fixed.One/5
	crate.Friction, crate.Restitution = fixed.Half, fixed.One/4
	crate.Push(fixed.V(fixed.One/5, fixed.One/10))

	for !crate.Resting() {
		yard.Step(nil, physics.One(&crate))
	}
	before := crate
	yard.Step(nil, physics.One(&crate))
	fmt.Printf("height %.2f, unchanged: %v\n", crate.Pos.Y.Float(), crate == before)
	// Output: height 0.50, unchanged: true
}

func ExampleWorld_Ray() {
	room := physics.New(physics.Config{Level: []physics.Part{physics.Surface{}.Chain(at(9, -5), at(9, 5))}})
	players := []physics.Body{
		{Pos: at(0, 0), Radius: fixed.Half},
		{Pos: at(5, 0), Radius: fixed.Half},
	}
	if hit, ok := room.Ray(players[0].Pos, at(16, 0), 0, players); ok {
		fmt.Println("player", hit.Index, "at", hit.Point, "facing", hit.Normal)
	}
	// Output: player 1 at (4.5, 0) facing (-1, 0)
}

func ExampleWorld_Overlaps() {
	var world physics.World
	items := []physics.Body{
		{Pos: at(4, 0), Size: at(1, 1)},
		{Pos: at(1, 0), Size: at(1, 1)},
	}
	hand := physics.Circle(fixed.One)
	world.Overlaps(&hand, func(r physics.Ref) {
		fmt.Println("item", r.Index, "is in reach")
	}, items)
	// Output: item 1 is in reach
}

// A cart drives up to a wall, on two wheels with springs and motors.
func ExampleScene_Wheel() {
	hull := physics.Polygon(at(-2, 0), at(2, 0), at(1, 1), at(-2, 1))
	track := physics.New(physics.Config{
		Gravity: fixed.V(0, -fixed.One/100),
		Level:   []physics.Part{physics.Surface{Friction: fixed.One}.Chain(at(-9, 0), at(20, 0), at(20, 9))},
		Shapes:  []physics.Shape{hull},
	})
	var s struct {
		Cart   physics.Body
		Wheels [2]physics.Body
		Axles  [2]physics.Joint
	}
	scene := physics.Scene{Bodies: physics.Groups{physics.One(&s.Cart), s.Wheels[:]}, Joints: s.Axles[:]}

	s.Cart = track.Body(hull)
	s.Cart.Pos, s.Cart.Mass = at(0, 1), 8*fixed.One
	for i := range s.Wheels {
		s.Wheels[i] = physics.Body{Pos: fixed.V(fixed.Int(2*i-1), fixed.Half), Radius: fixed.Half, Friction: fixed.One}
		s.Axles[i] = scene.Wheel(&s.Cart, &s.Wheels[i], at(0, 1), physics.Spring{Period: 10 * fixed.One, Damping: fixed.Half})
		s.Axles[i].Motor = physics.Motor{Speed: -fixed.One / 4, MaxForce: fixed.One / 100}
	}
	for range 300 {
		track.StepScene(nil, scene)
	}
	fmt.Printf("the cart stops at x = %.1f\n", s.Cart.Pos.X.Float())
	// Output: the cart stops at x = 18.0
}

// A character walks up a slope, and jumps when it has reached the top.
func ExampleCharacter() {
	hill := physics.New(physics.Config{
		Gravity: fixed.V(0, -fixed.One/100),
		Level:   []physics.Part{physics.Surface{}.Polygon(at(-5, 0), at(2, 0), at(6, 2), at(30, 2), at(30, -1), at(-5, -1))},
	})
	var s struct {
		Bodies  [1]physics.Body
		Walkers [1]physics.Character
	}
	scene := physics.Scene{Bodies: physics.Groups{s.Bodies[:]}, Characters: s.Walkers[:]}
	body, walker := &s.Bodies[0], &s.Walkers[0]

	*body = physics.Body{Pos: at(0, 1), Size: at(1, 2)}
	*walker = scene.Character(body)
	for tick := range 100 {
		walker.Speed = fixed.One / 10
		if tick == 90 && walker.OnGround {
			fmt.Printf("jumps from y = %.1f\n", body.Pos.Y.Float())
			walker.Jump = fixed.One / 5
		}
		hill.StepScene(nil, scene)
	}
	fmt.Println("on the ground:", walker.OnGround)
	// Output:
	// jumps from y = 3.0
	// on the ground: false
}
