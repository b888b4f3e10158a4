// Package shapeview lists the bodies, joints and level of any game, for the debug view.
//
// A game does not declare its world, or which of its arrays make a scene. So a [View] steps a
// copy of a frame, and notes what the rules pass to the physics. Those slices point into the
// copy. When another frame is written over the copy, they hold that frame's bodies and joints.
package shapeview

import (
	"slices"
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/steptrace"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	// lookAhead is how many seconds the first trace waits for a physics step, as a countdown may have none.
	lookAhead = 10
	// maxSteps is how many of one tick's physics steps are noted.
	maxSteps = 256
)

// A step is what the rules passed to the physics in one call.
type step struct {
	world   *physics.World
	gravity fixed.Vec
	groups  [][]physics.Body // A group that is not in the frame is nil.
	joints  []physics.Joint
}

// A View lists the shapes of one match.
type View struct {
	// Frame is where the caller puts the frame for Trace or for Bodies.
	Frame sim.Frame

	runner    *sim.Runner
	record    *sim.Record
	steps     []step // of the last traced tick that had any
	hasTraced bool
}

// New returns a view that knows of no world yet.
func New(g *sim.Game) *View {
	return &View{Frame: g.NewFrame(), runner: g.NewRunner(), record: g.NewRecord()}
}

// Trace steps Frame to learn its worlds and scenes, and reports whether the level has changed.
// Frame must be one that the simulation made: the rules may not expect a smoothed one.
// If the rules make no physics step, the view keeps what it knew.
func (v *View) Trace() (levelChanged bool) {
	ticks := 1
	if !v.hasTraced {
		ticks = lookAhead * v.runner.Game.TickRate
	}
	v.hasTraced = true
	for range ticks {
		if steps := v.traceTick(); len(steps) > 0 {
			levelChanged = !slices.Equal(worldsOf(steps), worldsOf(v.steps))
			v.steps = steps
			break
		}
	}
	return levelChanged
}

func (v *View) traceTick() (steps []step) {
	steptrace.Observer = func(traced steptrace.Step) {
		if len(steps) == maxSteps {
			return
		}
		s := step{traced.World.(*physics.World), traced.Gravity, traced.Groups.([][]physics.Body), traced.Joints.([]physics.Joint)}
		for i, group := range s.groups {
			if !v.holds(unsafe.SliceData(group)) {
				s.groups[i] = nil
			}
		}
		steps = append(steps, s)
	}
	defer func() { steptrace.Observer = nil }()
	v.record.Repeat(v.Frame)
	v.runner.Step(v.Frame, v.record)
	return steps
}

// holds reports whether a body lies in Frame.
func (v *View) holds(b *physics.Body) bool {
	offset := uintptr(unsafe.Pointer(b)) - uintptr(unsafe.Pointer(&v.Frame.Bytes[0]))
	return offset < uintptr(len(v.Frame.Bytes))
}

func worldsOf(steps []step) (worlds []*physics.World) {
	for _, s := range steps {
		if !slices.Contains(worlds, s.world) {
			worlds = append(worlds, s.world)
		}
	}
	return worlds
}

// YIsUp reports whether gravity pulls toward lower Y.
func (v *View) YIsUp() bool { return len(v.steps) > 0 && v.steps[0].gravity.Y < 0 }

// Level returns the pieces of the level of each world that the rules step.
func (v *View) Level() (shapes []Shape) {
	for _, world := range worldsOf(v.steps) {
		world.LevelGeometry(func(g physics.Geometry) { shapes = append(shapes, pieceShape(g, Level)) })
	}
	return shapes
}

// Bodies returns the pieces of each body in Frame, and then its joints.
func (v *View) Bodies() (shapes []Shape) {
	steppedIn := v.worldsByBody()
	for _, offset := range v.runner.Game.Bodies {
		body := sim.As[physics.Body](v.Frame.Bytes[offset:])
		world, kind := steppedIn[body], bodyKind(body)
		if world == nil {
			world, kind = v.firstWorld(), Unstepped
		}
		world.BodyGeometry(func(g physics.Geometry) { shapes = append(shapes, pieceShape(g, kind)) }, physics.One(body))
	}
	return append(shapes, v.joints()...)
}

func (v *View) worldsByBody() map[*physics.Body]*physics.World {
	worlds := map[*physics.Body]*physics.World{}
	for _, s := range v.steps {
		for _, group := range s.groups {
			for i := range group {
				worlds[&group[i]] = s.world
			}
		}
	}
	return worlds
}

// firstWorld returns the world whose list of shapes an unstepped body most likely refers to.
func (v *View) firstWorld() *physics.World {
	if len(v.steps) == 0 {
		return new(physics.World)
	}
	return v.steps[0].world
}

// joints lists each joint once, even if the rules step it several times in a tick.
func (v *View) joints() (shapes []Shape) {
	listed := map[*physics.Joint]bool{}
	for _, s := range v.steps {
		var scene physics.Scene
		copy(scene.Bodies[:], s.groups)
		for i := range s.joints {
			joint := &s.joints[i]
			if joint.Kind == physics.NoJoint || listed[joint] {
				continue
			}
			listed[joint] = true
			if shape := jointShape(scene, joint); len(shape.Points) > 0 {
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}
