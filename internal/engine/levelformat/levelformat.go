// Package levelformat has the constants of a compiled level, which package tiled/compile
// writes and package level reads. Both are in the same program, so the format is never stored.
//
// Every number is a signed varint, and a list is its length followed by its items.
//
//	level       Magic, left, top, width, height, cell size, properties, tiles, layers, outlines, obstacles
//	tile        tileset, id, class, properties
//	layer       name, class, properties, offset, cells, objects
//	object      id, name, class, properties, shape, position, size, angle, points, cell, text
//	outline     points, closed, one-way, friction, restitution, tag
//	property    name, kind, value; a list of them is sorted by name
//	points      each as its difference from the one before
//	cells and   their count, and then runs of a length and a value. A cell is a tiled.Cell,
//	obstacles   and an obstacle is a set of the flags below.
package levelformat

// Magic starts a compiled level.
const Magic = "tickyard level 1\n"

// The kinds of property. A Number has the 16 fraction bits of a fixed.Num.
const (
	Bool = iota
	Number
	Text
)

// The obstacles to a path that a cell can have.
const (
	// Blocked is a cell with any part of a solid in it.
	Blocked = 1 << iota
	// WallRight and WallBelow are solids along the border with the next cell.
	WallRight
	WallBelow
)
