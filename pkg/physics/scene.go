package physics

import (
	"errors"
	"strconv"
	"unsafe"
)

// Groups holds up to 8 slices of a game's arrays of bodies. It is an array so that making a
// [Scene] in every tick allocates nothing.
type Groups [8][]Body

// Scene points to all that moves in a game's state. It holds nothing itself, so make it afresh
// wherever it is needed:
//
//	func (s *State) scene() physics.Scene {
//		return physics.Scene{Bodies: physics.Groups{s.Carts[:], s.Wheels[:]}, Joints: s.Joints[:]}
//	}
//
// Joints and characters find their bodies by place, so the groups must keep their order.
type Scene struct {
	Bodies     Groups
	Joints     []Joint
	Characters []Character
}

// BodyID is a body's place in a [Scene]. Unlike a pointer, it can be kept in a game's state.
type BodyID struct {
	Group int16 // which of the scene's groups holds the body, or Level, or NoGroup
	Index uint16
}

// NoGroup is the Group of a [BodyID] that names nothing, such as the Ground of a character in the air.
const NoGroup = -2

// ID returns the place of a body, or that of the level for nil. It panics if the body is not
// in the scene.
func (s Scene) ID(b *Body) BodyID {
	if b == nil {
		return BodyID{Group: Level}
	}
	for g, group := range s.Bodies {
		i := (uintptr(unsafe.Pointer(b)) - uintptr(unsafe.Pointer(unsafe.SliceData(group)))) / unsafe.Sizeof(*b)
		if i < uintptr(min(len(group), 1<<16)) {
			return BodyID{int16(g), uint16(i)}
		}
	}
	panic("physics: the body is not among the first 65,536 of any of the scene's groups; pass a pointer into the state, not to a copy")
}

// Body returns the body at a place. It returns nil for the level, and for a place that the
// scene does not have.
func (s Scene) Body(id BodyID) *Body { return s.Bodies.at(id) }

func (g *Groups) at(id BodyID) *Body {
	if id.Group < 0 || int(id.Group) >= len(g) || int(id.Index) >= len(g[id.Group]) {
		return nil
	}
	return &g[id.Group][id.Index]
}

// isMovable reports whether a place holds a body that a push would move.
func (g *Groups) isMovable(id BodyID) bool {
	b := g.at(id)
	return b != nil && b.Present() && !b.Immovable && !b.Sensor
}

func (id BodyID) missing(field string) error {
	return errors.New(field + " is body " + strconv.Itoa(int(id.Index)) + " of group " + strconv.Itoa(int(id.Group)) + ", which the scene does not have")
}

// Check returns an error that names the first joint or character that cannot be used.
func (s Scene) Check() error {
	for i := range s.Joints {
		if err := s.Joints[i].check(&s.Bodies); err != nil {
			return faultAt("Joints", i, err)
		}
	}
	for i := range s.Characters {
		if err := s.Characters[i].check(&s.Bodies); err != nil {
			return faultAt("Characters", i, err)
		}
	}
	return nil
}

// StepScene is [World.Step] for bodies with joints and characters. It panics with the error of
// [Scene.Check], if there is one, before it has changed anything.
func (w *World) StepScene(report func(Contact), scene Scene) {
	e := w.engine("StepScene")
	if err := scene.Check(); err != nil {
		panic(err)
	}
	w.trace(scene.Bodies[:], scene.Joints)
	for i := range scene.Characters {
		if m, ok := e.mover(&scene.Characters[i], &scene.Bodies); ok {
			m.beforeStep()
		}
	}
	base := borrowStepper()
	base.world = w
	base.load(scene.Bodies[:])
	s := base.solverFor(e)
	s.loadFixtures()
	s.loadCharacters(scene.Characters, &scene.Bodies)
	s.loadJoints(scene.Joints)
	s.advance(report != nil)
	clear(s.links) // This lets go of the game's state.
	for i := range scene.Characters {
		if m, ok := e.mover(&scene.Characters[i], &scene.Bodies); ok {
			m.afterStep()
		}
	}
	base.deliver(report)
	base.release()
}

// find returns the collider of a body, or nil if the body is absent or a sensor.
func (s *solver) find(id BodyID) *collider {
	group, index := int(id.Group), int(id.Index)
	// The first guess is right for the first group, unless it has gaps.
	for lo, middle, hi := 0, min(index, len(s.solids)-1), len(s.solids); lo < hi; middle = (lo + hi) / 2 {
		switch a := &s.solids[middle]; {
		case a.group == group && a.index == index:
			return a
		case a.group < group || a.group == group && a.index < index:
			lo = middle + 1
		default:
			hi = middle
		}
	}
	return nil
}
