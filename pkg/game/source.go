//go:build !wasip1

package game

import (
	"io/fs"

	"github.com/tickyard/tickyard/internal/files/levelsource"
)

// bundledSource returns a game's source as it is in a bundle, where its levels are compiled.
func bundledSource(source fs.FS) fs.FS { return levelsource.Claim(source) }
