package physics

import (
	"errors"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// Config describes a world.
type Config struct {
	// Gravity is the velocity that a body gains each tick. A game seen from above has none.
	Gravity fixed.Vec
	// Level is all that never moves.
	Level []Part
	// Shapes are those that bodies may have, beyond circles and boxes. A body holds its shape's
	// place in this list.
	Shapes []Shape
}

// Check returns an error that names the first part or shape that cannot be used.
func (c Config) Check() error {
	for i, part := range c.Level {
		if err := part.Err(); err != nil {
			return faultAt("Level", i, err)
		}
	}
	for i, s := range c.Shapes {
		if err := s.Err(); err != nil {
			return faultAt("Shapes", i, err)
		}
	}
	return nil
}

// faultAt says which element of a list an error is about.
func faultAt(list string, i int, err error) error {
	return errors.New("physics: " + list + "[" + strconv.Itoa(i) + "]: " + err.Error())
}

// New returns a world. It panics with the error of [Config.Check], if there is one.
func New(c Config) *World {
	if err := c.Check(); err != nil {
		panic(err)
	}
	w := newWorld(c.Gravity, c.Level)
	e := &engine{world: w, shapes: slices.Clone(c.Shapes), pieces: make([]levelPiece, len(w.pieces))}
	if w.gravity != (vec{}) {
		e.up = w.gravity.neg().direction()
	}
	for i := range w.pieces {
		piece := &w.pieces[i]
		piece.source = shapeSource(-1 - i)
		e.pieces[i] = newLevelPiece(piece, c.Level[piece.index])
	}
	w.extension = e
	return w
}

// An engine is the extension of a world from New. Like the world, it never changes.
type engine struct {
	world  *World
	up     vec // against gravity; zero if there is none
	shapes []Shape
	pieces []levelPiece // one for each of the world's pieces
}

// engine returns w's engine, for the named method, which cannot work without one.
func (w *World) engine(method string) *engine {
	e, ok := w.extension.(*engine)
	if !ok {
		panic("physics: " + method + " needs a world from physics.New")
	}
	return e
}

// formOf returns the form whose bounds s is, or nil if s is a plain circle or box.
func (e *engine) formOf(s *shape) *form {
	if s.source <= 0 || int(s.source) > len(e.shapes) {
		return nil
	}
	return e.shapes[s.source-1].form
}

// pieceOf returns the piece of the level that s is, or nil if s is a body.
func (e *engine) pieceOf(s *shape) *levelPiece {
	if s.source >= 0 {
		return nil
	}
	return &e.pieces[-1-s.source]
}
