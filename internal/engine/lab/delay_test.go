package lab

import (
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
)

func TestTheLabMeasuresAGamesInputDelay(t *testing.T) {
	delayed := *testgame.Sim(testgame.Game)
	delayed.InputDelay = 6
	for _, rtt := range []int{10, 110, 250} {
		f := New(&delayed, Settings{Players: 2, RTT: fixed.Int(rtt)}).run(1200)
		expect.AtLeast(t, "the input delay", f.InputDelay, fixed.Ratio(59, 10))
		expect.AtMost(t, "the input delay", f.InputDelay, fixed.Ratio(61, 10))
		expect.AtLeast(t, "acknowledged inputs", f.Acked, 1100)
		expect.Equal(t, "missed inputs", f.Missed, 0)
		expect.Equal(t, "the peak divergence", f.Divergence.Peak, 0)
	}
}

func TestTheRecentInputDelayFollowsAChangeOfMode(t *testing.T) {
	settings := Settings{Players: 2, RTT: fixed.Int(250), Mode: NoPredict}
	l := New(testgame.Sim(testgame.Game), settings)
	var scene Scene
	l.Describe(&scene)
	expect.Equal(t, "the samples before any input", scene.RecentInputDelay.Samples, 0)

	l.run(600)
	l.Describe(&scene)
	expect.Between(t, "the delay without predicting", scene.RecentInputDelay.Mean, fixed.Int(15), fixed.Int(20))

	settings.Mode = Real
	l.Tune(settings)
	for range 60 {
		l.Step()
	}
	l.Describe(&scene)
	expect.Equal(t, "the delay a second after predicting began", scene.RecentInputDelay.Mean, 0)
	expect.AtLeast(t, "the whole run's mean", scene.InputDelay, fixed.Int(10))
}
