package client

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

func TestTranscripts(t *testing.T) {
	for _, transcript := range readTranscripts(t) {
		t.Run(transcript.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newRunner(t).run(transcript.steps...) })
		})
	}
}

// An output is something that the client did.
type output struct {
	Kind  string
	Value any
	at    time.Time
}

// A runner takes a client through the steps of a transcript.
type runner struct {
	t       *testing.T
	cluster *scriptedCluster
	player  *scriptedPlayer
	mark    time.Time // This is the time of the previous step.

	mu        sync.Mutex
	variables variables
	outputs   []output // No step has matched these yet.
	ignored   []step
}

func newRunner(t *testing.T) *runner {
	g := testgame.Sim(testgame.Game)
	r := &runner{t: t, mark: time.Now(), variables: variables{"$game": g.Name, "$build": g.Build, "$bundle": "/bundles/b/"}}
	r.cluster = newScriptedCluster(t, r.record)
	r.player = newScriptedPlayer(t, r.record, r.cluster)
	return r
}

// script runs steps that a test gives as text. They may include the transcripts' definitions.
func (r *runner) script(text string) {
	r.t.Helper()
	blocks := readBlocks(r.t)
	for l := range strings.Lines(strings.TrimSpace(text)) {
		l = strings.TrimSpace(l)
		blocks["script"] = append(blocks["script"], line{where: l, text: l})
	}
	r.run(expand(r.t, blocks, "script")...)
}

func (r *runner) run(steps ...step) {
	r.t.Helper()
	for _, s := range steps {
		switch {
		case s.ignore:
			r.setIgnored(append(r.ignored, s))
		case s.kind == "client plays-on":
			r.expectLinks(s)
		case strings.HasPrefix(s.kind, "client "), strings.HasPrefix(s.kind, "app "):
			r.expect(s)
		default:
			r.perform(s)
		}
	}
	r.expectNothing("the end")
}

func (r *runner) setIgnored(steps []step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ignored = steps
}

func (r *runner) record(kind string, value any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	value = fromJSON[any](toJSON(value))
	if !slices.ContainsFunc(r.ignored, func(s step) bool { return s.kind == kind && r.variables.match(s.value, value) }) {
		r.outputs = append(r.outputs, output{kind, value, time.Now()})
	}
}

// indexOf returns the position of the first output of a kind, or -1, once the client is at rest.
func (r *runner) indexOf(kind string) int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.IndexFunc(r.outputs, func(o output) bool { return o.Kind == kind })
}

func (r *runner) expect(s step) {
	r.t.Helper()
	i := r.indexOf(s.kind)
	for i < 0 && time.Since(r.mark) < s.max {
		time.Sleep(time.Millisecond)
		i = r.indexOf(s.kind)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i < 0 {
		r.t.Fatalf("%s\nThat did not happen. What did: %s", s.where, toJSON(r.outputs))
	}
	got := r.outputs[i]
	r.outputs = slices.Delete(r.outputs, i, i+1)
	if !r.variables.match(s.value, got.Value) {
		r.t.Fatalf("%s\nIt had %s", s.where, toJSON(got.Value))
	}
	elapsed := max(got.at.Sub(r.mark), 0)
	if elapsed < s.min {
		r.t.Fatalf("%s\nIt came after %s", s.where, elapsed)
	}
	r.mark = r.mark.Add(elapsed)
}

func (r *runner) expectNothing(where string) {
	r.t.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.outputs) > 0 {
		r.t.Fatalf("Before %s\nthe client also did %s", where, toJSON(r.outputs))
	}
}

func (r *runner) expectLinks(s step) {
	r.t.Helper()
	r.cluster.takeLinksUsed()
	time.Sleep(100 * time.Millisecond)
	synctest.Wait()
	if got, want := toJSON(r.cluster.takeLinksUsed()), toJSON(s.value); !slices.Equal(got, want) {
		r.t.Fatalf("%s\nIt played on %s", s.where, got)
	}
	r.mark = time.Now()
}

func (r *runner) perform(s step) {
	r.t.Helper()
	r.expectNothing(s.where)
	r.mu.Lock()
	value := r.variables.fill(s.value)
	r.mu.Unlock()
	switch {
	case s.kind == "wait":
		time.Sleep(fromJSON[time.Duration](value) * time.Millisecond)
	case s.kind == "stop ignoring":
		r.setIgnored(nil)
	case s.kind == "jitter":
		r.player.jitter = fromJSON[float64](value)
	case strings.HasPrefix(s.kind, "player "):
		r.player.perform(s.kind, value)
	default:
		r.cluster.perform(s.kind, value)
	}
	synctest.Wait()
	r.mark = time.Now()
}
