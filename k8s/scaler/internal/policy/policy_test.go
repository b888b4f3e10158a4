package policy

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

var limits = Limits{MinPods: 1, MaxPods: 6, Buffer: 24, CoolDown: time.Minute}

// fleet reads a line such as "3: a=80 b=8,spare c=starting waiting=5". The number
// is the replicas. Pods have 80 seats, rooms have 8, and later pods are younger.
func fleet(line string) Fleet {
	replicas, rest, _ := strings.Cut(line, ":")
	f := Fleet{Room: 8}
	f.Replicas, _ = strconv.Atoi(replicas)
	states := map[string]State{"starting": Starting, "silent": Silent, "held": Held, "spare": Spare, "stopping": Stopping}
	for i, word := range strings.Fields(rest) {
		switch name, traits, _ := strings.Cut(word, "="); name {
		case "rolling":
			f.Rolling = true
		case "stale":
			f.Stale = "Redis is away"
		case "waiting":
			f.Waiting, _ = strconv.Atoi(traits)
		default:
			p := Pod{Name: name, State: Serving, Seats: 80, Age: time.Hour - time.Duration(i)}
			for trait := range strings.SplitSeq(traits, ",") {
				if state, ok := states[trait]; ok {
					p.State = state
				}
				_, _ = fmt.Sscanf(trait, "%d/%d", &p.Used, &p.Seats) // each as far as it is given
				p.Marked, p.Overloaded = p.Marked || trait == "marked", p.Overloaded || trait == "overloaded"
			}
			f.Pods = append(f.Pods, p)
		}
	}
	return f
}

