package sim

// An input has two forms. Players, bots and Step see each press as a bool.
// Packets, records and frames hold it as a counter, so that a press survives
// the loss of the input that carried it and still fires only once.

// CountPresses turns next, as a player gave it, into the counted input that
// follows last, in place.
func (g *Game) CountPresses(next, last []byte) {
	for _, at := range g.presses {
		next[at] = (last[at] + min(next[at], 1)) & pressMask
	}
	g.Input.Clamp(next)
}

// firePresses turns the counted input next into the form that Step sees, in
// place, given the counted input before it.
func (g *Game) firePresses(next, last []byte) {
	for _, at := range g.presses {
		*As[bool](next[at:]) = next[at] != last[at]
	}
}

// Release lets go of every key in a counted input, without firing a press.
func (g *Game) Release(input []byte) {
	for _, l := range g.Input.leaves {
		if l.kind != kindPress {
			l.store(input[l.at:], 0)
		}
	}
}

// Hold replaces held, an input as a player gave it, with next, but keeps the
// presses that no tick has taken yet.
func (g *Game) Hold(held, next []byte) {
	for _, l := range g.Input.leaves {
		if l.kind != kindPress || next[l.at] != 0 {
			l.store(held[l.at:], l.load(next[l.at:]))
		}
	}
}

// ClearPresses removes the presses from an input as a player gave it.
func (g *Game) ClearPresses(held []byte) {
	for _, at := range g.presses {
		held[at] = 0
	}
}

// Pressed reports whether an input as a player gave it has a press.
func (g *Game) Pressed(held []byte) bool {
	for _, at := range g.presses {
		if held[at] != 0 {
			return true
		}
	}
	return false
}
