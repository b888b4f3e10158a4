package sim

// A Record is all that enters one tick. A match's seed, its options and its
// records reproduce it exactly.
type Record struct {
	game         *Game
	Seats        []SeatRecord
	inputs, data []byte
}

// SeatRecord is one seat's part of a [Record]. When a seat changes hands
// within a tick, both Leave and Join are set.
type SeatRecord struct {
	Leave   bool
	Join    bool
	Team    uint8 // of the player who joins
	Bot     bool  // The player who joins is a bot.
	Away    bool
	Command Message
}

// NewRecord returns an empty record.
func (g *Game) NewRecord() *Record {
	return &Record{
		game:   g,
		Seats:  make([]SeatRecord, g.Seats),
		inputs: aligned(g.Seats * g.Input.Size()),
		data:   aligned(g.Seats * g.PlayerData.Size()),
	}
}

// Input returns the input applied to a seat, with its presses as counters.
func (r *Record) Input(seat int) []byte { return r.game.Input.nth(r.inputs, seat) }

// PlayerData returns the data of a player who joins.
func (r *Record) PlayerData(seat int) []byte { return r.game.PlayerData.nth(r.data, seat) }

// Repeat makes r the record of a tick after f in which nothing new happens:
// everybody holds their keys.
func (r *Record) Repeat(f Frame) {
	for i, seat := range f.Seats() {
		r.Seats[i] = SeatRecord{Away: seat.Away}
	}
	copy(r.inputs, f.Bytes[r.game.offsets.inputs:])
}
