//go:build tickyard_bundle

package game

import "io/fs"

// bundledSource has nothing to do in a bundle.
func bundledSource(source fs.FS) fs.FS { return source }
