// Package compile turns a map into what a game uses: integers for its rules, and a description
// in JSON for its page.
//
// A server and a bundle may be built on different machines, and must compile a map to the same
// bytes. So each of the map's numbers is rounded to an integer before any geometry is done with it.
package compile

import (
	"fmt"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// A Level is a compiled map.
type Level struct {
	Map *tiled.Map
	// Outlines are the map's solids.
	Outlines []Outline
	// Rules is what package level decodes.
	Rules []byte

	scale   scale
	objects [][]object // of each layer
}

// An Outline is a closed ring around a solid area, or an open line.
type Outline struct {
	Points []fixed.Vec
	Closed bool
	Surface
}

// Read reads a map and compiles it. An error starts with the map's name.
func Read(open tiled.Opener, name string) (*Level, error) {
	m, err := tiled.Read(open, name)
	if err != nil {
		return nil, err
	}
	l, err := compile(m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return l, nil
}

func compile(m *tiled.Map) (*Level, error) {
	s, err := newScale(m)
	if err != nil {
		return nil, err
	}
	l := &Level{Map: m, scale: s}
	solids := newSolids(m)
	for i := range m.Layers {
		layer := &m.Layers[i]
		objects, err := placeObjects(m, layer, s)
		if err == nil {
			err = solids.addLayer(layer)
		}
		if err != nil {
			return nil, fmt.Errorf("the layer %.40q: %w", layer.Name, err)
		}
		l.objects = append(l.objects, objects)
	}

	merged, err := solids.merge()
	if err != nil {
		return nil, err
	}
	if l.Outlines, err = s.outlines(merged); err != nil {
		return nil, err
	}
	l.Rules = l.encode(markObstacles(m, merged))
	return l, nil
}
