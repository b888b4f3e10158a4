package physics

// A levelPiece is what a world from New knows of a piece of the level, beyond its collider.
type levelPiece struct {
	fixture
	collider *collider
	isEdge   bool // It is an edge of a ring, with the solid on the side of axis.perp().
	isHole   bool // That ring has the solid outside it.
}

func newLevelPiece(c *collider, part Part) levelPiece {
	piece := levelPiece{fixture: fixture{shape: &c.shape}, collider: c}
	if !part.oneWay.IsZero() {
		piece.oneWay = widen(part.oneWay).direction()
	}
	switch {
	case part.solid == nil:
	case part.solid.points == nil:
		piece.isEdge = true
		piece.isHole = part.solid.isHole
	default:
		h := newHull(part.solid.points, part.solid.radius)
		h.shift(c.pos.neg())
		piece.hull = &h
	}
	return piece
}

func (p *levelPiece) outward() vec { return p.shape.axis.perp().neg() }

// isBuried reports whether a point is behind an edge of a ring, and inside the ring's solid.
func (e *engine) isBuried(point vec, edge *levelPiece) bool {
	if !edge.isEdge || edge.oneWay != (vec{}) {
		return false
	}
	local := point.sub(edge.shape.pos).into(edge.shape.axis)
	return local.y >= 0 && abs(local.x) <= edge.shape.half.x && e.ringHolds(point, edge)
}

// ringHolds reports whether a point is in the solid of the ring that an edge belongs to. It is
// if the nearest edge straight above it, along Y, has the solid underneath.
func (e *engine) ringHolds(point vec, edge *levelPiece) bool {
	tip := shape{pos: point, isCircle: true}
	move := vec{y: int64(MaxCoord) + slop - point.y}
	box := bounds{point, point.add(move)}
	holds, first := edge.isHole, int64(ratioOne+1)
	e.world.tree.search(&box, func(leaf *node) {
		other := &e.world.pieces[leaf.item]
		if other.index != edge.collider.index || other.axis.x == 0 {
			return
		}
		if hit, ok := sweepApart(&tip, &other.shape, move, 0); ok && hit.time < first {
			holds, first = other.axis.x < 0, hit.time
		}
	})
	return holds
}

// wayOut corrects the normal of a body that is sunk deep into a piece. Where pieces lie flush,
// the shortest way out of one may lead into the next, which would push the body back for ever.
func (e *engine) wayOut(body *fixture, piece *levelPiece, shortest vec) vec {
	var bodyBox, pieceBox hull
	inner, outer := body.asHull(&bodyBox), piece.asHull(&pieceBox)
	offset := body.shape.pos.sub(piece.shape.pos)
	centre := offset.add(inner.core)
	if outer.count < 3 || !e.isCovered(piece, outer, shortest, centre) {
		return shortest
	}
	best, least := shortest, int64(1<<62)
	for i, normal := range outer.normals[:outer.count] {
		depth := outer.vertices[i].sub(offset).dot(normal) + inner.reach(normal.neg())
		if depth < least && !e.isCovered(piece, outer, normal, centre) {
			best, least = normal, depth
		}
	}
	return best
}

// isCovered reports whether another solid piece lies against the face of a piece that looks
// along a normal, where that face is nearest to a point.
func (e *engine) isCovered(piece *levelPiece, h *hull, normal, point vec) bool {
	i := h.faceAlong(normal)
	from, to := h.vertices[i], h.vertices[h.next(i)]
	along := h.normals[i].perp()
	distance := min(max(point.sub(from).dot(along), graze), to.sub(from).dot(along)-graze)
	spot := shape{pos: piece.shape.pos.add(from).add(along.scale(distance)).add(h.normals[i].scale(graze)), isCircle: true}
	box := around(spot.pos, vec{})
	covered := false
	e.world.tree.search(&box, func(leaf *node) {
		other := &e.pieces[leaf.item]
		if other != piece && !other.collider.sensor && other.oneWay == (vec{}) && other.collider.filter == piece.collider.filter {
			covered = covered || e.overlap(spot, *other.shape)
		}
	})
	return covered
}
