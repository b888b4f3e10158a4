package reference

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
)

// A writer is the opposite of a reader.
type writer struct {
	data []byte
	at   int // in bits
}

func (w *writer) bits(value uint64, n int) {
	for i := range n {
		if w.at%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.at/8] |= byte(value>>i&1) << (w.at % 8)
		w.at++
	}
}

// flag writes a flag, and returns it.
func (w *writer) flag(set bool) bool {
	if set {
		w.bits(1, 1)
	} else {
		w.bits(0, 1)
	}
	return set
}

func (w *writer) count(n int) {
	k := bits.Len(uint(n+1)) - 1
	w.bits(0, k)
	w.bits(1, 1)
	w.bits(uint64(n+1), k)
}

func (w *writer) packed(scalars []value, values []uint64) {
	for i, scalar := range scalars {
		w.bits(scalar.wrap(values[i]-uint64(scalar.low)), scalar.packedBits())
	}
}

// A client writes its packets as the page says, with no help from the engine. So a room that
// understands them confirms that half of the page.
type client struct {
	*Decoder
	seat       int // or noSeat, for a spectator
	readsShort bool
	desynced   bool // It claims a desync, so that it is sent no records.

	random  *rand.Rand
	decoded int                 // how many snapshots, in this epoch
	inputs  map[uint32][]uint64 // those that it has issued, by tick
	input   []uint64            // the last of them
}

// inputsPerPacket is small, so that some inputs are lost for good.
const inputsPerPacket = 2

// packet returns the client's next packet, whose newest input is for a tick.
func (c *client) packet(tick uint32) []byte {
	c.LastSeq++
	w := &writer{}
	w.bits(1, 8)
	w.bits(uint64(c.newest.Epoch), 8)
	w.bits(uint64(c.LastSeq), 16)
	w.bits(uint64(c.decoded), 8)
	if w.flag(len(c.frames) > 0) {
		w.bits(uint64(c.frames[len(c.frames)-1].Tick), 32)
		w.count(0)
	}
	if w.flag(c.desynced && len(c.frames) > 0) {
		w.bits(uint64(c.frames[0].Tick), 32)
		w.count(0)
	}
	w.count(len(c.pieces))
	if len(c.pieces) > 0 {
		w.bits(uint64(c.piecesTick), 32)
		for _, piece := range c.pieces {
			w.flag(piece != nil)
		}
	}
	if c.seat == noSeat || len(c.frames) == 0 {
		w.count(0)
		w.count(0)
	} else {
		c.writeInputs(w, tick)
		c.writeCommand(w, tick)
	}
	if w.at%8 != 0 {
		w.flag(c.readsShort)
	}
	return w.data
}

func (c *client) writeInputs(w *writer, newest uint32) {
	scalars := describe(c.game.Input, "", true).scalars()
	first := newest - inputsPerPacket + 1
	w.count(inputsPerPacket)
	w.bits(uint64(first), 32)
	for tick := first; tick != newest+1; tick++ {
		if c.inputs[tick] == nil {
			if c.input == nil || c.random.IntN(8) == 0 {
				c.input = c.randomValues(scalars)
			}
			c.inputs[tick] = c.input
		}
		if tick == first || w.flag(!reflect.DeepEqual(c.inputs[tick], c.inputs[tick-1])) {
			w.packed(scalars, c.inputs[tick])
		}
	}
}

// writeCommand writes the seat's next command, until a few have run.
func (c *client) writeCommand(w *writer, tick uint32) {
	const enough = 3
	types := c.game.Commands
	ran := c.frames[len(c.frames)-1].Scalars[firstSeatScalar+(c.seat+1)*scalarsPerSeat-1]
	if len(types) == 0 || ran >= enough {
		w.count(0)
		return
	}
	w.count(1)
	w.bits(ran, 8)
	w.bits(uint64(tick), 32)
	i := int(ran) % len(types)
	w.bits(uint64(i+1), bits.Len(uint(len(types))))
	scalars := describe(types[i], "", false).scalars()
	w.packed(scalars, c.randomValues(scalars))
}

func (c *client) randomValues(scalars []value) []uint64 {
	values := make([]uint64, len(scalars))
	for i, scalar := range scalars {
		distance := c.random.Uint64()
		if distance > scalar.span {
			distance %= scalar.span + 1
		}
		values[i] = scalar.wrap(uint64(scalar.low) + distance)
	}
	return values
}
