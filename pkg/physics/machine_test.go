package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

func TestRagdollThrownDownStairsStaysWholeAndRests(t *testing.T) {
	var worst, worstLimit float64
	for seed := range uint64(50) {
		r := throwRagdolls(1, seed)
		for range 300 {
			worst = max(worst, r.run(1))
			for i := range r.joints {
				j := &r.joints[i]
				angle := r.scene().Coordinate(j)
				worstLimit = max(worstLimit, (angle - j.Limit.Upper).Float(), (j.Limit.Lower - angle).Float())
			}
		}
		worst = max(worst, r.settle(t, 900))
	}
	t.Logf("the worst gap is %.4f, and the worst angle past a limit is %.4f", worst, worstLimit)
	atMost(t, "the worst gap", worst, 0.02)
	atMost(t, "the worst angle past a limit", worstLimit, 0.05)
}

func TestRagdollHurledAtTheStairsStaysWhole(t *testing.T) {
	for seed := range uint64(10) {
		for speed, allowed := range map[float64]float64{4: 0.02, 16: 2} {
			r := throwRagdolls(1, seed)
			for i := range r.bodies {
				r.bodies[i].Vel = r.bodies[i].Vel.Add(vec(0.6*speed, -0.8*speed))
			}
			what := fmt.Sprintf("seed %d at %g units a tick: ", seed, speed)
			atMost(t, what+"the worst gap", r.run(30), allowed)
			atMost(t, what+"the worst gap half a second later", r.run(30), 0.02)
		}
	}
}

func TestRagdollWithNoFrictionInItsJointsRests(t *testing.T) {
	for seed := range uint64(20) {
		r := throwRagdolls(1, seed)
		for i := range r.joints {
			r.joints[i].Motor = physics.Motor{}
		}
		atMost(t, fmt.Sprint("seed ", seed, ": the worst gap"), r.settle(t, 3600), 0.02)
	}
}

func TestParkedCartRestsOnItsAxles(t *testing.T) {
	for name, suspension := range map[string]physics.Spring{"rigid": {}, "sprung": {Period: num(10), Damping: num(0.7)}} {
		for _, slope := range []float64{0, 0.3} {
			t.Run(fmt.Sprint(name, " on ", slope), func(t *testing.T) {
				r := newRig(gravity, rough.Chain(vec(-50, -50*slope), vec(50, 50*slope)))
				body := r.addCart(0, 1.5, suspension)
				for i := range r.joints {
					r.joints[i].Motor.MaxForce = fixed.One
				}
				atMost(t, "the worst gap as it lands", r.settle(t, 600), 0.01)
				t.Logf("the axles are within %.5f", r.gap())
				near(t, "X", body.Pos.X, 0, 1)
			})
		}
	}
}

func hills() physics.Part {
	var points []fixed.Vec
	for x := -5; x < 150; x++ {
		points = append(points, fixed.V(fixed.Int(x), fixed.Sin(fixed.Int(x)/5)))
	}
	return rough.Chain(points...)
}

func TestCartDrivesOverHills(t *testing.T) {
	r := newRig(gravity, hills())
	body := r.addCart(0, 1, physics.Spring{Period: num(10), Damping: num(0.7)})
	for i := range r.joints {
		r.joints[i].Motor = physics.Motor{Speed: num(-0.4), MaxForce: num(0.02)}
		r.joints[i].Limit = physics.Between(num(-0.1), num(0.2))
	}
	atMost(t, "the worst gap", r.run(600), 0.01)
	near(t, "the distance", body.Pos.X, 600*0.4*0.4, 10)
}

func TestBridgeHoldsAHeavyBody(t *testing.T) {
	for _, mass := range []float64{10, 100} {
		r := loadedBridge(mass)
		worst := r.settle(t, 1200)
		load := r.bodies[20].Pos
		t.Logf("under %g links' mass the worst gap is %.4f, and the load rests at %v", mass, worst, load)
		atMost(t, "the worst gap", worst, 0.01)
		near(t, "the load's height", load.Y, 0, 0.875)
	}
}

// period returns the mean ticks between the times that a value rises through zero.
func period(r *rig, ticks int, value func() fixed.Num) float64 {
	var crossings []float64
	for tick := range ticks {
		before := value().Float()
		r.step()
		if after := value().Float(); before < 0 && after >= 0 {
			crossings = append(crossings, float64(tick)+before/(before-after))
		}
	}
	if len(crossings) < 2 {
		return math.Inf(1)
	}
	return (crossings[len(crossings)-1] - crossings[0]) / float64(len(crossings)-1)
}

