package physics

import "slices"

const (
	// maxBandwidth bounds the cost of factoring. A row that shares a body with one further back
	// than this, as in a net or at a hub of many joints, is solved by iteration instead.
	maxBandwidth = 64
	// A mechanism with more weak motors than this leaves them out of its matrix, and lets other rows
	// back in only once in admissionPasses.
	fewWeakMotors   = 6
	admissionPasses = 8
	// minPivot keeps rounding from dividing by nearly zero.
	minPivot = factorOne >> 18
	// Beyond this ratio of masses in one mechanism, the heavier body counts as lighter than it is.
	maxMassRatio = 1 << 16
)

// A mechanism is a set of movable bodies that joints link together. Its joints are solved all at
// once, by factoring their matrix. Solving them in turn, as contacts are, would stretch a long
// chain or one with a heavy load.
type mechanism struct {
	bodies      []*collider
	links       []*jointLink
	lightest    int64 // the least mass, which is the unit of the rows' impulses
	prepared    bool
	startsApart bool  // A joint is apart as the tick begins, as when the game has shortened a rope.
	disturbance int64 // the impulses that its bodies have had since its joints were last satisfied
	rows        []jointRow
	weakMotors  int

	// The matrix is of the rows that are free, and is factored as L × D × Lᵀ.
	entries  []matrixRow
	numbers  []int64 // the entries of L, row after row
	factored bool
	others   []*jointRow // the rows that are not in it
	waiting  bool        // One of those has become free.
}

// A matrixRow is one free row in the matrix. Its part of L runs from the first column that is
// not zero up to the diagonal.
type matrixRow struct {
	row     *jointRow
	first   int     // that column
	lower   []int64 // its part of L
	inverse int64   // 1 / its entry of D
	value   int64   // what the row lacks, and then the change of impulse that makes it up
}

// prepareMechanism builds m's rows for this tick, and applies the last tick's impulses.
func (s *solver) prepareMechanism(m *mechanism) {
	m.prepared = true
	m.disturbance = unbounded
	m.lightest = m.bodies[0].mass
	for _, a := range m.bodies {
		m.lightest = min(m.lightest, a.mass)
	}
	for _, a := range m.bodies {
		s.state(a).inverseMass = max(ratio(m.lightest, a.mass), ratioOne/maxMassRatio)
		if a.gyration != 0 {
			s.state(a).inverseGyration = factorOne << lengthBits / a.gyration
		}
	}
	touching := slices.ContainsFunc(m.links, func(l *jointLink) bool { return l.joint.contacts[0].key != 0 })
	s.findConstraints(m, false)
	s.buildRows(m, func(r *jointRow, c *constraint) {
		m.setMotion(r, c)
		if c.slot != slotSway {
			r.store = &c.link.joint.impulses[c.slot]
			r.impulse = clamp(m.fromMomentum(r, *r.store), r.maxImpulse)
		}
		gap := abs(c.gap())
		m.startsApart = m.startsApart || gap > jointSlop
		if gap > minStrainGap {
			r.impulse = 0 // What was kept may include a strain, which was never applied.
		}
		if c.isPositional() {
			r.limitStretch()
		}
		if touching && c.slot == slotLimit && c.link.isLooseLimb() {
			r.damp()
		}
	})
	for i := range m.rows {
		r := &m.rows[i]
		r.a.addScaled(&r.pushA, r.impulse)
		r.b.addScaled(&r.pushB, r.impulse)
	}
}

// buildRows gives m a row for each of s.constraints that a body can obey, and room for its matrix.
func (s *solver) buildRows(m *mechanism, setTargets func(*jointRow, *constraint)) {
	rows := take(&s.rows, len(s.constraints))
	count := 0
	for i := range s.constraints {
		if r, c := &rows[count], &s.constraints[i]; s.setGeometry(r, c) {
			setTargets(r, c)
			count++
			if r.isWeakMotor() {
				m.weakMotors++
			}
		}
	}
	m.rows = rows[:count]
	m.entries = take(&s.entries, count)
	m.others = take(&s.others, count)
	m.numbers = take(&s.numbers, count*min(count/2+1, maxBandwidth))
	m.factored = false
}

// solve satisfies m's rows with all contacts held as they are. The rows outside the matrix are
// solved last and one by one, and it returns the most that one of their impulses changed.
//
// This is an active-set method: a limit or a motor is in the matrix only while it is between its
// bounds, and each change means factoring again. Friction in all of a ragdoll's joints would change
// it all the time, and is weak enough for iteration.
func (m *mechanism) solve(pass int) (change int64) {
	hasFew := m.weakMotors <= fewWeakMotors
	if !m.factored || m.waiting && (hasFew || (pass+1)%admissionPasses == 0) {
		for i := range m.rows {
			r := &m.rows[i]
			r.excluded = r.isBounded() && (!r.isFree() || !hasFew && r.isWeakMotor())
		}
		m.factor()
	}
	for !m.solveFreeRows() {
		m.factor()
	}
	for _, r := range m.others {
		step := r.solve()
		change = max(change, step)
		m.waiting = m.waiting || step != 0 && !r.tooWide && r.isFree() && (hasFew || !r.isWeakMotor())
	}
	return change
}

