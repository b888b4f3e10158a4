package physics

import (
	"math/bits"
	"slices"
)

// Other engines start each contact from the impulse that it had in the last tick. A Body has no
// room for those, and a stack that starts from zero needs hundreds of passes. So the solver
// estimates them: from the top of a stack down, it finds the impulses that hold up each body,
// and hands those on as a load to the bodies below.

const (
	// A contact holds a body up if its normal is within about 80° of up.
	supportCosine = ratioOne / 6
	// A body that needs more rows dropped than this gets no estimate.
	maxDrops = 5
)

// A seedState is a body's part in the estimate.
type seedState struct {
	seeded       bool
	grounded     bool  // It rests on something that cannot fall, directly or through others.
	firstSupport int32 // in seeding.supports, counting from 1
	load         motion
}

// A support is a contact that holds one of its bodies up.
type support struct {
	contact *contact
	lower   *collider
	next    int32 // of the same upper body, counting from 1
}

// seeding is the working memory of the estimate.
type seeding struct {
	supports []support
	uppers   []*collider  // the bodies that have supports
	spare    []*collider  // for sorting those
	rows     []supportRow // of one body
}

// seedContacts applies the estimated impulses to the bodies of an island that have had none yet.
// Bodies with joints need no estimate, because their joints remember the load.
func (s *solver) seedContacts(is *island) {
	if len(is.bodies) < 2 || !is.hasPlainContact || !s.findSupports(is) {
		return
	}
	up, uppers := s.engine.up, s.seeding.uppers
	mergeSort(uppers, spareFor(uppers, &s.seeding.spare), func(a, b **collider) bool { return (*a).pos.dot(up) < (*b).pos.dot(up) })
	for _, a := range uppers {
		state := s.state(a)
		state.seeded = true
		for i := state.firstSupport; i != 0; i = s.seeding.supports[i-1].next {
			state.grounded = state.grounded || s.isFirm(s.seeding.supports[i-1].lower)
		}
	}
	for _, a := range slices.Backward(uppers) {
		if s.state(a).grounded {
			s.holdUp(a)
		}
	}
}

// findSupports lists the supports, and reports whether any movable body stands on another.
func (s *solver) findSupports(is *island) (stacked bool) {
	z := &s.seeding
	z.supports, z.uppers = z.supports[:0], z.uppers[:0]
	for _, a := range is.bodies {
		s.state(a).firstSupport = 0
	}
	for _, c := range is.contacts {
		upper, lower, rise := c.a, c.b, c.normal.dot(s.engine.up)
		if rise < 0 {
			upper, lower = lower, upper
		}
		if abs(rise) < supportCosine || !upper.falls || c.points[0].gap > slop || c.impulse() != 0 {
			continue
		}
		state := s.state(upper)
		if state.seeded || state.mechanism != 0 {
			continue
		}
		if state.firstSupport == 0 {
			*extend(&z.uppers) = upper
		}
		*extend(&z.supports) = support{c, lower, state.firstSupport}
		state.firstSupport = int32(len(z.supports))
		stacked = stacked || lower.mass != 0
	}
	return stacked
}

func (s *solver) isFirm(a *collider) bool {
	return a.mass == 0 || s.state(a).grounded || s.state(a).mechanism != 0
}

// A supportRow is one way in which a support can push the body that it holds up.
type supportRow struct {
	support
	row      *row
	dir      vec    // of the row, for its contact
	jacobian motion // the upper body's motion for a unit of impulse
	impulse  int64  // as the speed that it gives the upper body
	dropped  bool
}

// holdUp finds the impulses with which a's supports would bear its weight and its load if they
// could not move. It applies those, and adds them to the loads below.
func (s *solver) holdUp(a *collider) {
	z, state := &s.seeding, s.state(a)
	z.rows = z.rows[:0]
	for i := state.firstSupport; i != 0; i = z.supports[i-1].next {
		if source := z.supports[i-1]; s.isFirm(source.lower) {
			z.addRows(source)
		}
	}
	load := state.load
	load.vel = load.vel.add(vec{s.world.gravity.x << speedShift, s.world.gravity.y << speedShift})
	for tries := 0; ; tries++ {
		shareLoad(z.rows, load)
		if !dropWorst(z.rows) {
			break
		}
		if tries == maxDrops {
			return
		}
	}
	for i := range z.rows {
		r := &z.rows[i]
		c, before := r.contact, r.lower.motion
		share := c.shareA
		if r.lower == c.a {
			share = c.shareB
		}
		if r.impulse == 0 || share == 0 {
			continue
		}
		c.setImpulse(r.row, r.dir, ratio(r.impulse, share))
		if r.lower.mass != 0 {
			below := &s.state(r.lower).load
			below.vel = below.vel.add(r.lower.vel).sub(before.vel)
			below.rimSpeed += r.lower.rimSpeed - before.rimSpeed
		}
	}
}

