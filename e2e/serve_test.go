//go:build e2e && linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
)

// servedBumper has the queue that the witnesses play, and one for a browser by itself.
var servedBumper = chaosGame{name: "bumper on serve", rules: bumper.Game, rated: true, bots: 8, config: `
queues:
  - {name: bumper, teams: 2, team_size: 2, rated: true, options: {seconds: 180, goals: 99}}
  - {name: solo, game: bumper, teams: 2, team_size: 1, min_players: 1, wait: 10ms, options: {seconds: 180}}
`}

// A machine is a data folder, and the serve process that runs on it.
type machine struct {
	*process
	t                    *testing.T
	data, address, admin string
	config               string
	installed            build // a symbolic link, which an upgrade changes
}

func newMachine(t *testing.T) *machine {
	testenv.Program(t, "redis-server", "valkey-server")
	m := &machine{
		t: t, data: filepath.Join(t.TempDir(), "data"), config: writeConfig(t, servedBumper.config),
		address: testenv.FreeAddress(t), admin: testenv.FreeAddress(t),
	}
	m.installed = build(must(filepath.Rel(os.Getenv(builtVariable), filepath.Join(t.TempDir(), "current"))))
	m.install(stock.dir())
	return m
}

// install makes a folder's program the one on disk.
func (m *machine) install(dir string) {
	link := m.installed.dir()
	if err := errors.Join(os.Symlink(dir, link+".new"), os.Rename(link+".new", link)); err != nil {
		m.t.Fatal(err)
	}
}

// command prepares a serve that makes its own secrets. Its authority is a closed port on loopback
// unless the flags name another, so that no test can reach a real one.
func (m *machine) command(flags ...string) *exec.Cmd {
	cmd := m.installed.command(append([]string{
		"serve", "--data", m.data, "--listen", m.address, "--admin-listen", m.admin, "--config", m.config,
	}, flags...)...)
	cmd.Env = append(cmd.Env, "TICKYARD_SECRET=", "TICKYARD_ADMIN_TOKEN=", "TICKYARD_ACME_DIRECTORY=https://"+testenv.FreeAddress(m.t))
	return cmd
}

func (m *machine) start(flags ...string) *machine {
	m.t.Helper()
	m.process = start(m.t, m.command(flags...))
	testenv.Await(m.t, "serve to start", func() bool {
		select {
		case <-m.exited:
			m.t.Fatal("serve exited")
		default:
		}
		return strings.Contains(m.stdout.String(), "Tickyard is serving")
	})
	return m
}

// file returns the text of a file in the data folder.
func (m *machine) file(name string) string {
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(m.data, name)))))
}

func (m *machine) ctl(args ...string) string {
	m.t.Helper()
	cmd := ctlCommand(m.admin, args...)
	cmd.Env = append(cmd.Env, "TICKYARD_ADMIN_TOKEN="+m.file("admin-token"))
	return succeed(m.t, cmd)
}

// awaitLog waits until the log has a phrase so many times.
func (m *machine) awaitLog(phrase string, times int) {
	m.t.Helper()
	testenv.Await(m.t, "the log to say "+phrase, func() bool { return strings.Count(m.stderr.String(), phrase) >= times })
}

// children returns the ids of serve's child processes whose names start with a prefix.
func (m *machine) children(prefix string) (pids []int) {
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", m.cmd.Process.Pid))) {
		text, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(text)) {
			if name, _ := os.ReadFile("/proc/" + pid + "/comm"); strings.HasPrefix(string(name), prefix) {
				pids = append(pids, must(strconv.Atoi(pid)))
			}
		}
	}
	return pids
}

func (m *machine) killAll(pids []int) {
	m.t.Helper()
	if len(pids) == 0 {
		m.t.Fatal("found no process to kill")
	}
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// records returns the lines of an export in order, given a way to run ctl.
func records(t *testing.T, ctl func(...string) string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "records.jsonl")
	ctl("export", file)
	return sortedLines(file)
}

func sortedLines(file string) string {
	return strings.Join(slices.Sorted(strings.Lines(string(must(os.ReadFile(file))))), "")
}

func expectRecords(t *testing.T, when string, ctl func(...string) string, want string) {
	t.Helper()
	if got := records(t, ctl); got != want {
		t.Errorf("%s the records are\n%s\nwant\n%s", when, got, want)
	}
}

