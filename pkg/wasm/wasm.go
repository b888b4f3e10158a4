// Package wasm makes a game playable in a browser. Built for wasip1 as a
// c-shared library, it exports the game's predictor to the JavaScript SDK.
//
// The dev and bundle commands generate the program that imports it, so a game
// needs this package only to build its WebAssembly in some other way:
//
//	func init() { wasm.Register(rules.Game) }
//
//	func main() {} // a c-shared library never runs it
package wasm

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/game"
)

var registered *sim.Game //nolint:unused // the exports read it, and only wasip1 has them

// Register names the game that this library plays. Call it from init.
func Register(g *game.Game) { registered = (*sim.Handle)(g).Game() }