// addRows adds a support's rows: one for each point that touches, and then one for friction.
func (z *seeding) addRows(source support) {
	c := source.contact
	add := func(r *row, dir vec) {
		push, lever := dir, r.leverA
		if source.lower == c.a {
			push, lever = dir.neg(), -r.leverB
		}
		const toFactor = ratioBits - factorBits
		*extend(&z.rows) = supportRow{support: source, row: r, dir: dir, jacobian: motion{push.shiftRound(toFactor), shiftRound(lever, toFactor)}}
	}
	add(&c.rows[0], c.normal)
	if c.count == 2 && c.points[1].gap <= slop {
		add(&c.rows[1], c.normal)
	}
	if c.friction != 0 {
		add(&c.frictionRow, c.normal.perp())
	}
}

// shareLoad gives the rows the least impulses that cancel as much of a load as they can. With J
// as their jacobians, those are J × (Jᵀ × J)⁻¹ × -load. The matrix is 3 by 3, and is factored as
// L × D × Lᵀ.
func shareLoad(rows []supportRow, load motion) {
	const damping = factorOne << factorBits >> 16 // so that it can be inverted when the body is free to roll
	xx, yy, zz := int64(damping), int64(damping), int64(damping)
	var xy, xz, yz int64
	for i := range rows {
		j := &rows[i].jacobian
		if !rows[i].dropped {
			xx, yy, zz = xx+j.vel.x*j.vel.x, yy+j.vel.y*j.vel.y, zz+j.rimSpeed*j.rimSpeed
			xy, xz, yz = xy+j.vel.x*j.vel.y, xz+j.vel.x*j.rimSpeed, yz+j.vel.y*j.rimSpeed
		}
	}
	divide := func(x, pivot int64) int64 { return x / max(pivot>>factorBits, damping>>factorBits) }
	yFromX, zFromX := divide(xy, xx), divide(xz, xx)
	yy -= yFromX * (xy >> factorBits)
	yz -= zFromX * (xy >> factorBits)
	zFromY := divide(yz, yy)
	zz -= zFromX*(xz>>factorBits) + zFromY*(yz>>factorBits)

	// A small load leaves room for the damping to multiply it.
	spare := 19 - bits.Len64(uint64(abs(load.vel.x)|abs(load.vel.y)|abs(load.rimSpeed)))
	x, y, z := rescale(-load.vel.x, spare), rescale(-load.vel.y, spare), rescale(-load.rimSpeed, spare)
	y -= mulFactor(x, yFromX)
	z -= mulFactor(x, zFromX) + mulFactor(y, zFromY)
	z = divide(z<<factorBits, zz)
	y = divide(y<<factorBits, yy) - mulFactor(z, zFromY)
	x = divide(x<<factorBits, xx) - mulFactor(y, yFromX) - mulFactor(z, zFromX)
	for i := range rows {
		r := &rows[i]
		r.impulse = 0
		if !r.dropped {
			r.impulse = rescale(r.jacobian.product(&motion{vec{x, y}, z}), -spare-factorBits)
		}
	}
}

// rescale multiplies by 2^n, for an n of either sign.
func rescale(x int64, n int) int64 {
	if n >= 0 {
		return x << n
	}
	return shiftRound(x, uint(-n))
}

// dropWorst drops the row that pulls hardest, or whose friction is furthest beyond its grip. It
// reports whether there was one.
func dropWorst(rows []supportRow) bool {
	var worst *supportRow
	var most, pressure int64
	for i := range rows {
		r := &rows[i]
		excess := -r.impulse
		switch r.row {
		case &r.contact.rows[0]:
			pressure = r.impulse
		case &r.contact.rows[1]:
			pressure += r.impulse
		default:
			excess = abs(r.impulse) - max(pressure, 0)*r.contact.friction>>lengthBits
		}
		if excess > most {
			worst, most = r, excess
		}
	}
	if worst != nil {
		worst.dropped = true
	}
	return worst != nil
}
