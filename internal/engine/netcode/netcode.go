// Package netcode holds what the two ends of a match share: time, links, limits,
// the reasons to drop a packet, and the ring of recent snapshots.
//
// The ends are in other packages. Package authority has the room, package prediction
// runs ahead of the room for one player, and package presentation decides what that
// player sees. This package's tests run the three together over a simulated network.
//
// All of them are plain state machines. Time and packets go in and packets come out,
// so the same code runs in roomd, in browsers, in bots and in tests. They use
// integers only, so that a seeded run is the same on every platform.
package netcode

// Time is microseconds: a length of time, or a reading of any steady clock
// that started within the last year.
type Time int64

// Units of Time.
const (
	Millisecond Time = 1000
	Second           = 1000 * Millisecond
)

// Ticks returns how many whole ticks fit in t, and at least one.
func (t Time) Ticks(rate int) int { return max(1, int(t*Time(rate)/Second)) }

// Links is a set of the connections between a client and its room.
type Links uint8

// The links. Duplicate packets are harmless, so an end that is unsure of the data channel
// sends on both.
const (
	Relay  Links = 1 << iota // the WebSocket, through a gateway
	Direct                   // the WebRTC data channel
)

const (
	// Silence is how long a link can go without a packet before it is no longer trusted.
	Silence = 300 * Millisecond
	// History is how many ticks a client can predict beyond its last snapshot.
	History = 128
	// Baselines is how many snapshots both ends keep, so that a later one can be sent as a
	// delta from any of them.
	Baselines = 64
	// InputWindow is how many ticks ahead of the room an input may be.
	InputWindow = 64
)

// A Drop says why a packet was not used. Its text suits a metric's label.
type Drop string

func (d Drop) Error() string { return string(d) }

// The reasons for a drop.
const (
	ErrMalformed  Drop = "malformed_packet"
	ErrEpoch      Drop = "wrong_epoch"
	ErrTick       Drop = "input_tick_out_of_range"
	ErrFlood      Drop = "too_many_packets"
	ErrNoClient   Drop = "no_client"
	ErrWatching   Drop = "input_from_spectator"
	ErrNoBaseline Drop = "no_baseline"
	ErrDesync     Drop = "desync"
)

// SnapshotRate returns the default number of snapshots a second for a tick rate. That is the
// largest divisor of the tick rate from 10 to 30, or else the tick rate itself.
func SnapshotRate(tickRate int) int {
	for rate := 30; rate >= 10; rate-- {
		if tickRate%rate == 0 {
			return rate
		}
	}
	return tickRate
}
