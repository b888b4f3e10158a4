package physics_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A contest is a scene that both engines can step: circles and boxes, hinges, and a chain.
type contest struct {
	*rig
	ground []fixed.Vec // with the solid below, from left to right
}

// contestTicks is five seconds, in which the ragdolls tumble down the stairs and settle.
const contestTicks = 300

func newContest(r *rig, ground ...fixed.Vec) contest {
	// Box2D 2.4 has no capsules, so both engines get boxes of the same size.
	for i := range r.bodies {
		r.bodies[i].Radius = max(r.bodies[i].Radius, 0)
	}
	r.World = current(gravity, rough.Chain(ground...))
	return contest{r, ground}
}

// describe returns the scene as testdata/box2d.cpp reads it.
func (c contest) describe(maySleep bool) string {
	var text strings.Builder
	flag := map[bool]int{true: 1}
	point := func(v fixed.Vec) string { return fmt.Sprint(v.X.Float(), " ", v.Y.Float()) }
	points := func(list ...fixed.Vec) {
		fmt.Fprintln(&text, len(list))
		for _, p := range list {
			fmt.Fprintln(&text, point(p))
		}
	}
	fmt.Fprintln(&text, contestTicks, flag[maySleep], point(gravity))
	if len(c.ground) > 0 {
		fmt.Fprintln(&text, "chain")
		backward := slices.Clone(c.ground)
		slices.Reverse(backward)
		points(backward...)
	}
	groups := make([]int, len(c.bodies))
	for _, j := range c.joints {
		if j.Grouped {
			if groups[j.A.Index] == 0 {
				groups[j.A.Index] = -1 - int(j.A.Index)
			}
			groups[j.B.Index] = groups[j.A.Index]
		}
	}
	for i, b := range c.bodies {
		fmt.Fprintln(&text, "body", point(b.Pos), point(b.Vel), massOf(&b), b.Friction, groups[i], b.Radius)
		half := b.Size.Scale(fixed.Half)
		if b.Radius == 0 {
			points(half, fixed.V(-half.X, half.Y), half.Neg(), fixed.V(half.X, -half.Y))
		} else {
			points(fixed.Vec{})
		}
	}
	number := func(id physics.BodyID) int { return int(id.Index) + flag[id.Group != physics.Level] }
	for _, j := range c.joints {
		anchor, _ := c.scene().Anchors(&j)
		fmt.Fprintln(&text, "hinge", number(j.A), number(j.B), point(anchor), flag[j.Limit.On], j.Limit.Lower, j.Limit.Upper, j.Motor.MaxForce)
	}
	return text.String()
}

// A result is the time that each step took, and the widest gap that any joint had.
type result struct {
	spent [contestTicks]time.Duration
	gap   float64
}

// keepFastest keeps the lesser time of each step. Every run does the same work, so what is
// dropped is the machine's noise.
func (r *result) keepFastest(other result) {
	for tick, spent := range other.spent {
		r.spent[tick] = min(r.spent[tick], spent)
	}
}

func (c contest) runOurs(maySleep bool) (total result) {
	r := c.clone()
	for tick := range contestTicks {
		if !maySleep {
			r.keepAwake()
		}
		start := time.Now()
		r.step()
		total.spent[tick] = time.Since(start)
		total.gap = max(total.gap, r.gap())
	}
	return total
}

func (c contest) runBox2D(b *testing.B, program string, maySleep bool) (total result) {
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(c.describe(maySleep))
	output, err := cmd.CombinedOutput()
	if err == nil {
		var values []any
		for tick := range total.spent {
			values = append(values, &total.spent[tick])
		}
		_, err = fmt.Sscan(string(output), append(values, &total.gap)...)
	}
	if err != nil {
		b.Fatalf("Box2D failed: %v\n%s", err, output)
	}
	return total
}

// BenchmarkBesideBox2D steps the same scenes with both engines, in turns. It needs
// g++ and Debian's libbox2d-dev.
func BenchmarkBesideBox2D(b *testing.B) {
	program := filepath.Join(b.TempDir(), "box2d")
	compile := exec.Command(testenv.Program(b, "g++"), "-O2", "-o", program, "testdata/box2d.cpp", "-lbox2d")
	if output, err := compile.CombinedOutput(); err != nil {
		b.Fatalf("compiling against libbox2d-dev failed: %v\n%s", err, output)
	}
	// How the ragdolls happen to land changes the work a lot, and differs between the engines.
	var withFriction, withoutFriction []contest
	for seed := range uint64(16) {
		withFriction = append(withFriction, newContest(throwRagdolls(6, seed), stairs()...))
		frictionless := throwRagdolls(6, seed)
		for i := range frictionless.joints {
			frictionless.joints[i].Motor = physics.Motor{}
		}
		withoutFriction = append(withoutFriction, newContest(frictionless, stairs()...))
	}
	for _, scene := range []struct {
		name     string
		contests []contest
	}{
		{"pyramid", []contest{newContest(pyramid(10), at(-50, 0), at(50, 0))}},
		{"ragdolls", withoutFriction},
		{"ragdolls-with-friction", withFriction},
		{"bridge", []contest{newContest(loadedBridge(10))}},
	} {
		b.Run(scene.name+"/awake", func(b *testing.B) { compare(b, scene.contests, program, false) })
		b.Run(scene.name+"/sleeping", func(b *testing.B) { compare(b, scene.contests, program, true) })
	}
}

func compare(b *testing.B, contests []contest, program string, maySleep bool) {
	var ours, theirs []result
	for _, c := range contests {
		ours, theirs = append(ours, c.runOurs(maySleep)), append(theirs, c.runBox2D(b, program, maySleep))
	}
	for b.Loop() {
		for i, c := range contests {
			ours[i].keepFastest(c.runOurs(maySleep))
			theirs[i].keepFastest(c.runBox2D(b, program, maySleep))
		}
	}
	ourTime, ourGap := summarize(ours)
	theirTime, theirGap := summarize(theirs)
	b.ReportMetric(ourTime, "ns/op")
	b.ReportMetric(theirTime, "box2d-ns/op")
	b.ReportMetric(ourTime/theirTime, "times")
	b.ReportMetric(ourGap, "gap")
	b.ReportMetric(theirGap, "box2d-gap")
	if ourGap > theirGap {
		b.Errorf("the widest gap is %.4f, and the target is Box2D's %.4f", ourGap, theirGap)
	}
	// Box2D skips a sleeping body altogether. A World keeps nothing between steps, so it has to
	// find a resting body's contacts again. That is reported, and has no target.
	if !maySleep && ourTime > 1.5*theirTime {
		b.Errorf("a step takes %.1f µs against Box2D's %.1f, and the target is 1.5 times that", ourTime/1000, theirTime/1000)
	}
}

// summarize returns the mean time of a step, and the widest gap.
func summarize(results []result) (nanoseconds, gap float64) {
	for _, r := range results {
		for _, spent := range r.spent {
			nanoseconds += float64(spent) / contestTicks / float64(len(results))
		}
		gap = max(gap, r.gap)
	}
	return nanoseconds, gap
}
