package testgame

import "github.com/tickyard/tickyard/pkg/game"

// HugeState is a match of [Huge].
type HugeState struct {
	State
	Noise [32_400]uint32
}

// Huge is [Game] with a frame of almost 128 KiB, the most that the engine allows.
// The extra state is random, so a whole frame cannot be coded in fewer bytes.
var Huge = game.Define(game.Spec[HugeState, Input]{
	Name: "huge", TickRate: 60, Seats: Seats,
	Init: func(m *game.Match, s *HugeState) {
		for i := range s.Noise {
			s.Noise[i] = uint32(m.Rand().Uint64())
		}
	},
	Step: func(t *game.Tick[Input], s *HugeState) {
		step(t, &s.State)
		s.Noise[t.Rand().IntN(len(s.Noise))]++
	},
	Bot: func(b *game.Bot, _ *HugeState) Input {
		return Input{X: int8((int(b.Now())/20+b.Seat())%3 - 1)}
	},
	Options: Options{}, PlayerData: Look{}, Events: []any{Tapped{}}, Commands: []any{Say{}, Shove{}},
})
