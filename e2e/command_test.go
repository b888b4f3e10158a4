//go:build e2e

package e2e

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"

	"github.com/tickyard/tickyard/games/bumper"
)

// interrupt is Ctrl-C.
func interrupt(tb testing.TB, p *process) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		testenv.Skip(tb, "Windows cannot send Ctrl-C to one process")
	}
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		tb.Fatal(err)
	}
}

// stopCleanly interrupts a process, and checks that it exits with 0.
func stopCleanly(tb testing.TB, p *process) {
	tb.Helper()
	interrupt(tb, p)
	p.expectExit(tb, 0)
}

func TestDevBuildsItsOwnBundleSaysWhereToPlayAndStopsCleanly(t *testing.T) {
	address, scratch := testenv.FreeAddress(t), t.TempDir()
	cmd := exec.Command(stock.program(), "dev", "--listen", address) // with no secret and no bundle, away from the checkout
	cmd.Dir, cmd.Env = scratch, append(os.Environ(), "TMPDIR="+scratch, "GOPROXY=off")
	dev := start(t, cmd).awaitReady(t, address)

	player := must(client.Dial(t.Context(), "http://"+address, client.Options{Games: []*game.Game{bumper.Game}}))
	defer player.Close()
	match := must(player.Play(t.Context(), "bumper", client.PlayOptions{}))
	if len(match.Players()) != 8 {
		t.Errorf("the players are %v, want 8", match.Players())
	}
	stopCleanly(t, dev)
	const stopped = "the match's server was stopped"
	if _, err := match.Result(); err == nil || err.Error() != stopped {
		t.Errorf("the player heard %v, want %q", err, stopped)
	}
	if logged := dev.stderr.String(); logged != "" {
		t.Errorf("dev logged %q, want nothing", logged)
	}
	expectText(t, "dev's banner", dev.stdout.String(), "http://"+address, "phone", "--listen 0.0.0.0:", "in memory")
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("dev left %v behind, want nothing", left)
	}
}

func TestConfigCheckShowsTheQueuesAsResolved(t *testing.T) {
	check := func(args ...string) string {
		p := start(t, tickyard(append([]string{"config", "check"}, args...)...))
		if status := p.wait(t); status != 0 || p.stderr.String() != "" {
			t.Fatalf("%v exited with %d and logged %q, want 0 and nothing", args, status, p.stderr.String())
		}
		return p.stdout.String()
	}
	const sample = "../examples/tickyard.yaml"
	table, resolved := check(sample), check("--json", sample)
	for _, row := range []string{"bumper bumper 2 of 4 1 to 8 5s 30/s bots, backfill for 1m", "duel bumper 2 of 1 2 to 2 5s 30/s rated"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), row) {
			t.Errorf("there is no row %q in:\n%s", row, table)
		}
	}
	if !json.Valid([]byte(resolved)) || !strings.Contains(resolved, `"max_players": 8`) {
		t.Errorf("want JSON with a max_players of 8, and --json printed:\n%s", resolved)
	}
}

