package race

import (
	"strings"
	"time"

	"github.com/tickyard/tickyard/pkg/game"
)

// Trouble lets a queue make Step misbehave, from its tenth tick.
type Trouble struct{ Hang, Hog, Panic bool }

func misbehave(t *game.Tick[Input]) {
	trouble := game.Options[Trouble](t)
	if trouble.Panic && t.Now() >= 10 {
		panic(strings.Repeat("noise ", 100_000)) // The pod logs all 600 kB.
	}
	for began := time.Now(); t.Now() >= 10 && (trouble.Hang || (trouble.Hog && time.Since(began) < 50*time.Millisecond)); {
		time.Sleep(time.Millisecond)
	}
}
