package physics

import "slices"

// A solver steps a world from New. It follows the released solver's plan, and shares its broad
// phase, contact rows, islands and resting. It adds fixtures, joints and characters, and differs
// in how it starts contacts (seedContacts, recall), bounces (setBounce), and undoes overlaps
// (measureTouch, finishIsland).
//
// Like its stepper, it is only working memory.
type solver struct {
	*stepper
	engine *engine

	bodies   []bodyState // by the order of their colliders
	fixtures []fixture
	hulls    []hull

	fixturePairs []fixturePair
	expanded     int // how many of the stepper's pairs have their fixturePairs

	jointSolver
	island  island
	seeding seeding
}

// A bodyState is what the solver knows of a body beyond its collider.
type bodyState struct {
	form     *form // nil for a plain circle or box
	fixtures []fixture
	visit    int32 // the last island.number that listed it
	traction traction
	seedState
	jointState
}

func (s *stepper) solverFor(e *engine) *solver {
	if s.solver == nil {
		s.solver = &solver{stepper: s}
	}
	v := s.solver.(*solver)
	v.engine = e
	return v
}

func (e *engine) advance(s *stepper, wantReports bool) {
	v := s.solverFor(e)
	v.loadFixtures()
	v.advance(wantReports)
}

func (s *solver) state(a *collider) *bodyState { return &s.bodies[a.order] }

// loadFixtures gives each loaded collider its true shape.
func (s *solver) loadFixtures() {
	count := len(s.solids) + len(s.sensors)
	s.bodies = slices.Grow(s.bodies[:0], count)[:count]
	clear(s.bodies)
	s.fixtures, s.hulls = s.fixtures[:0], s.hulls[:0]
	for _, list := range [...][]collider{s.solids, s.sensors} {
		for i := range list {
			s.loadFixturesOf(&list[i])
		}
	}
	for i := range s.solids {
		s.solids[i].slot = int32(i)
	}
	s.island.number = 0
	s.resetJoints()
}

func (s *solver) loadFixturesOf(a *collider) {
	state, first := s.state(a), len(s.fixtures)
	state.form = s.engine.formOf(&a.shape)
	if f := state.form; f != nil {
		a.reshape(f)
		for i := range f.hulls {
			h := extend(&s.hulls)
			h.setTurned(&f.hulls[i], a.axis)
			*extend(&s.fixtures) = fixture{&a.shape, h, f.oneWay.outOf(a.axis)}
		}
	} else {
		*extend(&s.fixtures) = fixture{shape: &a.shape}
	}
	state.fixtures = s.fixtures[first:]
}

// advance runs the tick, once the fixtures and any joints are loaded.
func (s *solver) advance(wantReports bool) {
	s.fixturePairs, s.expanded = s.fixturePairs[:0], 0
	s.findPairs()
	s.linkIslands()
	s.findTouches()
	s.wake()
	s.solveMoves(0)
	for round := int8(1); round <= maxRounds && s.findImpacts(round); round++ {
		s.solveMoves(round)
	}
	s.projectJoints()
	s.updateResting()
	s.eachIsland(func(root *collider) bool { return root.notResting }, s.finishIsland)
	s.storeJoints()
	s.keepContacts()
	s.preventTunnelling()
	for tries := 0; tries < maxRejoins && s.rejoin(); tries++ {
		s.preventTunnelling()
	}
	s.storeStrains()
	s.store()
	if wantReports {
		s.queueReports()
		s.findSensorOverlaps()
	}
}

// store writes the outcome to the bodies. A collider's position is its centre of mass.
func (s *solver) store() {
	s.stepper.store()
	for _, list := range [...][]collider{s.solids, s.sensors} {
		for i := range list {
			a := &list[i]
			if f := s.state(a).form; f != nil && f.centre != (vec{}) {
				origin := a.pos.add(a.move).sub(f.centre.outOf(heading(a.body.Angle)))
				a.body.Pos = origin.clamp(int64(MaxCoord)).narrow()
			}
		}
	}
}
