// Derby is a race of carts with ragdoll drivers. Play it with: go run ./examples/derby dev
package main

import (
	"embed"
	"io/fs"

	"github.com/tickyard/tickyard"
	"github.com/tickyard/tickyard/examples/derby/rules"
)

//go:embed web
var files embed.FS

//go:embed tickyard.yaml
var config string

func main() {
	web, _ := fs.Sub(files, "web")
	tickyard.Main(tickyard.Options{Games: []tickyard.Game{{Rules: rules.Game, Web: web}}, Config: config})
}