// factor builds the matrix of the rows that are free, and factors it.
func (m *mechanism) factor() {
	// Rows keep their factors up to the first that joins or leaves.
	var unchanged []matrixRow
	if m.factored {
		unchanged = m.entries
	}
	m.factored = true
	m.waiting = false
	m.entries, m.others = m.entries[:0], m.others[:0]
	for i := range m.rows {
		*m.rows[i].firstA, *m.rows[i].firstB = 0, 0
	}
	numbers := m.numbers
	for i := range m.rows {
		r, n := &m.rows[i], len(m.entries)
		first := r.firstNeighbour(n)
		r.tooWide = n-first > maxBandwidth
		if r.tooWide || r.excluded {
			m.others = append(m.others, r)
			continue
		}
		r.markBodies(n)
		m.entries = m.entries[:n+1]
		if n >= len(unchanged) || unchanged[n].row != r {
			unchanged = nil
			e := &m.entries[n]
			e.row, e.first, e.lower = r, first, numbers[:n-first]
			m.factorRow(e)
		}
		numbers = numbers[n-first:]
	}
}

// firstNeighbour returns the first row of the matrix that shares a body with r, or else n.
func (r *jointRow) firstNeighbour(n int) int {
	if *r.firstA != 0 {
		n = min(n, *r.firstA-1)
	}
	if *r.firstB != 0 {
		n = min(n, *r.firstB-1)
	}
	return n
}

// markBodies notes that r is row n of the matrix, for the movable bodies that had none.
func (r *jointRow) markBodies(n int) {
	if *r.firstA == 0 && r.colliderA.mass != 0 {
		*r.firstA = n + 1
	}
	if *r.firstB == 0 && r.colliderB.mass != 0 {
		*r.firstB = n + 1
	}
}

// coupling returns the speed that a unit of impulse along q adds along r, unscaled.
func (r *jointRow) coupling(q *jointRow) (sum int64) {
	switch r.a {
	case q.a:
		sum = r.jacobianA.product(&q.pushA)
	case q.b:
		sum = r.jacobianA.product(&q.pushB)
	}
	switch r.b {
	case q.b:
		sum += r.jacobianB.product(&q.pushB)
	case q.a:
		sum += r.jacobianB.product(&q.pushA)
	}
	return sum
}

// factorRow finds the last row of L and D from those before it.
func (m *mechanism) factorRow(e *matrixRow) {
	earlier := m.entries[e.first:][:len(e.lower)]
	// At first, e.lower holds the entries of L × D.
	for k := range earlier {
		other := &earlier[k]
		sum := e.row.coupling(other.row)
		shared := min(k, len(other.lower))
		mine := e.lower[k-shared : k]
		for i, x := range other.lower[len(other.lower)-shared:] {
			sum -= mine[i] * x
		}
		e.lower[k] = unscale(sum)
	}
	pivot := e.row.response << factorBits
	for k, x := range e.lower {
		e.lower[k] = mulFactor(x, earlier[k].inverse)
		pivot -= x * e.lower[k]
	}
	e.inverse = factorOne << factorBits / max(pivot>>factorBits+e.row.softness, minPivot)
}

// solveFreeRows satisfies the rows in the matrix. If that would take any past their bounds, it
// only puts those at their bounds, excludes them, and reports false.
func (m *mechanism) solveFreeRows() bool {
	m.substitute()
	feasible := true
	for i := range m.entries {
		if e := &m.entries[i]; e.row.isBounded() && e.row.room(e.value) != e.value {
			e.row.excluded = true
			e.row.addImpulse(e.row.room(e.value))
			feasible = false
		}
	}
	if feasible {
		for i := range m.entries {
			e := &m.entries[i]
			e.row.addImpulse(e.value)
		}
	}
	return feasible
}

// substitute sets each entry's value to the change of impulse that solves the matrix.
func (m *mechanism) substitute() {
	entries := m.entries
	for i := range entries {
		e := &entries[i]
		var sum int64
		before := entries[e.first:i]
		for k, x := range e.lower[:len(before)] {
			sum += x * before[k].value
		}
		e.value = e.row.lack() - unscale(sum)
	}
	for i := range entries {
		e := &entries[i]
		e.value *= e.inverse
	}
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		value := clamp(unscale(e.value), maxJointImpulse)
		e.value = value
		before := entries[e.first:i]
		for k, x := range e.lower[:len(before)] {
			before[k].value -= x * value
		}
	}
}
