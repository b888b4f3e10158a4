//go:build e2e && unix

package e2e

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// shortMatches has a queue for each stock game, whose matches soon give a result.
const shortMatches = `queues:
  - {name: bumper, teams: 2, team_size: 2, rated: true, options: {seconds: 4}}
  - {name: brawl, teams: 8, min_players: 4, wait: 10ms, bots: true, options: {seconds: 6}}`

func TestReleaseDataOpensWhole(t *testing.T) {
	old := released(t)
	t.Parallel()
	back := startBacking(t)
	replays := t.TempDir()
	config := writeConfig(t, shortMatches)
	want := playAndStop(t, old, back, "--config", config, "--replay-dir", replays)

	t.Run("replays", func(t *testing.T) {
		games := map[string]bool{}
		for _, file := range must(filepath.Glob(filepath.Join(replays, "*.replay"))) {
			recorded := verifyReplay(t, old, file)
			if got := verifyReplay(t, stock, file); got != recorded {
				t.Errorf("%s verifies as %+v, want the release's %+v", filepath.Base(file), got, recorded)
			}
			games[recorded.game] = true
		}
		if !games["bumper"] || !games["brawl"] {
			t.Errorf("the release recorded %v, want bumper and brawl", games)
		}
	})

	// exportFrom starts today's services on a Redis, imports any files, and returns their export.
	exportFrom := func(t *testing.T, back backing, imports ...string) string {
		admin := testenv.FreeAddress(t)
		back.service(t, "matchmaker", "--config", config)
		back.service(t, "admin", "--listen", admin)
		for _, file := range imports {
			ctl(t, admin, "import", file)
		}
		file := filepath.Join(t.TempDir(), "today.jsonl")
		ctl(t, admin, "export", file)
		return file
	}
	t.Run("Redis", func(t *testing.T) { expectSameRecords(t, exportFrom(t, back), want) })
	t.Run("a backup", func(t *testing.T) { expectSameRecords(t, exportFrom(t, startBacking(t), want), want) })
}

// playAndStop has a program's own bots finish matches of both queues on its own services, and
// bans two players. It stops the services, and returns the file that the program exports then.
func playAndStop(t *testing.T, program build, back backing, devFlags ...string) (export string) {
	front := testenv.FreeAddress(t)
	admin := testenv.FreeAddress(t)
	dev, ops := back.serviceOf(t, program, append([]string{"dev", "--listen", front}, devFlags...)...)
	dev.awaitReady(t, front)
	back.serviceOf(t, program, "admin", "--listen", admin)
	operate := func(args ...string) {
		succeed(t, program.command(append([]string{"ctl", "--url", "http://" + admin}, args...)...))
	}

	var runs []*process
	queues := []string{"bumper", "brawl"}
	for _, queue := range queues {
		runs = append(runs, start(t, loadtestOf(program, front, 4, "--queue", queue, "--duration", "10m")))
	}
	for _, queue := range queues {
		awaitMetric(t, ops, 8, "tickyard_matchmaker_queue_wait_seconds_count", queue) // each bot's second match
	}
	for _, run := range runs {
		interrupt(t, run)
		finishLoadtest(t, run)
	}
	testenv.Await(t, "every match's result to be recorded", func() bool {
		ended := metric(t, ops, "tickyard_roomd_ended_rooms_total", `"result"`)
		return metric(t, ops, "tickyard_roomd_rooms") == 0 && metric(t, ops, "tickyard_matchmaker_results_total") >= ended
	})
	operate("players", "ban", "ada", "--reason", "for a day", "--for", "24h")
	operate("players", "ban", "bo", "--reason", "for good")
	dev.terminate(t)

	export = filepath.Join(t.TempDir(), "released.jsonl")
	operate("export", export)
	return export
}

// expectSameRecords checks that an export has as many records of each kind as the wanted
// one, with all that those hold. A record may have gained fields.
func expectSameRecords(t *testing.T, gotFile, wantFile string) {
	t.Helper()
	got := readExport(t, gotFile)
	want := readExport(t, wantFile)
	for _, kind := range []string{"ban", "rating", "result"} {
		if len(want[kind]) == 0 {
			t.Errorf("the release exported no %s, want some to compare", kind)
		}
		if len(got[kind]) != len(want[kind]) {
			t.Errorf("today's export has %d records of the kind %s, want %d", len(got[kind]), kind, len(want[kind]))
		}
		for _, record := range want[kind] {
			if !slices.ContainsFunc(got[kind], func(other any) bool { return includes(other, record) }) {
				t.Errorf("today's export lacks this %s, or a part of it: %v\nit has: %v", kind, record, got[kind])
			}
		}
	}
}

// readExport returns the records of an export by their kind.
func readExport(t *testing.T, file string) map[string][]any {
	t.Helper()
	records := map[string][]any{}
	for _, line := range readLines(t, file) {
		var byKind map[string]any
		decodeJSON(t, line, &byKind)
		for kind, record := range byKind {
			records[kind] = append(records[kind], record)
		}
	}
	return records
}

// includes reports whether two JSON values are equal, but for keys that only whole has.
func includes(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		object, isObject := whole.(map[string]any)
		for key, value := range part {
			if !includes(object[key], value) {
				return false
			}
		}
		return isObject
	case []any:
		array, isArray := whole.([]any)
		return isArray && slices.EqualFunc(array, part, includes)
	default:
		return reflect.DeepEqual(whole, part)
	}
}
