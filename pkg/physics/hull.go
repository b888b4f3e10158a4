package physics

// maxVertices is the most corners that a hull can have.
const maxVertices = 8

// A hull is a convex shape: all that is within radius of a point, a segment or a polygon. Its
// vertices are relative to the position of the shape that it belongs to, and run from X toward Y.
type hull struct {
	count    int
	vertices [maxVertices]vec
	normals  [maxVertices]vec // outward, of the face from each vertex to the next; a point has none
	radius   int64

	core        vec   // a point well inside it
	innerRadius int64 // of the largest circle around core that is inside it
}

func newHull(points []vec, radius int64) hull {
	h := hull{count: len(points), radius: radius, innerRadius: radius}
	copy(h.vertices[:], points)
	for i, p := range points {
		h.normals[i] = points[h.next(i)].sub(p).direction().perp().neg()
		h.core = h.core.add(p)
	}
	h.core = vec{h.core.x / int64(h.count), h.core.y / int64(h.count)}
	if h.count > 2 {
		h.innerRadius = int64(MaxCoord)
		for i, p := range points {
			h.innerRadius = min(h.innerRadius, p.sub(h.core).dot(h.normals[i])+radius)
		}
	}
	return h
}

// setShape makes h the same as a plain circle, box or segment.
func (h *hull) setShape(s *shape) {
	h.radius, h.innerRadius, h.core = s.radius, s.innerRadius(), vec{}
	x, y := s.axis.scale(s.half.x), s.axis.perp().scale(s.half.y)
	down := s.axis.perp().neg()
	switch {
	case s.isCircle:
		h.count = 1
		h.vertices[0] = vec{}
	case s.half.y == 0:
		h.count = 2
		h.vertices[0], h.normals[0] = x.neg(), down
		h.vertices[1], h.normals[1] = x, down.neg()
	default:
		h.count = 4
		h.vertices[0], h.normals[0] = x.neg().sub(y), down
		h.vertices[1], h.normals[1] = x.sub(y), s.axis
		h.vertices[2], h.normals[2] = x.add(y), down.neg()
		h.vertices[3], h.normals[3] = y.sub(x), s.axis.neg()
	}
}

// setTurned makes h a copy of another hull, turned so that its X axis is the given one.
func (h *hull) setTurned(from *hull, axis vec) {
	h.count, h.radius, h.innerRadius = from.count, from.radius, from.innerRadius
	h.core = from.core.outOf(axis)
	for i := range from.count {
		h.vertices[i] = from.vertices[i].outOf(axis)
		h.normals[i] = from.normals[i].outOf(axis)
	}
}

func (h *hull) shift(by vec) {
	h.core = h.core.add(by)
	for i := range h.count {
		h.vertices[i] = h.vertices[i].add(by)
	}
}

func (h *hull) next(i int) int {
	if i+1 == h.count {
		return 0
	}
	return i + 1
}

// reach returns how far h extends along a direction.
func (h *hull) reach(dir vec) int64 {
	most := int64(-1 << 62)
	for _, v := range h.vertices[:h.count] {
		most = max(most, v.x*dir.x+v.y*dir.y)
	}
	return shiftRound(most, ratioBits) + h.radius
}

// faceAlong returns the face that looks most along a direction.
func (h *hull) faceAlong(dir vec) (best int) {
	for i := 1; i < h.count; i++ {
		if h.normals[i].dot(dir) > h.normals[best].dot(dir) {
			best = i
		}
	}
	return best
}

// face is [shape.face] for a hull. Its two corners are the same where only a tip can touch.
func (h *hull) face(normal vec, way int64) face {
	i := h.faceAlong(normal.facing(way))
	rounding := vec{x: h.radius * way}
	p, q := h.vertices[i].into(normal).add(rounding), h.vertices[h.next(i)].into(normal).add(rounding)
	switch {
	case 4*abs(p.y-q.y) < (p.x-q.x)*way:
		return face{p, p}
	case 4*abs(p.y-q.y) < (q.x-p.x)*way:
		return face{q, q}
	case p.y > q.y:
		return face{q, p}
	}
	return face{p, q}
}

// nearestHulls is nearest for hulls, when a is at offset from b. It takes the direction that
// separates them most. That is a face's normal, or for round hulls the line between two vertices.
func nearestHulls(a, b *hull, offset vec, within int64) (separation, bool) {
	var faces [2 * maxVertices]separation
	found := faces[:0]
	if b.count > 1 {
		for i, normal := range b.normals[:b.count] {
			gap := offset.sub(b.vertices[i]).dot(normal) - b.radius - a.reach(normal.neg())
			if gap > within {
				return separation{}, false
			}
			found = append(found, separation{gap: gap, normal: normal})
		}
	}
	if a.count > 1 {
		for i, normal := range a.normals[:a.count] {
			gap := -offset.add(a.vertices[i]).dot(normal) - a.radius - b.reach(normal.neg())
			if gap > within {
				return separation{}, false
			}
			found = append(found, separation{gap: gap, normal: normal.neg()})
		}
	}
	best := separation{gap: -1 << 62}
	for _, f := range found {
		// Near ties go to b, which is the level when there is one.
		if f.gap > best.gap+slop/8 {
			best = f
		}
	}
	if a.radius+b.radius == 0 {
		for _, f := range found {
			best.corner = best.corner || f.gap > -graze && f.normal.dot(best.normal) < ratioOne*7/8
		}
	} else if tips, ok := nearestTips(a, b, offset); ok && tips.gap >= best.gap {
		best = tips
	}
	return best, best.gap <= within
}

// nearestTips measures between the nearest two vertices, if no other part of the hulls is nearer.
func nearestTips(a, b *hull, offset vec) (separation, bool) {
	const longest = 1 << 30 // whose square fits
	var tipA, tipB, line vec
	least := int64(1 << 62)
	for _, p := range a.vertices[:a.count] {
		for _, q := range b.vertices[:b.count] {
			if d := offset.add(p).sub(q).clamp(longest); d.square() < least {
				tipA, tipB, line, least = p, q, d, d.square()
			}
		}
	}
	if !a.isTip(tipA, line.neg()) || !b.isTip(tipB, line) {
		return separation{}, false
	}
	normal := offset.add(tipA).sub(tipB).direction()
	return separation{offset.dot(normal) - a.reach(normal.neg()) - b.reach(normal), normal, true}, true
}

// isTip reports whether no vertex of h is further along a line than the given one.
func (h *hull) isTip(vertex, line vec) bool {
	for _, v := range h.vertices[:h.count] {
		if d := v.sub(vertex); d.x*line.x+d.y*line.y > 0 {
			return false
		}
	}
	return true
}

// sweepHulls is sweep for hulls. It works by conservative advancement: a cannot reach b before
// it has crossed the gap along the normal, so it skips that far and measures again.
func sweepHulls(a, b *hull, offset, move vec, depth int64) (impact, bool) {
	const maxAdvances = 24
	var hit impact
	reach := abs(move.x) + abs(move.y)
	for range maxAdvances {
		near, ok := nearestHulls(a, b, offset.add(move.scale(hit.time)), reach)
		if !ok {
			return impact{}, false
		}
		gap, closing := near.gap+depth, -move.dot(near.normal)
		switch {
		case gap < 0 && hit.time == 0:
			return impact{normal: near.normal}, true
		case closing <= 0:
			return hit, gap < 0
		case gap >= mul(closing, ratioOne-hit.time):
			return impact{}, false
		}
		advance := ratio(max(gap, 0), closing)
		hit = impact{hit.time + advance, near.normal}
		if gap <= 2 || advance == 0 {
			break
		}
	}
	return hit, true
}
