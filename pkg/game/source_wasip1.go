package game

import "io/fs"

// In a bundle the levels are already compiled. As a type, this makes the call in Define a
// conversion that does nothing, and adds not a byte to any game's download.
type bundledSource = fs.FS
