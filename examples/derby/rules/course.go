package rules

import (
	"cmp"
	"slices"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/level"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	gravity = fixed.One / 200

	// The bridge in the map is a polyline with one segment for each plank.
	planks = 7
	// The see-saw has one hinge, and the bridge has one at each end of each plank.
	courseJoints = 1 + planks + 1
)

// The collision layers.
const (
	groundLayer = 1 << iota
	cartLayer
	seeSawLayer
	bridgeLayer
)

var (
	course = level.Load(source, "maps/course.tmx")

	// The first checkpoint is the start.
	checkpoints = slices.SortedStableFunc(slices.Values(course.Objects("checkpoint")), leftToRight)
	waters      = course.Objects("water")
	finish      = course.Object("finish")
	seeSaw      = course.Object("see-saw")
	bridge      = course.Object("bridge")

	seeSawShape = physics.Rectangle(fixed.Vec{}, seeSaw.Size.X, seeSaw.Size.Y, 0).OneWay(fixed.V(0, -fixed.One))

	world = physics.New(physics.Config{
		Gravity: fixed.V(0, gravity),
		Level:   course.Parts(physics.Surface{Friction: 3 * fixed.Half, Layer: groundLayer}),
		Shapes:  []physics.Shape{chassisShape, torsoShape, armShape, seeSawShape},
	})
)

func leftToRight(a, b *level.Object) int { return cmp.Compare(a.Pos.X, b.Pos.X) }

func buildCourse(s *State) {
	joints := s.Joints[seats*jointsPerCart:]
	joints[0] = buildSeeSaw(s)
	buildBridge(s, joints[1:])
}

// buildSeeSaw returns the see-saw's hinge. The map shows it with its near end down, and a spring brings it back there.
func buildSeeSaw(s *State) physics.Joint {
	s.SeeSaw = world.Body(seeSawShape)
	s.SeeSaw.Pos, s.SeeSaw.Angle = seeSaw.Pos, seeSaw.Angle
	s.SeeSaw.Mass, s.SeeSaw.Friction = 4*fixed.One, 3*fixed.Half
	s.SeeSaw.Layer, s.SeeSaw.Ignore = seeSawLayer, groundLayer

	hinge := s.scene().Revolute(nil, &s.SeeSaw, seeSaw.Pos)
	hinge.Limit = physics.Between(0, 2*seeSaw.Angle.Abs())
	hinge.Spring = physics.Spring{Period: 150 * fixed.One, Damping: fixed.Half}
	return hinge
}

func buildBridge(s *State, hinges []physics.Joint) {
	if len(bridge.Points) != planks+1 {
		panic("the map's bridge must have one segment for each plank; change the constant planks to match it")
	}
	var previous *physics.Body // The first plank hangs from the level, which is nil.
	for i := range s.Planks {
		from, to := bridge.Points[i], bridge.Points[i+1]
		plank := &s.Planks[i]
		*plank = physics.Box(from.Dist(to), fixed.One/4)
		plank.Pos, plank.Angle = from.Lerp(to, fixed.Half), to.Sub(from).Angle()
		plank.Mass, plank.Friction, plank.Drag = 5*fixed.One, 3*fixed.Half, fixed.One/30
		plank.Layer, plank.Ignore = bridgeLayer, bridgeLayer|groundLayer
		hinges[i] = s.scene().Revolute(previous, plank, from)
		previous = plank
	}
	hinges[planks] = s.scene().Revolute(previous, nil, bridge.Points[planks])
}

func inWater(point fixed.Vec) bool {
	for _, water := range waters {
		if water.Contains(point) {
			return true
		}
	}
	return false
}