func TestPendulumFollowsTheory(t *testing.T) {
	const radius = 0.1
	for _, length := range []float64{1, 5, 20} {
		for _, amplitude := range []float64{0.1, 1} {
			for _, kind := range []string{"hinge", "rod", "rope"} {
				r := newRig(gravity)
				bob := r.add(ball(length*math.Sin(amplitude), -length*math.Cos(amplitude), radius))
				effective := length
				switch kind {
				case "hinge":
					r.join(r.scene().Revolute(nil, bob, at(0, 0)))
					effective += radius * radius / 2 / length
				case "rod":
					r.join(r.scene().Distance(nil, bob, at(0, 0), bob.Pos))
				case "rope":
					r.join(r.scene().Rope(nil, bob, at(0, 0), bob.Pos, num(length)))
				}
				want := 2 * math.Pi * math.Sqrt(effective/-gravity.Y.Float()) * (1 + amplitude*amplitude/16 + 11*math.Pow(amplitude, 4)/3072)
				got := period(r, int(5*want), func() fixed.Num { return bob.Pos.X })
				what := fmt.Sprintf("the period's error on a %s of %g from %g", kind, length, amplitude)
				t.Logf("%s is %.4f", what, got/want-1)
				atMost(t, what, math.Abs(got/want-1), 0.02)
			}
		}
	}
}

// hangingChain returns links that start level with their hinge, with a weight at the end.
func hangingChain(links int, weight float64) *rig {
	r := newRig(gravity)
	var previous *physics.Body
	for i := range links {
		link := r.add(crate(0.5*float64(i)+0.25, 0, 0.5, 0.125))
		r.join(r.scene().Revolute(previous, link, vec(0.5*float64(i), 0))).Grouped = true
		previous = link
	}
	previous.Mass = num(weight)
	return r
}

func hangingBeads(beads int, weight float64) *rig {
	r := newRig(gravity)
	var previous *physics.Body
	for i := range beads {
		bead := r.add(ball(0.5*float64(i+1), 0, 0.1))
		r.join(r.scene().Distance(previous, bead, vec(0.5*float64(i), 0), bead.Pos)).Grouped = true
		previous = bead
	}
	previous.Mass = num(weight)
	return r
}

func TestNoSceneGainsEnergy(t *testing.T) {
	heap := newRig(gravity, rough.Chain(at(-5, 30), at(-5, -5), at(5, -5), at(5, 30)))
	for i := range 27 {
		heap.addShape(solidShapes[(i+i/9)%len(solidShapes)], float64(i%3*3-3), float64(i/3*2-3))
	}
	cart := newRig(gravity, rough.Chain(at(-20, 8), at(10, 0), at(30, 6), at(30, 20)))
	cart.addCart(-15, 9, physics.Spring{})
	spinner := newRig(fixed.Vec{})
	left, right := spinner.add(ball(-1, 0, 0.3)), spinner.add(ball(1, 0, 0.3))
	left.Vel.Y, right.Vel.Y = num(-0.2), num(0.2)
	spinner.join(spinner.scene().Distance(left, right, left.Pos, right.Pos))
	scenes := map[string]*rig{
		"double pendulum": hangingChain(2, 1), "chain": hangingChain(20, 1), "chain with a weight": hangingChain(20, 100),
		"beads": hangingBeads(20, 1), "beads with a weight": hangingBeads(20, 100),
		"bridge": loadedBridge(10), "pyramid": pyramid(10), "heap": heap, "cart": cart, "spinner": spinner,
		"six ragdolls": throwRagdolls(6, 1),
	}
	for seed := range uint64(10) {
		scenes[fmt.Sprint("ragdoll ", seed)] = throwRagdolls(1, seed)
	}
	for name, r := range scenes {
		t.Run(name, func(t *testing.T) {
			// Gains are measured as the height to which they would lift the whole scene.
			var total float64
			for i := range r.bodies {
				total += weight * massOf(&r.bodies[i])
			}
			start := r.energy()
			least := start
			var gain, regain, gap float64
			for range 1200 {
				gap = max(gap, r.run(1))
				now := r.energy()
				least = min(least, now)
				gain, regain = max(gain, (now-start)/total), max(regain, (now-least)/total)
			}
			t.Logf("gain %.4f, regain %.4f, loss %.3f, gap %.4f", gain, regain, (start-r.energy())/total, gap)
			atMost(t, "the gain over the start", gain, 0.005)
			atMost(t, "the gain over any earlier tick", regain, 0.05)
			atMost(t, "the worst gap", gap, 0.02)
		})
	}
}