// Each line of a transcript is "SECOND | FLEET | DECISION", for a scaler that has just
// come to lead.
var transcripts = map[string]string{
	"it grows when the buffer is touched, and only once": `
		0 | 1: a=56                 | hold Steady
		1 | 1: a=64                 | grow 2 Growing
		2 | 2: a=64                 | hold PodsStarting
		3 | 2: a=80 b=starting      | hold PodsStarting
		4 | 2: a=80 b=8             | hold Steady`,
	"waiting players count, up to the maximum": `
		0 | 1: a=80 waiting=200     | grow 4 Growing
		1 | 4: a=80 waiting=5000    | grow 6 Growing
		2 | 6: a=80 waiting=5000    | hold AtMaximum`,
	"scraps of seats are no buffer": `
		0 | 5: a=74 b=74 c=74 d=74 e=74 | grow 6 Growing`,
	"an overloaded pod counts as full": `
		0 | 1: a=8,overloaded       | grow 2 Growing`,
	"it shrinks by the emptiest pod, after the cool-down": `
		0  | 3: a=40 b=8 c=16             | hold CoolingDown
		60 | 3: a=40 b=8 c=16             | hold CoolingDown
		61 | 3: a=40 b=8 c=16             | drain b Draining
		62 | 3: a=40 b=8,spare c=24       | hold MovingRooms
		63 | 3: a=40 b=spare c=24         | mark b Marking
		64 | 3: a=40 b=spare,marked c=24  | shrink b 2 Shrinking
		65 | 2: a=40 b=spare,marked c=24  | hold Settling
		66 | 2: a=40 b=stopping,marked c=24 | hold Steady
		67 | 2: a=32 c=8                  | hold CoolingDown`,
	"a moment of need starts the cool-down again": `
		0   | 2: a=8 b=0            | hold CoolingDown
		50  | 2: a=64 b=0           | hold Steady
		110 | 2: a=8 b=0            | hold CoolingDown
		111 | 2: a=8 b=0            | drain b Draining`,
	"rooms in mid-move do not undo their own drain": `
		0  | 2: a=32 b=24           | hold CoolingDown
		61 | 2: a=32 b=24           | drain b Draining
		62 | 2: a=56 b=24,spare     | hold MovingRooms`,
	"a rush takes a draining pod back": `
		0  | 2: a=32 b=8                  | hold CoolingDown
		61 | 2: a=32 b=8                  | drain b Draining
		62 | 2: a=40 b=spare waiting=30   | undo b NeededAgain
		63 | 2: a=40 b=0                  | hold CoolingDown`,
	"a room that races the drain delays the removal": `
		0  | 2: a=8 b=0             | hold CoolingDown
		61 | 2: a=8 b=0             | drain b Draining
		62 | 2: a=8 b=spare         | mark b Marking
		63 | 2: a=8 b=8,spare,marked | hold MovingRooms`,
	"if another pod is removed, the drain is undone": `
		0  | 3: a=8 b=8 c=0                   | hold CoolingDown
		61 | 3: a=8 b=8 c=0                   | drain c Draining
		62 | 3: a=8 b=8 c=spare,marked        | shrink c 2 Shrinking
		63 | 2: a=8,stopping b=8 c=spare,marked | undo c OtherPodRemoved
		64 | 2: b=8 c=8                       | hold CoolingDown`,
	"a drain that cannot finish is given up": `
		0   | 2: a=8 b=8            | hold CoolingDown
		61  | 2: a=8 b=8            | drain b Draining
		360 | 2: a=8 b=8,spare      | hold MovingRooms
		361 | 2: a=8 b=8,spare      | undo b DrainStuck
		362 | 2: a=8 b=8            | hold CoolingDown`,
	"a new leader undoes what it finds": `
		0 | 2: a=8 b=spare,marked   | undo b StartedAfresh
		1 | 2: a=8 b=marked         | undo b DrainEnded`,
	"an operator's drain is made up for, and that pod is never chosen": `
		0  | 1: a=8,held            | grow 2 Growing
		1  | 3: a=held b=8 c=8      | hold CoolingDown
		62 | 3: a=held b=8 c=8      | drain c Draining`,
	"pods that never became ready go without a drain": `
		0  | 5: a=8 b=8 c=starting d=starting | hold CoolingDown
		61 | 5: a=8 b=8 c=starting d=starting | shrink 2 Shrinking
		62 | 2: a=8 b=8 c=starting d=starting | hold Settling
		63 | 2: a=8 b=8                       | drain b Draining`,
	"in a rollout it grows, but does not shrink": `
		0   | 3: a=8 b=8 c=0                      | hold CoolingDown
		61  | 3: a=8 b=8 c=0                      | drain c Draining
		62  | 3: rolling a=8 b=8 c=spare d=starting | undo c RollingOut
		500 | 3: rolling a=8 b=8 c=0 d=0          | hold RollingOut
		501 | 3: rolling a=80 b=80 c=80 d=0       | grow 4 Growing`,
	"players on an old build's pods keep their places on the new": `
		0   | 2: a=80,stopping b=40,stopping c=0 d=0 | hold CoolingDown
		200 | 2: a=80,stopping b=40,stopping c=0 d=0 | hold CoolingDown
		201 | 2: a=80,stopping b=40,stopping c=80 d=40 | hold Steady`,
	"an upgrade to smaller pods needs more of them": `
		0 | 2: rolling a=56 b=56 c=0/40 | grow 4 Growing`,
	"on stale data it holds still, and then cools down": `
		0   | 3: stale a=8 b=0 c=0 waiting=900 | hold StaleData
		600 | 3: stale a=8 b=0 c=0        | hold StaleData
		601 | 3: a=silent b=silent c=0    | hold StaleData
		900 | 3: a=silent b=silent c=0    | hold StaleData
		901 | 3: a=8 b=0 c=0              | hold CoolingDown`,
	"one pod that stays silent is made up for": `
		0 | 3: a=80 b=80 c=silent   | hold StaleData
		5 | 3: a=80 b=80 c=silent   | grow 4 Growing`,
	"the limits hold whatever others set": `
		0  | 0:                     | grow 1 BelowMinimum
		1  | 1: a=starting          | hold StaleData
		2  | 7: a=80 b=80 c=80 d=72 e=80 f=80 g=80 | hold CoolingDown
		63 | 7: a=80 b=80 c=80 d=72 e=80 f=80 g=80 | drain d Draining`,
}

func TestTranscripts(t *testing.T) {
	for name, transcript := range transcripts {
		t.Run(name, func(t *testing.T) {
			var m Memory
			for line := range strings.Lines(strings.TrimSpace(transcript)) {
				columns := strings.Split(line, "|")
				second, _ := strconv.Atoi(strings.TrimSpace(columns[0]))
				var d Decision
				d, m = Decide(limits, m, fleet(strings.TrimSpace(columns[1])), time.Unix(int64(second), 0))
				got := strings.Fields(strings.Replace(fmt.Sprintln(d.Action, d.Pod, d.Replicas, d.Reason), " 0 ", " ", 1))
				if strings.Join(got, " ") != strings.TrimSpace(columns[2]) {
					t.Fatalf("%s\ngot %s: %s", strings.TrimSpace(line), got, d.Message)
				}
			}
		})
	}
}
