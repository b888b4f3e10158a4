package physics

import "slices"

const (
	// maxBandwidth bounds the cost of factoring. A row that shares a body with one further back
	// than this, as in a net or at a hub of many joints, is solved by iteration instead.
	maxBandwidth = 64
	// maxRefactors is how many times one pass lets limits and motors join the matrix.
	maxRefactors = 2
	// After maxBlocked of them in a row have met their bounds, the rest are left out of it too.
	maxBlocked = 4
	// minPivot keeps rounding from dividing by nearly zero.
	minPivot = factorOne >> 18
	// Beyond this ratio of masses in one mechanism, the heavier body counts as lighter than it is.
	maxMassRatio = 1 << 16
)

// A mechanism is a set of movable bodies that joints link together. Its joints are solved all at
// once, by factoring their matrix. Solving them in turn, as contacts are, would stretch a long
// chain or one with a heavy load.
type mechanism struct {
	bodies   []*collider
	links    []*jointLink
	lightest int64 // the least mass, which is the unit of the rows' impulses
	prepared bool
	rows     []jointRow

	// The matrix is of the rows that are free, and is factored as L × D × Lᵀ.
	entries  []matrixRow
	numbers  []int64 // the entries of L, row after row
	factored bool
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
	m.lightest = m.bodies[0].mass
	for _, a := range m.bodies {
		m.lightest = min(m.lightest, a.mass)
	}
	for _, a := range m.bodies {
		s.state(a).inverseMass = max(ratio(m.lightest, a.mass), ratioOne/maxMassRatio)
	}
	s.findConstraints(m, false)
	s.buildRows(m, func(r *jointRow, c *constraint) bool {
		m.setMotion(r, c)
		if c.slot != slotSway {
			r.store = &c.link.joint.impulses[c.slot]
			r.impulse = clamp(m.fromMomentum(r, *r.store), r.maxImpulse)
		}
		if c.isPositional() {
			r.limitStretch()
		}
		return true
	})
	for i := range m.rows {
		r := &m.rows[i]
		r.a.addScaled(&r.pushA, r.impulse)
		r.b.addScaled(&r.pushB, r.impulse)
	}
}

// buildRows gives m a row for each of s.constraints that setTargets wants, and room for its matrix.
func (s *solver) buildRows(m *mechanism, setTargets func(*jointRow, *constraint) bool) {
	rows := take(&s.rows, len(s.constraints))
	count := 0
	for i := range s.constraints {
		if r, c := &rows[count], &s.constraints[i]; s.setGeometry(r, c) && setTargets(r, c) {
			count++
		}
	}
	m.rows = rows[:count]
	m.entries = take(&s.entries, count)
	m.numbers = take(&s.numbers, count*min(count/2+1, maxBandwidth))
	m.factored = false
}

// take returns the next n elements of an arena. Slices that were taken before stay valid.
func take[T any](arena *[]T, n int) []T {
	used := len(*arena)
	*arena = slices.Grow(*arena, n)[:used+n]
	return (*arena)[used : used+n : used+n]
}

// solve satisfies m's rows with all contacts held as they are, and returns how much the
// impulses changed. It is an active-set method: a limit or a motor is in the matrix only while it
// is between its bounds.
func (m *mechanism) solve() (change int64) {
	for range maxRefactors {
		if !m.factored {
			m.factor(true)
		}
		for blocked := 1; ; blocked++ {
			step, complete := m.solveFreeRows()
			change = max(change, step)
			if complete {
				break
			}
			m.factor(blocked < maxBlocked)
		}
		for i := range m.rows {
			if r := &m.rows[i]; !r.inMatrix {
				step := r.solve()
				change = max(change, step)
				m.factored = m.factored && (step == 0 || r.tooWide || !r.isFree())
			}
		}
		if m.factored {
			break
		}
	}
	return change
}

// factor builds the matrix of the rows that are free, and factors it.
func (m *mechanism) factor(withBounded bool) {
	m.factored = true
	m.entries = m.entries[:0]
	for i := range m.rows {
		*m.rows[i].firstA, *m.rows[i].firstB = 0, 0
	}
	numbers := m.numbers
	for i := range m.rows {
		r, n := &m.rows[i], len(m.entries)
		first := r.firstNeighbour(n)
		r.tooWide = n-first > maxBandwidth
		r.inMatrix = r.isFree() && !r.tooWide && (withBounded || !r.isBounded())
		if !r.inMatrix {
			continue
		}
		r.markBodies(n)
		m.entries = append(m.entries, matrixRow{row: r, first: first, lower: numbers[:n-first]})
		numbers = numbers[n-first:]
		m.factorRow(&m.entries[n])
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
	if r.a == q.a {
		sum = r.jacobianA.product(&q.pushA)
	} else if r.a == q.b {
		sum = r.jacobianA.product(&q.pushB)
	}
	if r.b == q.b {
		sum += r.jacobianB.product(&q.pushB)
	} else if r.b == q.a {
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
		e.lower[k] = shiftRound(sum, factorBits)
	}
	pivot := e.row.coupling(e.row)
	for k, x := range e.lower {
		e.lower[k] = mulFactor(x, earlier[k].inverse)
		pivot -= x * e.lower[k]
	}
	e.inverse = factorOne << factorBits / max(pivot>>factorBits+e.row.softness, minPivot)
}

// solveFreeRows satisfies the rows in the matrix, or goes as far toward that as their bounds
// allow. It returns how much the impulses changed, and whether it went all the way.
func (m *mechanism) solveFreeRows() (change int64, complete bool) {
	m.substitute()
	share := int64(factorOne)
	var blocker *jointRow
	for i := range m.entries {
		e := &m.entries[i]
		if !e.row.isBounded() {
			continue
		}
		if room := e.row.room(e.value); room != e.value && room<<factorBits/e.value <= share {
			share, blocker = room<<factorBits/e.value, e.row
		}
	}
	for i := range m.entries {
		e := &m.entries[i]
		step := e.value
		if blocker != nil && e.row != blocker {
			step = mulFactor(step, share)
		}
		step = e.row.room(step)
		e.row.addImpulse(step)
		change = max(change, abs(step))
	}
	return change, blocker == nil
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
		e.value = e.row.lack() - shiftRound(sum, factorBits)
	}
	for i := range entries {
		e := &entries[i]
		e.value = e.value * e.inverse
	}
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		value := clamp(shiftRound(e.value, factorBits), maxJointImpulse)
		e.value = value
		before := entries[e.first:i]
		for k, x := range e.lower[:len(before)] {
			before[k].value -= x * value
		}
	}
}
