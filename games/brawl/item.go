package brawl

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A toy is a kind of item.
type toy struct {
	body        physics.Body
	speed, spin fixed.Num // when thrown
	shove       fixed.Num // the speed that it gives a doll
	damage      uint8
}

const (
	block = iota
	ball
	book
	marble
)

var toys = [...]toy{
	block:  {solid(physics.Box(percent(70), percent(70)), 100, 30), 18 * perSecond, percent(22), 7 * perSecond, 3},
	ball:   {solid(physics.Circle(percent(36)), 50, 75), 21 * perSecond, percent(30), 5 * perSecond, 2},
	book:   {solid(physics.Box(percent(95), percent(36)), 80, 15), 20 * perSecond, percent(34), 5 * perSecond, 2},
	marble: {solid(physics.Circle(percent(42)), 250, 25), 15 * perSecond, percent(12), 8 * perSecond, 4},
}

// solid gives a shape its mass and its bounce, both in percent.
func solid(shape physics.Body, mass, bounce int) physics.Body {
	shape.Mass, shape.Restitution, shape.Friction, shape.Layer = percent(mass), percent(bounce), percent(70), itemLayer
	return shape
}

// aims are the directions of a throw to the right: down, level and up, each
// from a stand and on the run.
var aims = [3][2]fixed.Vec{
	{{X: percent(25), Y: percent(-95)}, {X: percent(80), Y: percent(-60)}},
	{{X: percent(95), Y: percent(32)}, {X: percent(95), Y: percent(32)}},
	{{X: percent(15), Y: percent(110)}, {X: percent(55), Y: percent(95)}},
}

// grabSensor is centred on a doll, and feels only items.
var grabSensor = physics.Body{Radius: percent(110), Sensor: true, Ignore: ^itemLayer}

// use throws what a doll holds, or grabs the nearest item in its reach.
func use(t *game.Tick[Input], s *State, seat int, in Input) {
	d := &s.Dolls[seat]
	switch {
	case bool(in.Use) && d.Holds != 0:
		throw(t, s, seat, in)
	case bool(in.Use):
		d.WantsItem = grace
	}
	if d.WantsItem > 0 && d.Ghost == 0 {
		if i, ok := inReach(s, seat); ok {
			// The hand goes to the item and brings it in, so the item never jumps.
			d.Holds, d.WantsItem, d.Hand = uint8(i+1), 0, s.ItemBodies[i].Pos.Sub(s.Bodies[seat].Pos)
			s.Items[i].Holder, s.Items[i].Thrower = uint8(seat+1), 0
			game.Emit(t, grabbed{uint8(seat), uint8(i)})
		}
	}
	countDown(&d.WantsItem)
}

// inReach returns the nearest free item that a doll's grab sensor overlaps.
func inReach(s *State, seat int) (item int, ok bool) {
	sensor, nearest := grabSensor, fixed.MaxNum
	sensor.Pos = s.Bodies[seat].Pos
	world.Overlaps(&sensor, func(r physics.Ref) {
		if d := r.Body.Pos.Dist(sensor.Pos); d < nearest && s.Items[r.Index].Holder == 0 {
			item, ok, nearest = r.Index, true, d
		}
	}, s.ItemBodies[:])
	return item, ok
}

func throw(t *game.Tick[Input], s *State, seat int, in Input) {
	d := &s.Dolls[seat]
	i := d.Holds - 1
	letGo(s, seat)
	s.Items[i].Thrower = uint8(seat + 1)

	body, toy := &s.ItemBodies[i], &toys[s.Items[i].Kind]
	body.Vel = aims[in.Y+1][in.X*in.X].Scale(toy.speed)
	body.Vel.X = body.Vel.X*fixed.Num(d.Facing) + s.Bodies[seat].Vel.X/4
	body.Spin = -toy.spin * fixed.Num(d.Facing)
	game.Emit(t, thrown{uint8(seat), i})
}

func letGo(s *State, seat int) {
	if d := &s.Dolls[seat]; d.Holds != 0 {
		s.Items[d.Holds-1].Holder, d.Holds = 0, 0
	}
}

// carry eases a doll's hand to its place, and keeps what it holds there.
func carry(s *State, seat int) {
	d, body := &s.Dolls[seat], &s.Bodies[seat]
	rest := fixed.V(fixed.Ratio(3, 5)*fixed.Num(d.Facing), fixed.Ratio(1+2*int(max(d.Aim, 0)), 8))
	d.Hand = d.Hand.Add(rest.Sub(d.Hand).Limit(fixed.One / 5))
	if d.Holds != 0 {
		item := &s.ItemBodies[d.Holds-1]
		item.Pos, item.Vel, item.Spin = body.Pos.Add(d.Hand), body.Vel, 0
	}
}

// bounce handles an item that meets a ledge or another item.
func bounce(t *game.Tick[Input], s *State, c physics.Contact) {
	body := c.A.Body
	if body.Radius > 0 { // or it would roll for ever
		body.Vel.X -= body.Vel.X / 12
		body.Spin -= body.Spin / 12
	}
	for _, r := range [...]physics.Ref{c.A, c.B} {
		if r.Body != nil && r.Body.Vel.Len() < harmless {
			s.Items[r.Index].Thrower = 0
		}
	}
	if speed := c.Impulse.Div(body.Mass); speed >= hardBounce {
		game.Emit(t, bounced{uint8(c.A.Index), c.Point, speed})
	}
}
