package sim

// A Bot is the game's bot in one seat of a client.
type Bot struct {
	runner *Runner
	seat   int
	rand   uint64
	frame  Frame // a copy, so that a bot that writes to it does no harm
	input  []byte
}

// NewBot returns a bot with a generator of its own. The game must have one.
func (g *Game) NewBot(seat int, seed uint64) *Bot {
	return &Bot{g.NewRunner(), seat, seed, g.NewFrame(), g.Input.New()}
}

// Think returns what the bot does on seeing f: an input, which is valid until
// the next call, and a command, whose Kind is 0 if there is none.
func (b *Bot) Think(f Frame) (input []byte, command Message) {
	b.frame.Set(f)
	b.runner.Think(b.frame, b.seat, &b.rand, b.input, &command)
	return b.input, command
}
