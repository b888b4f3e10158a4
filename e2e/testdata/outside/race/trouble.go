package race

import (
	"time"

	"github.com/tickyard/tickyard/pkg/game"
)

// Trouble lets a queue make Step misbehave, from its tenth tick.
type Trouble struct{ Hang, Hog bool }

func misbehave(t *game.Tick[Input]) {
	trouble := game.Options[Trouble](t)
	for began := time.Now(); t.Now() >= 10 && (trouble.Hang || (trouble.Hog && time.Since(began) < 50*time.Millisecond)); {
		time.Sleep(time.Millisecond)
	}
}
