// Package steptrace lets the debug view watch the physics steps that a game's rules make.
// A game keeps its world and its scene to itself, so the engine has no other way to find them.
package steptrace

import "github.com/tickyard/tickyard/pkg/fixed"

// A Step is one call to World.Step or World.StepScene. Package physics imports this
// package, so its types cannot be named here.
type Step struct {
	World   any // a *physics.World
	Groups  any // a [][]physics.Body, whose elements are the game's own slices
	Joints  any // a []physics.Joint
	Gravity fixed.Vec
}

// Observer is called before each step, unless it is nil. Set it only while no other goroutine
// steps a world. A server never sets it.
var Observer func(Step)
