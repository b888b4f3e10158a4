package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// Level is the Group of a [Ref] to a part of the level.
const Level = -1

// Ref names a body or a part of the level.
type Ref struct {
	Body  *Body // in the game's own array; nil for the level
	Group int   // which of the slices passed in holds Body, or Level
	Index int   // Body's place in that slice, or the part's among those of the level
	Tag   int   // the part's [Surface.Tag]; 0 for a body
}

// Contact tells of two things that met during a step. A body that touches
// several segments of a chain has one for each.
type Contact struct {
	// A is always a body. B is a later body or a part of the level.
	A, B Ref

	Point  fixed.Vec // on A's outline; for a sensor, when the overlap began or the tick did
	Normal fixed.Vec // of length One, from B toward A: the way A is pushed

	// Impulse is the momentum that A gained along Normal, and B lost. It is zero
	// for a sensor, and between things that touch without pressing or are resting.
	Impulse fixed.Num

	// Sensor says that one of the two is a sensor, which the other overlapped at
	// some moment of the tick.
	Sensor bool
}

func (s *stepper) queueReports() {
	s.queue = s.queue[:0]
	for i := range s.contacts {
		if c := &s.contacts[i]; c.happened() {
			s.queue = append(s.queue, sortedContact{key: c.key, contact: int32(i)})
		}
	}
}

// deliver reports the queued contacts, in order.
func (s *stepper) deliver(to func(Contact)) {
	if to == nil {
		return
	}
	s.sortQueue()
	for _, q := range s.queue {
		to(s.contacts[q.contact].toReport())
	}
}

// findSensorOverlaps queues a contact for each overlap with a sensor. It runs on the final
// moves, so a sensor does not see a body that a wall stopped short of it.
func (s *stepper) findSensorOverlaps() {
	for i := range s.sensors {
		a := &s.sensors[i]
		box := a.sweptBounds(0)
		s.pairUp(a, &box, nil)
	}
	for i := range s.sensorPairs {
		p := &s.sensorPairs[i]
		move := p.relativeMove()
		if hit, ok := sweep(&p.a.shape, &p.b.shape, move, 0); ok {
			s.queue = append(s.queue, sortedContact{key: p.key(), contact: int32(len(s.contacts))})
			s.contacts = append(s.contacts, contact{a: p.a, b: p.b})
			c := &s.contacts[len(s.contacts)-1]
			c.compute(&p.a.shape, &p.b.shape, hit.normal, move.scale(hit.time))
			c.sensorTimeLeft = ratioOne - hit.time
		}
	}
}

func (c *contact) impulse() int64 { return c.rows[0].impulse + c.rows[1].impulse }

// happened reports whether c's colliders pressed on each other or ended up touching.
func (c *contact) happened() bool {
	return c.impulse() > 0 || c.points[0].gap+c.a.move.sub(c.b.move).dot(c.normal) <= slop
}

func (c *contact) toReport() Contact {
	mass := c.b.mass
	if c.a.mass != 0 {
		mass = mul(c.a.mass, c.shareA)
	}
	impulse := shiftRound(shiftRound(c.impulse(), speedShift/2)*mass, lengthBits+speedShift/2)
	return Contact{
		A:       c.a.ref(),
		B:       c.b.ref(),
		Point:   c.a.pos.add(c.a.move.scale(ratioOne - c.sensorTimeLeft)).add(c.middle()).narrow(),
		Normal:  c.normal.shiftRound(ratioBits - lengthBits).narrow(),
		Impulse: fixed.Num(min(impulse, int64(fixed.MaxNum))),
		Sensor:  c.a.sensor || c.b.sensor,
	}
}
