package game_test

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

type trailed struct {
	Body  physics.Body
	Trail game.Trail
}

// followTrail moves a body a unit a tick, so that its place tells the time. I must hold
// a lag with a cap.
func followTrail[I any](t *testing.T, limit int) {
	const appears, teleports = 5, 300
	look := func(tick *game.Tick[I], s *trailed, kept int) {
		now := int(tick.Now())
		for lag := 1; lag < 256; lag++ {
			then, seen := now-min(lag, limit), s.Trail.Seen(tick, &s.Body, game.Lag(lag))
			if want := then >= appears && (then >= teleports || kept < teleports); seen.Present() != want {
				t.Fatalf("cap %d, tick %d, lag %d: present is %v", limit, now, lag, !want)
			} else if angle := fixed.Int(then) / 8; want && (seen.Pos.X-fixed.Int(then)).Abs()+(fixed.Sin(seen.Angle)-fixed.Sin(angle)).Abs() > fixed.One/256 {
				t.Fatalf("cap %d, tick %d, lag %d: it is seen at %v, turned by %v", limit, now, lag, seen.Pos, seen.Angle)
			}
		}
	}
	g := define(func(spec *game.Spec[trailed, I]) {
		spec.Step = func(tick *game.Tick[I], s *trailed) {
			now := int(tick.Now())
			look(tick, s, now-1)
			switch now {
			case appears:
				s.Body = physics.Circle(fixed.One)
			case teleports:
				s.Body.Teleport(fixed.Vec{})
			}
			s.Body.Pos.X, s.Body.Angle = fixed.Int(now), (fixed.Int(now)/8+fixed.Pi)%(2*fixed.Pi)-fixed.Pi
			s.Trail.Keep(tick, &s.Body)
			look(tick, s, now)
			if s.Trail.Seen(tick, &s.Body, 0) != s.Body {
				t.Fatal("with no lag, it is not the body itself")
			}
		}
	})
	for runner, frame := g.NewRunner(), g.NewFrame(); frame.Tick() < 700; {
		runner.Step(frame, g.NewRecord())
	}
}

func TestATrailGivesEveryMomentUpToItsCapAndNoneBeyond(t *testing.T) {
	followTrail[struct {
		Lag game.Lag `net:"0..15"`
	}](t, 15)
	followTrail[struct {
		Lag game.Lag `net:"0..31"`
	}](t, 31)
	followTrail[struct {
		Lag game.Lag `net:"0..60"`
	}](t, 60)
}