func TestEachMistakeGetsOneClearLine(t *testing.T) {
	redis, stopRedis, err := embedded.Redis()
	if err != nil {
		t.Fatal(err)
	}
	defer stopRedis()
	busy, nobody, config := testenv.FreeAddress(t), testenv.FreeAddress(t), filepath.Join(t.TempDir(), "bad.yaml")
	startDev(t, busy, "--roomds", "1", "--udp-listen", busy)
	if err := os.WriteFile(config, []byte("queues:\n  - name: bumper\n    tems: 2\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(busy)
	free := "127.0.0.1:0"

	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"", 2, "name a command"},
		{"launch", 2, "unexpected argument launch"},
		{"serve", 2, "missing flags: --data=DIR"},
		{"new testdata", 2, "is not empty"},
		{"new My.Game", 2, "as in my-game"},
		{"new game --tickyard testdata", 2, "is not a checkout of Tickyard"},
		{"dev --lisen :1", 2, `unknown flag --lisen, did you mean "--listen"?`},
		{"dev --roomds many", 2, "--roomds"},
		{"dev --roomds 0", 2, "--roomds is 0"},
		{"TICKYARD_ROOMDS=0 dev", 2, "--roomds is 0"},
		{"dev --listen " + port, 2, "write HOST:PORT"},
		{"dev --listen " + busy, 1, "address already in use; choose another --listen"},
		{"dev --listen " + free + " --udp-listen " + busy, 1, "address already in use; choose another --udp-listen"},
		{"dev --listen " + free + " --ops-listen " + busy, 1, "choose another --ops-listen"},
		{"dev --listen " + free + " --redis redis://:hunter2@" + nobody, 1, "cannot reach Redis at redis://:xxxxx@" + nobody},
		{"dev --listen " + free + " --max-players 4", 2, "the queue bumper needs 8 seats"},
		{"dev --config " + config, 2, `bad.yaml: line 3: unknown key "tems"; did you mean "teams"?`},
		{"config check " + config, 2, `bad.yaml: line 3: unknown key "tems"; did you mean "teams"?`},
		{"config check --json nowhere.yaml", 2, "cannot read the configuration: open nowhere.yaml"},
		{"config check", 2, `expected "<file>"`},
		{"dev --listen " + free + " --bundle nowhere", 2, "is not a usable bundle: there is no such folder"},
		{"TICKYARD_BUNDLE= PATH= dev --listen " + free, 1, "the go command is not on PATH"},
		{"TICKYARD_SECRET=short matchmaker", 2, "TICKYARD_SECRET has 5 bytes and needs 32"},
		{"matchmaker --config nowhere.yaml", 2, "nowhere.yaml"},
		{"matchmaker --redis " + nobody, 2, "--redis: not a Redis URL"},
		{"gateway --listen " + free + " --redis redis://" + nobody, 1, "connection refused; check --redis"},
		{"matchmaker --redis " + redis + " --nats nats://u:hunter2@" + nobody, 1, "cannot reach NATS at " + nobody},
		{"roomd --webrtc quick", 2, `--webrtc must be one of "fast","pion"`},
		{"roomd --id a.b", 2, `--id is "a.b"`},
		{"roomd --listen " + free + " --public-ip 192.0.2.1", 2, "UDP is bound to 127.0.0.1"},
		{"dev --listen " + free + " --stats-log nowhere/stats.jsonl", 2, "--stats-log: open nowhere"},
		{"stats " + config, 1, "bad.yaml: line 1 is not one that --stats-log writes"},
		{"types brawl", 2, "give one that ends in .d.ts"},
		{"types nowhere/game.d.ts", 1, "writing the types of bumper: open nowhere"},
		{"lab --loss 10", 2, `"10" is not a share from 0 to 1`},
		{"lab --game chess", 2, "this program has bumper, brawl"},
		{"lab --players 9", 2, "bumper seats from 1 to 8"},
		{"loadtest --url " + busy, 2, "write it as http://HOST:PORT"},
		{"loadtest --url http://" + nobody, 1, "connection refused"},
		{"loadtest --url http://" + busy + " --queue nope", 2, `there is no queue "nope"; there is bumper, brawl, duel`},
	} {
		cmd := tickyard()
		for _, word := range strings.Fields(c.line) {
			if strings.Contains(word, "=") {
				cmd.Env = append(cmd.Env, word)
			} else {
				cmd.Args = append(cmd.Args, word)
			}
		}
		p := start(t, cmd)
		status, said := p.wait(t), p.stderr.String()
		if status != c.status || !strings.Contains(said, c.want) || strings.Count(said, "\n") != 1 || strings.Contains(said, "hunter2") {
			t.Errorf("%s: exit status %d and %q; want %d and one line with %q", c.line, status, said, c.status, c.want)
		}
	}
}
