// Command tickyard is the whole cluster, with the reference games.
package main

import (
	"github.com/tickyard/tickyard"
	"github.com/tickyard/tickyard/examples"
	"github.com/tickyard/tickyard/games"
	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
)

func main() {
	tickyard.Main(tickyard.Options{
		Games: []tickyard.Game{
			{Rules: bumper.Game, Web: games.Web("bumper")},
			{Rules: brawl.Game, Web: games.Web("brawl")},
		},
		Config: examples.Config,
	})
}
