// Package netcode holds the two ends of a match: the [Room], which is the
// authority, and the [Predictor], which runs ahead of it for one player.
//
// Both are plain state machines. Time and packets go in and packets come out,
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

// ticks returns how many whole ticks fit in t, and at least one.
func (t Time) ticks(rate int) int { return max(1, int(t*Time(rate)/Second)) }

// Links is a set of the ways between a client and its room.
type Links uint8

// The links. Packets are safe to duplicate, so an end in doubt uses both.
const (
	Relay  Links = 1 << iota // the WebSocket, through a gateway
	Direct                   // the WebRTC data channel
)

const (
	// holdInput is how long a missing input repeats the last one.
	holdInput = 250 * Millisecond
	// silence is how long a link can be quiet before it is in doubt.
	silence = 300 * Millisecond
	// history is how many ticks a client can predict beyond its last snapshot.
	history = 128
	// baselines is how many snapshots both ends keep to code against.
	baselines = 64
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
