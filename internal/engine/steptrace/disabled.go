//go:build wasip1 && !tickyard_lab

package steptrace

// Enabled is false in game.wasm, so the compiler leaves the tracing out of what players download.
const Enabled = false
