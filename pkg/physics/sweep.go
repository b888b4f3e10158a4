package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// An impact is where a moving shape a first meets b.
type impact struct {
	time   int64 // the ratio of the move made by then
	normal vec   // from b toward a
}

// sweep moves a in a straight line, without turning, and finds when it is first
// more than depth inside b. That is at time zero if it starts so.
func sweep(a, b *shape, move vec, depth int64) (impact, bool) {
	if near, ok := nearest(a, b, -depth); ok && near.gap < -depth {
		return impact{normal: near.normal}, true
	}
	return sweepApart(a, b, move, depth)
}

// sweepApart is sweep for shapes that start no more than depth inside each other.
func sweepApart(a, b *shape, move vec, depth int64) (impact, bool) {
	switch {
	case move == vec{}:
		return impact{}, false
	case a.isCircle && b.isCircle:
		return sweepPoint(a.pos.sub(b.pos), move, a.radius+b.radius-depth)
	case a.isCircle:
		return sweepCircleBox(a, b, move, depth)
	case b.isCircle:
		hit, ok := sweepCircleBox(b, a, move.neg(), depth)
		return impact{hit.time, hit.normal.neg()}, ok
	}
	offset, span := a.pos.sub(b.pos), wholeMove()
	axes, reaches := faceAxes(a, b)
	for i, axis := range axes {
		if !span.clip(axis, offset.dot(axis), move.dot(axis), reaches[i]-depth) {
			return impact{}, false
		}
	}
	return span.entry, span.entry.time >= 0
}

// sweepPoint moves p toward a circle at the origin.
func sweepPoint(p, move vec, radius int64) (impact, bool) {
	// A quarter keeps the longest ray from overflowing.
	if radius <= 0 || p.x/4*move.x+p.y/4*move.y >= 0 {
		return impact{}, false
	}
	dir := move.direction()
	p = p.into(dir)
	if abs(p.y) >= radius {
		return impact{}, false
	}
	sin := ratio(p.y, radius)
	// The root of a ratio read as a Num has 22 fractional bits.
	cos := int64(fixed.Num(ratioOne-mul(sin, sin)).Sqrt()) << (ratioBits - 22)
	travel, length := max(-p.x-mul(radius, cos), 0), move.dot(dir)
	if travel >= length {
		return impact{}, false
	}
	return impact{ratio(travel, length), vec{-cos, sin}.outOf(dir)}, true
}

// sweepCircleBox moves the circle's centre toward the box grown by the radius,
// whose corners are round.
func sweepCircleBox(circle, box *shape, move vec, depth int64) (impact, bool) {
	p, move := circle.pos.sub(box.pos).into(box.axis), move.into(box.axis)
	radius, span := circle.radius-depth, wholeMove()
	if !span.clip(vec{0, ratioOne}, p.y, move.y, box.half.y+radius) ||
		!span.clip(vec{ratioOne, 0}, p.x, move.x, box.half.x+radius) {
		return impact{}, false
	}
	hit, ok := span.entry, span.entry.time >= 0
	at := p.add(move.scale(max(hit.time, 0)))
	if radius > 0 && abs(at.x) > box.half.x && abs(at.y) > box.half.y {
		corner := vec{withSign(box.half.x, at.x), withSign(box.half.y, at.y)}
		hit, ok = sweepPoint(p.sub(corner), move, radius)
	}
	return impact{hit.time, hit.normal.outOf(box.axis)}, ok
}

// An interval is the part of a move spent inside every slab seen so far. Its
// entry time is negative while the move starts inside them all.
type interval struct {
	entry impact
	exit  int64
}

func wholeMove() interval { return interval{impact{time: -1}, ratioOne} }

// clip keeps the times when from + time×move, measured along axis, is within
// reach of zero, and reports whether any remain.
func (v *interval) clip(axis vec, from, move, reach int64) bool {
	if move == 0 {
		return abs(from) <= reach
	}
	if move < 0 {
		axis, from, move = axis.neg(), -from, -move
	}
	if from > reach || from+move < -reach {
		return false
	}
	if from <= -reach {
		if time := ratio(-reach-from, move); time > v.entry.time {
			v.entry = impact{time, axis.neg()}
		}
	}
	if from+move > reach {
		v.exit = min(v.exit, ratio(reach-from, move))
	}
	return v.entry.time <= v.exit
}