// storeBanAndProfile stores the kinds of record that need no match.
func (m *machine) storeBanAndProfile() {
	m.ctl("players", "ban", "cheat")
	m.ctl("import", writeConfig(m.t, `{"tickyard_records":1}
{"profile":{"player":"ada","revision":3,"data":{"level":7}}}
{"count":1}`))
}

func TestServeKeepsMatchesAndRecordsThroughStopsCrashesAndARestore(t *testing.T) {
	t.Parallel()
	ops := testenv.FreeAddress(t)
	m := newMachine(t).start("--ops-listen", ops)
	m.awaitReady(t, m.address).awaitReady(t, ops)
	if got, want := m.file("tickyard.pid"), strconv.Itoa(m.cmd.Process.Pid); got != want {
		t.Errorf("tickyard.pid has %s, want %s", got, want)
	}
	start(t, m.command()).expectFailure(t, 1, "is in use by process "+m.file("tickyard.pid"))

	players := &chaos{t: t, game: servedBumper}
	players.join("http://" + m.address)
	players.awaitPlay("the start")
	const checkpointAge = 3 * ticksASecond
	players.survive("serve: a dead Redis", 0, func() {
		m.killAll(slices.Concat(m.children("redis"), m.children("valkey")))
		m.awaitLog("Redis has died", 1)
		m.awaitLog("Redis has been restarted", 1)
	})
	players.survive("serve: a stop and a start", checkpointAge, func() {
		m.terminate(t)
		m.start()
	})
	players.survive("serve: dead services", checkpointAge, func() {
		m.killAll(m.children("tickyard"))
		m.awaitLog("the services have been restarted", 1)
	})

	m.storeBanAndProfile()
	for _, w := range players.bots {
		w.match.Leave()
	}
	var want string
	testenv.Await(t, "the results and the ratings", func() bool {
		want = records(t, m.ctl)
		return strings.Count(want, `{"result"`) == players.rooms && strings.Count(want, `{"rating"`) == len(players.bots)
	})
	expectText(t, "the export", want, `{"ban"`, `{"profile"`)
	testenv.Await(t, "a replay", func() bool { return len(must(filepath.Glob(m.data+"/replays/*.*"))) > 0 })

	m.killAll(append(m.children(""), m.cmd.Process.Pid))
	m.wait(t)
	m.start("--backup-every", "1s", "--backup-keep", "1")
	expectRecords(t, "after kill -9 of everything", m.ctl, want)
	m.awaitLog("wrote a backup", 1)
	m.terminate(t)
	backups := must(filepath.Glob(m.data + "/backups/records-*"))
	if len(backups) != 1 {
		t.Fatalf("the backups are %q, want one", backups)
	}

	restored := newMachine(t).start()
	restored.ctl("import", backups[0])
	expectRecords(t, "in a new folder", restored.ctl, want)
	restored.terminate(t)
	expectSeparateServicesServe(t, filepath.Join(restored.data, "redis"), want)
}

// expectSeparateServicesServe starts a Redis of its own on serve's files, with a process for each service.
func expectSeparateServicesServe(t *testing.T, redisDir, want string) {
	redis, admin, gateway := testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
	_, port, _ := strings.Cut(redis, ":")
	program := testenv.Program(t, "redis-server", "valkey-server")
	start(t, exec.Command(program, "--bind", "127.0.0.1", "--port", port, "--dir", redisDir, "--appendonly", "yes"))
	cluster := backing{"redis://" + redis, testenv.RealNATS(t)}
	cluster.service(t, "admin", "--listen", admin, "--connect-for", "30s")
	cluster.service(t, "gateway", "--listen", gateway)
	expectRecords(t, "on separate services", func(args ...string) string { return ctl(t, admin, args...) }, want)
	expectText(t, "the leaderboard", must(get("http://"+gateway+"/v1/queues/bumper/leaderboard")), fmt.Sprintf(`"total":%d`, servedBumper.bots))
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	start(t, m.command("--data", filepath.Join(m.config, "below-a-file"))).expectFailure(t, 1, "cannot write to the data folder", "choose another --data")
	start(t, m.command("--redis", "redis://"+testenv.FreeAddress(t))).expectFailure(t, 1, "cannot reach Redis", "check --redis")
	start(t, m.command("--config", writeConfig(t, "queues: [{name: nothing}]"))).expectFailure(t, 2, "queues.yaml", "the services did not start")
	withoutRedis := m.command()
	withoutRedis.Env = append(withoutRedis.Env, "PATH="+t.TempDir())
	start(t, withoutRedis).expectFailure(t, 2, "apt install redis-server", "--redis")

	m.start().terminate(t)
	logs := must(filepath.Glob(m.data + "/redis/appendonlydir/*.incr.aof"))
	const damage = "this is not a command\r\n"
	if err := os.WriteFile(logs[0], []byte(damage), 0o600); err != nil {
		t.Fatal(err)
	}
	start(t, m.command()).expectFailure(t, 1, "did not start on the files in", "-check-aof")
	if got := string(must(os.ReadFile(logs[0]))); got != damage {
		t.Errorf("the damaged file now has %q, want it left as it was", got)
	}
}

