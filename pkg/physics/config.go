package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const maxVertices = 8

// Config describes a world.
type Config struct {
	Gravity fixed.Vec // the velocity that a body gains each tick
	Level   []Part
}

// New returns a world. It panics on a part that has an error.
func New(c Config) *World {
	for _, part := range c.Level {
		if err := part.Err(); err != nil {
			panic(err)
		}
	}
	return NewWorld(c.Gravity, c.Level...)
}
