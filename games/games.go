// Package games holds the web files of the reference games. They are embedded
// here, not beside the rules, because a rules package is also compiled for the
// browser and its source decides its build id.
package games

import (
	"embed"
	"io/fs"
)

//go:embed */web
var files embed.FS

// Web returns the web files of the reference game with a name.
func Web(name string) fs.FS {
	web, err := fs.Sub(files, name+"/web")
	if err != nil {
		panic(err)
	}
	return web
}
