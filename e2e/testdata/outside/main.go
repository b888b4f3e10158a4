// A program as an author would write it, in a module of its own.
package main

import (
	"embed"
	"io/fs"

	"github.com/tickyard/tickyard"

	"example.com/outside/race"
	"example.com/outside/tag"
)

//go:embed web
var files embed.FS

func main() {
	web, _ := fs.Sub(files, "web")
	tickyard.Main(tickyard.Options{Games: []tickyard.Game{{Rules: race.Game, Web: web}, {Rules: tag.Game, Web: web}}})
}
