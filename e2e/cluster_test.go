//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// report spells out the keys that scripts rely on.
type report struct {
	Players         int            `json:"players"`
	Joined          int            `json:"joined"`
	Failed          int            `json:"failed"`
	Dropped         int            `json:"dropped"`
	Desyncs         int            `json:"desyncs"`
	MatchesFinished int            `json:"matches_finished"`
	Transports      map[string]int `json:"transports"`
	Inputs          float64        `json:"inputs_per_s"`
	Snapshots       float64        `json:"snapshots_per_s"`
	SnapshotBytes   float64        `json:"snapshot_bytes"`
	Join            map[string]int `json:"join_ms"`
	SnapshotGap     map[string]int `json:"snapshot_gap_ms"`
	Missed          float64        `json:"missed_inputs"`
	Checking        int            `json:"checking"`
}

func startLoadtest(tb testing.TB, gateway string, players int, flags ...string) *process {
	return start(tb, loadtest(gateway, players, flags...))
}

func loadtest(gateway string, players int, flags ...string) *exec.Cmd {
	return loadtestOf(stock, gateway, players, flags...)
}

func loadtestOf(program build, gateway string, players int, flags ...string) *exec.Cmd {
	return program.command(append([]string{"loadtest", "--json", "--url", "http://" + gateway, "--players", strconv.Itoa(players)}, flags...)...)
}

// finishLoadtest waits for a load test that must pass.
func finishLoadtest(tb testing.TB, p *process) (r report) {
	tb.Helper()
	status := p.wait(tb)
	var keys map[string]any
	decodeJSON(tb, p.stdout.String(), &keys)
	for field := range reflect.TypeFor[report]().Fields() {
		if _, ok := keys[field.Tag.Get("json")]; !ok {
			tb.Errorf("the report has no %s", field.Tag)
		}
	}
	decodeJSON(tb, p.stdout.String(), &r)
	if r.Joined != r.Players || r.Failed+r.Dropped+r.Desyncs > 0 {
		tb.Fatalf("the report is %+v, want every bot to join, with no failure, drop or desync", r)
	}
	if status != 0 {
		tb.Fatalf("the load test exited with %d, want 0", status)
	}
	return r
}

// awaitPlayers waits until so many play on a pod. Their room is counted sooner, while
// they are still on their way to it.
func awaitPlayers(tb testing.TB, ops string, n float64) {
	tb.Helper()
	testenv.Await(tb, "the players", func() bool { return metric(tb, ops, "tickyard_roomd_players") == n })
}

// backing is a real Redis and a real NATS.
type backing struct{ redis, nats string }

func startBacking(tb testing.TB) backing { return backing{testenv.RealRedis(tb), testenv.RealNATS(tb)} }

// service starts a service of the stock program as a process of its own, and returns its ops address.
func (b backing) service(tb testing.TB, args ...string) (*process, string) {
	tb.Helper()
	return b.serviceOf(tb, stock, args...)
}

func (b backing) serviceOf(tb testing.TB, program build, args ...string) (*process, string) {
	tb.Helper()
	ops := testenv.FreeAddress(tb)
	cmd := program.command(append(args, "--redis", b.redis, "--nats", b.nats, "--ops-listen", ops)...)
	return start(tb, cmd).awaitReady(tb, ops), ops
}

// writeConfig returns the path of a new configuration file.
func writeConfig(tb testing.TB, yaml string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "queues.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o644); err != nil {
		tb.Fatal(err)
	}
	return path
}

func TestTwoHundredBotsPlayOnSeparateProcesses(t *testing.T) {
	b := startBacking(t)
	config := writeConfig(t, "placement: spread\nqueues: [{name: bumper, teams: 2, team_size: 4}]")
	var processes []*process
	var gateways, pods []string
	for range 2 {
		address := testenv.FreeAddress(t)
		gateway, _ := b.service(t, "gateway", "--listen", address)
		matchmaker, _ := b.service(t, "matchmaker", "--config", config)
		pod, ops := b.service(t, "roomd", "--listen", testenv.FreeAddress(t))
		processes, gateways, pods = append(processes, gateway, matchmaker, pod), append(gateways, address), append(pods, ops)
	}

	var runs []*process
	for i, stack := range []string{"light", "pion"} {
		runs = append(runs, startLoadtest(t, gateways[i], 100, "--stack", stack, "--queue", "bumper", "--ramp", "5s", "--duration", "20s"))
	}
	testenv.Await(t, "both pods to have their share of rooms", func() bool {
		return min(metric(t, pods[0], "tickyard_roomd_rooms"), metric(t, pods[1], "tickyard_roomd_rooms")) >= 10
	})
	for _, run := range runs {
		r := finishLoadtest(t, run)
		t.Logf("%+v", r)
		if r.Transports["webrtc"] != 100 {
			t.Errorf("the bots ended on %v, want all 100 on WebRTC", r.Transports)
		}
	}
	for _, p := range processes {
		stopCleanly(t, p)
	}
}

func TestBotsOnTheWebSocketFinishMatchesAndQueueAgain(t *testing.T) {
	t.Parallel()
	address := testenv.FreeAddress(t)
	config := writeConfig(t, "queues: [{name: quick, game: bumper, teams: 2, options: {seconds: 1}}]")
	ops := testenv.FreeAddress(t)
	startDev(t, address, "--config", config, "--ops-listen", ops)
	run := startLoadtest(t, address, 2, "--queue", "quick", "--transport", "websocket", "--duration", "10m")
	testenv.Await(t, "a third match", func() bool { return metric(t, ops, "tickyard_matchmaker_matches_total") >= 3 })
	interrupt(t, run)
	r := finishLoadtest(t, run)
	if r.MatchesFinished < 2 {
		t.Errorf("%d matches finished, want at least 2", r.MatchesFinished)
	}
	if r.Transports["websocket"] != 2 {
		t.Errorf("the bots ended on %v, want both on the WebSocket", r.Transports)
	}
	if r.Inputs == 0 || r.SnapshotBytes == 0 || r.SnapshotGap["max"] == 0 {
		t.Errorf("the report is %+v, want inputs, snapshot bytes and a gap to be measured", r)
	}
}

func TestALoadtestFailsWhenItsBotsAreDropped(t *testing.T) {
	t.Parallel()
	address, ops := testenv.FreeAddress(t), testenv.FreeAddress(t)
	dev := startDev(t, address, "--ops-listen", ops)
	run := startLoadtest(t, address, 2, "--queue", "duel", "--duration", "10m")
	awaitPlayers(t, ops, 2)
	interrupt(t, dev)
	run.expectFailure(t, 1, "the match's server was stopped")
}