func TestPyramidOf55StandsForAMinute(t *testing.T) {
	for _, awake := range []bool{false, true} {
		r := pyramid(10)
		start := r.clone()
		for range 3600 {
			if awake {
				r.keepAwake()
			}
			r.step()
		}
		var worst float64
		for i, b := range r.bodies {
			worst = max(worst, b.Pos.Dist(start.bodies[i].Pos).Float())
		}
		t.Logf("kept awake %t: the furthest box moved %.4f", awake, worst)
		atMost(t, "the furthest that a box moved", worst, 0.03)
		if !awake && !r.resting() {
			t.Error("the pyramid is not at rest")
		}
	}
}

func TestTallStacksRest(t *testing.T) {
	heavyOnTop := newRig(gravity, floor)
	heavyOnTop.bodies = []physics.Body{crate(0, 0.5, 1, 1), crate(0.1, 1.5, 1, 1), crate(0, 2.5, 1, 1)}
	heavyOnTop.bodies[2].Mass = 200 * fixed.One
	tall := newRig(gravity, floor)
	tall.bodies = tower(20)
	dropped := pyramid(10)
	for i := range dropped.bodies {
		dropped.bodies[i].Pos.Y += dropped.bodies[i].Pos.Y / 10
	}
	for name, tc := range map[string]struct {
		*rig
		top float64
	}{"200 to 1": {heavyOnTop, 2.5}, "tower of 20": {tall, 19.5}, "dropped pyramid": {dropped, 9.5}, "pyramid of 210": {pyramid(20), 19.5}} {
		t.Run(name, func(t *testing.T) {
			tc.settle(t, 900)
			near(t, "the top's height", tc.bodies[len(tc.bodies)-1].Pos.Y, tc.top, (tc.top+0.5)*touching)
		})
	}
}

func TestPerfectBounceKeepsItsHeight(t *testing.T) {
	r := newRig(gravity, floor)
	b := r.add(ball(0, 5, 0.5))
	b.Restitution, b.Vel.Y = fixed.One, num(0.001)
	for peaks, tick := 0, 0; peaks < 20; tick++ {
		rising := b.Vel.Y > 0
		height := b.Pos.Y
		r.step()
		if rising && b.Vel.Y <= 0 {
			peaks++
			near(t, fmt.Sprint("peak ", peaks), height, 5, 0.03)
		}
		if tick > 4000 {
			t.Fatalf("there were only %d peaks", peaks)
		}
	}
}

func TestBodiesMadeInOneSpotPartGentlyAndStop(t *testing.T) {
	for name, body := range map[string]physics.Body{"balls": ball(0, 0, 0.5), "crates": crate(0, 0, 1, 1)} {
		r := newRig(fixed.Vec{})
		for range 64 {
			r.add(body)
		}
		var fastest, furthest float64
		for tick := 0; tick < 1200 && !r.resting(); tick++ {
			before := r.clone()
			r.step()
			for i, b := range r.bodies {
				fastest = max(fastest, b.Vel.Len().Float())
				furthest = max(furthest, b.Pos.Dist(before.bodies[i].Pos).Float())
			}
		}
		t.Logf("%s: the highest speed is %.4f, and the longest move %.4f", name, fastest, furthest)
		atMost(t, name+": the highest speed", fastest, 0.001)
		atMost(t, name+": the longest move in a tick", furthest, 0.15)
		r.settle(t, 0)
		for i, core := range r.bodies {
			core.Radius, core.Size = core.Radius*9/10, core.Size.Scale(num(0.9))
			r.Overlaps(&core, func(other physics.Ref) { t.Errorf("%s %d and %d still overlap", name, other.Index, i) }, r.bodies[:i])
		}
	}
}

func TestBoxSunkIntoASeamRises(t *testing.T) {
	r := newRig(gravity, rough.Box(vec(0, -0.5), fixed.One, fixed.One), rough.Box(vec(1, -0.5), fixed.One, fixed.One))
	b := r.add(crate(0.5, 0.05, 0.8, 1))
	b.Upright = true
	r.settle(t, 120)
	near(t, "X", b.Pos.X, 0.5, 0)
	near(t, "Y", b.Pos.Y, 0.5, touching)
}