func TestServeOutlivesAProgramThatHangsAndItsChildrenDieWithIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t).start("--start-timeout", "5s")
	m.storeBanAndProfile()
	want := records(t, m.ctl)
	m.upgradeTo(scriptAsProgram(t, "exec sleep 600"))
	m.awaitLog("was not ready within 5s", 1)
	if left := m.children("sleep"); len(left) > 0 {
		t.Errorf("the hung program is still running as %v", left)
	}
	expectRecords(t, "after a hung upgrade", m.ctl, want)

	m.install(stock.dir())
	m.kill() // It returns when no child holds the output open either.
	expectRecords(t, "after kill -9 of the main process", m.start().ctl, want)
	m.terminate(t)
}

// scriptAsProgram returns a folder in which the program is a shell script.
func scriptAsProgram(t *testing.T, script string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tickyard.exe"), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// mountSmallDisks mounts a writable and a read-only tmpfs in a mount namespace of their own, and
// returns the paths by which other processes reach them.
func mountSmallDisks(t *testing.T) (writable, readOnly string) {
	writable, readOnly = t.TempDir(), t.TempDir()
	const script = `mount -t tmpfs -o size=24m tmpfs "$1" && mount -t tmpfs -o ro tmpfs "$2" && echo mounted && exec cat`
	holder := exec.Command(testenv.Program(t, "unshare"), "--mount", "sh", "-c", script, "sh", writable, readOnly)
	input, output := must(holder.StdinPipe()), must(holder.StdoutPipe())
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait()
	})
	if !bufio.NewScanner(output).Scan() {
		testenv.Skip(t, "cannot mount a tmpfs in a mount namespace")
	}
	root := fmt.Sprintf("/proc/%d/root", holder.Process.Pid)
	return root + writable, root + readOnly
}

func TestServeLosesNothingToAFullDisk(t *testing.T) {
	t.Parallel()
	disk, readOnly := mountSmallDisks(t)
	m := newMachine(t)
	start(t, m.command("--data", readOnly)).expectFailure(t, 1, "cannot write to the data folder", "read-only")
	m.data = filepath.Join(disk, "data")
	m.start("--backup-every", "1s", "--backup-keep", "1")
	m.storeBanAndProfile()
	want := records(t, m.ctl)
	newestBackup := func() string { return slices.Max(must(filepath.Glob(m.data + "/backups/records-*"))) }
	m.awaitLog("wrote a backup", strings.Count(m.stderr.String(), "wrote a backup")+2)

	filler := must(os.Create(filepath.Join(disk, "filler")))
	_, err := io.Copy(filler, io.LimitReader(must(os.Open("/dev/zero")), 32<<20))
	filler.Close()
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk ended with %v, want no space left", err)
	}
	m.awaitLog("the disk of the data folder is full", 1)
	m.awaitLog("the backup failed, and the earlier ones are kept", 1)
	m.awaitLog("No space left on device", 1) // Redis has met the full disk too.
	if got := sortedLines(newestBackup()); got != want {
		t.Errorf("the newest backup has\n%s\nwant\n%s", got, want)
	}
	m.terminate(t)
	start(t, m.command()).expectFailure(t, 1, "is full", "free some space")

	if err := os.Remove(filler.Name()); err != nil {
		t.Fatal(err)
	}
	expectRecords(t, "after a full disk", m.start().ctl, want)
	m.terminate(t)
}
