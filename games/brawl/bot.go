package brawl

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

// reaction is how many ticks a bot leaves its keys alone after choosing them.
const reaction = 8

// play is the bot. It fetches the nearest item, and takes it to the nearest doll.
func play(b *game.Bot, s *State) Input {
	seat := b.Seat()
	d, me := &s.Dolls[seat], s.Bodies[seat].Pos
	if (int(b.Now())+seat)%reaction != 0 {
		return game.Held[Input](b)
	}

	var in Input
	switch {
	case d.Ghost > 0:
	case d.Holds != 0:
		in = attack(b, s)
	default:
		in = travel(d, me, nearestItem(s, me))
		_, near := inReach(s, seat)
		in.Use, in.Zap = game.Press(near), game.Press(inLine(s, seat, in.X) && b.Rand().IntN(3) == 0)
	}
	if threatened(s, seat) && b.Rand().IntN(3) == 0 {
		in.Jump = true
	}
	if d.Jump && d.Footing < grace {
		in.Jump = true // a jump is held until it lands
	}
	if ahead := me.X + s.Bodies[seat].Vel.X*2*reaction; ahead.Abs() > ledges[0].Right {
		in.X = toward(-me.X)
	}
	return in
}

// attack closes in on a doll and throws when it might hit, not always at once.
func attack(b *game.Bot, s *State) Input {
	d, me := &s.Dolls[b.Seat()], s.Bodies[b.Seat()].Pos
	foe, found := nearestFoe(s, b.Seat())
	if !found { // so it plays by itself, on each ledge in turn
		l := ledges[int(b.Now())/(4*second)%len(ledges)]
		in := travel(d, me, fixed.V((l.Left+l.Right)/2, l.Top+dollHeight/2))
		in.Use = b.Rand().IntN(12) == 0
		return in
	}

	way := foe.Sub(me)
	far, ready := way.X.Abs(), b.Rand().IntN(5) == 0
	carries := toys[s.Items[d.Holds-1].Kind].speed * second / 3
	switch level := way.Y.Abs() < dollHeight; {
	case level && far < fixed.One: // too close to swing
		return Input{X: d.Facing}
	case level && far < carries && ready:
		return Input{X: toward(way.X), Use: true}
	case level && far < carries/2:
		return Input{}
	case way.Y > dollHeight && way.Y < storey+fixed.One && far > carries/3 && far < carries*2/3 && ready:
		return Input{X: toward(way.X), Y: 1, Use: true}
	}
	return travel(d, me, foe)
}

// travel returns the keys that lead to a point, by way of the shelves.
func travel(d *Doll, me, to fixed.Vec) (in Input) {
	floor := ledges[d.Ledge]
	switch {
	case to.Y > floor.Top+storey:
		next := stepUp(floor, me, to)
		to.X = me.X.Clamp(next.Left+fixed.One, next.Right-fixed.One)
		in.Jump = d.Footing == grace && !d.Jump && (to.X-me.X).Abs() < fixed.Int(3)
	case to.Y < floor.Top && d.Footing == grace && floor.Top > 0:
		in.Y = -1
	}
	if (to.X - me.X).Abs() > percent(80) {
		in.X = toward(to.X - me.X)
	}
	return in
}

// stepUp picks the shelf in the next row that is least out of the way.
func stepUp(floor ledge, me, to fixed.Vec) ledge {
	best, least := floor, fixed.MaxNum
	for _, l := range ledges {
		gap := max(l.Left-floor.Right, floor.Left-l.Right)
		detour := (me.X - me.X.Clamp(l.Left, l.Right)).Abs() + 2*(to.X-to.X.Clamp(l.Left, l.Right)).Abs()
		if l.Top == floor.Top+storey && gap <= fixed.One && detour < least {
			best, least = l, detour
		}
	}
	return best
}

// nearestItem returns where the handiest item is, or the middle of the bench.
func nearestItem(s *State, me fixed.Vec) (at fixed.Vec) {
	least := fixed.MaxNum
	for i, item := range s.Items {
		pos := s.ItemBodies[i].Pos
		if item.Holder == 0 && item.Thrower == 0 && pos.Y > 0 && pos.X.Abs() < ledges[0].Right && effort(me, pos) < least {
			at, least = pos, effort(me, pos)
		}
	}
	return at
}

// nearestFoe returns where the nearest doll that can be hit will soon be.
func nearestFoe(s *State, seat int) (at fixed.Vec, found bool) {
	least := fixed.MaxNum
	for other := range s.Dolls {
		body := &s.Bodies[other]
		far := effort(s.Bodies[seat].Pos, body.Pos)
		if other != seat && s.Dolls[other].Health > 0 && s.Dolls[other].Shield < second/2 && far < least {
			at, found, least = fixed.V(body.Pos.X+body.Vel.X*reaction, body.Pos.Y), true, far
		}
	}
	return at, found
}

// inLine reports whether a doll that runs one way has the nearest foe before it, for a zap.
func inLine(s *State, seat int, run int8) bool {
	foe, found := nearestFoe(s, seat)
	way := foe.Sub(s.Bodies[seat].Pos)
	return found && s.Dolls[seat].Charging == 0 && toward(way.X) == run && way.X.Abs() < zapRange && way.Y.Abs() < dollHeight
}

// threatened reports whether another's item is about to arrive.
func threatened(s *State, seat int) bool {
	for i, item := range s.Items {
		soon := s.ItemBodies[i].Pos.Add(s.ItemBodies[i].Vel.Scale(fixed.Int(reaction)))
		if item.Thrower != 0 && int(item.Thrower) != seat+1 && soon.Dist(s.Bodies[seat].Pos) < fixed.Int(2) {
			return true
		}
	}
	return false
}

// effort is a distance in which climbing counts for more than running.
func effort(from, to fixed.Vec) fixed.Num { return (to.X - from.X).Abs() + (to.Y-from.Y).Abs()*3/2 }

func toward(x fixed.Num) int8 {
	if x < 0 {
		return -1
	}
	return 1
}
