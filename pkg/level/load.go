package level

import "embed"

// Load returns the level of a map in Tiled's XML or JSON format. It is meant for a
// package-level variable, and panics with the file and the cause if the map cannot be read.
//
// The source must be the game's Spec.Source, and hold the map's tilesets, templates and images.
// The bundle then gives browsers the compiled level, and gives the page what it needs to draw it.
func Load(source embed.FS, name string) *Level {
	data, err := compiled(source, name)
	if err != nil {
		panic("level: " + err.Error())
	}
	return decode(name, data)
}
