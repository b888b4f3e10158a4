//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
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

func (m *machine) upgradeTo(dir string) {
	m.install(dir)
	if err := syscall.Kill(must(strconv.Atoi(m.file("tickyard.pid"))), syscall.SIGHUP); err != nil {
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

// newestBackup returns a path, or "" if there is no backup.
func (m *machine) newestBackup() string {
	return slices.Max(append(must(filepath.Glob(m.data+"/backups/records-*")), ""))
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

// scriptNamed returns a folder that holds one shell script.
func scriptNamed(t *testing.T, name, script string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// scriptAsProgram returns a folder in which the program is a shell script.
func scriptAsProgram(t *testing.T, script string) string {
	return scriptNamed(t, "tickyard.exe", script)
}
