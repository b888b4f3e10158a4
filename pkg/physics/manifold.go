package physics

// A manifold is where two shapes a and b press on each other: one point, or the two ends of a
// stretch of face. The deeper point is first.
type manifold struct {
	normal vec // from b toward a
	points [2]manifoldPoint
	count  int
}

// A manifoldPoint's arms lead from each centre to its shape's surface. Their X is along the
// manifold's normal and their Y is across it.
type manifoldPoint struct {
	gap        int64
	armA, armB vec
}

// compute finds the manifold for a given normal, as it is once a has made a move. The gaps are
// those before the move.
func (m *manifold) compute(a, b *shape, normal, move vec) {
	m.normal, m.count = normal, 1
	offset := a.pos.sub(b.pos)
	height, side := offset.dot(normal), offset.add(move).dot(normal.perp())
	if a.isCircle || b.isCircle {
		armA, armB := vec{x: -a.reach(normal)}, vec{x: b.reach(normal)}
		if !a.isCircle {
			armA.y = -side
		} else if !b.isCircle {
			armB.y = side
		}
		m.points[0] = manifoldPoint{height + armA.x - armB.x, armA, armB}
		return
	}
	m.clip(a.face(normal, -1), b.face(normal, 1), height, side)
}

// clip finds the stretch along which two faces are opposite each other. The centre of a is
// height along the normal from that of b, and side across it.
func (m *manifold) clip(faceA, faceB face, height, side int64) {
	ends := [2]int64{max(faceA[0].y+side, faceB[0].y), min(faceA[1].y+side, faceB[1].y)}
	for i, y := range ends {
		armA, armB := faceA.at(y-side), faceB.at(y)
		m.points[i] = manifoldPoint{height + armA.x - armB.x, armA, armB}
	}
	if m.points[1].gap < m.points[0].gap {
		m.points[0], m.points[1] = m.points[1], m.points[0]
	}
	if ends[0] < ends[1] {
		m.count = 2
	}
}

// middle returns the centre of the touching part of m, from a's centre.
func (m *manifold) middle() vec {
	arm := m.points[0].armA
	if m.count == 2 && m.points[1].gap <= m.points[0].gap+slop {
		arm = arm.add(m.points[1].armA).shiftRound(1)
	}
	return arm.outOf(m.normal)
}

// A face is two corners of a box in a manifold's frame, in order of Y.
type face [2]vec

// face returns the face that looks most along the normal, or against it if way
// is negative.
func (s *shape) face(normal vec, way int64) face {
	axis := s.axis.into(normal)
	out, along := axis.scale(s.half.x), axis.perp().scale(s.half.y)
	if abs(axis.y) > abs(axis.x) {
		out, along = along, out
	}
	out, along = out.facing(out.x*way), along.facing(along.y)
	return face{out.sub(along), out.add(along)}
}

// at returns the point of f that is nearest to having the given Y.
func (f *face) at(y int64) vec {
	switch {
	case y <= f[0].y:
		return f[0]
	case y >= f[1].y:
		return f[1]
	}
	// From the middle, so that rounding favours neither end.
	sum, span := f[0].add(f[1]), f[1].sub(f[0])
	return vec{(sum.x + span.x*(2*y-sum.y)/span.y) / 2, y}
}
