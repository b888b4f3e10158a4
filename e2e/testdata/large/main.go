// Command large serves the large games that the stock program lacks.
package main

import (
	"embed"
	"io/fs"

	"github.com/tickyard/tickyard"
	"github.com/tickyard/tickyard/e2e/testdata/large/heavy"
	morsel "github.com/tickyard/tickyard/examples/morsel/rules"
)

//go:embed web
var files embed.FS

func main() {
	web, _ := fs.Sub(files, "web")
	tickyard.Main(tickyard.Options{Games: []tickyard.Game{{Rules: morsel.Game, Web: web}, {Rules: heavy.Game, Web: web}}})
}
