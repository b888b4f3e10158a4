//go:build e2e && linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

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

func TestAnOlderBackupRestoresARemovedQueueButNoErasedPlayer(t *testing.T) {
	t.Parallel()
	m := newMachine(t).start("--backup-every", "1s")
	m.storeBanAndProfile()
	m.ctl("import", writeConfig(t, `{"tickyard_records":1}
{"rating":{"queue":"bumper","player":"bo","name":"Bo","mu":26,"sigma":8,"matches":1}}
{"count":1}`))
	before := records(t, m.ctl)
	var backup string
	testenv.Await(t, "a backup of the player", func() bool {
		backup = m.newestBackup()
		return backup != "" && sortedLines(backup) == before
	})
	m.ctl("players", "erase", "ada", "--yes")
	want := records(t, m.ctl)
	if strings.Contains(want, `{"profile"`) {
		t.Fatalf("after the erasure the records are\n%s\nwant no profile", want)
	}
	testenv.Await(t, "the erasure to reach the older backup", func() bool { return strings.Contains(sortedLines(backup), "finished_at") })
	m.terminate(t)

	restored := newMachine(t).start("--config", writeConfig(t, "queues: [{name: brawl}]"))
	restored.ctl("import", "--unknown-queues", backup)
	const formatLine = `{"tickyard_records"` // It sorts last.
	want = strings.Replace(want, formatLine, `{"removed_queue":"bumper"}`+"\n"+formatLine, 1)
	expectRecords(t, "from the older backup", restored.ctl, want)
	restored.terminate(t)
}

func TestServeRunsAStudiosCodeOnItsOwnRedisAndTakesItsOwnCertificate(t *testing.T) {
	program := compiled(t, questBuild, "testdata/quest")
	t.Parallel()
	m, redis := newMachine(t), testenv.RealRedis(t)
	m.install(program.dir())
	m.start("--redis", redis, "--config", "")
	playQuests(t, m.address, m.process, m.process)
	want := records(t, m.ctl)
	m.terminate(t)
	if _, err := os.Stat(filepath.Join(m.data, "redis")); err == nil {
		t.Error("the data folder has files of a Redis, want none with --redis")
	}

	certificates := testenv.NewCertificates(t)
	m.start("--redis", redis, "--config", "", "--tls-cert", certificates.Cert, "--tls-key", certificates.Key)
	client := http.Client{Timeout: testenv.Patience, Transport: &http.Transport{TLSClientConfig: certificates.Client}}
	response, err := client.Get("https://" + m.address + "/readyz")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	expect.Equal(t, "the status over TLS", response.StatusCode, http.StatusOK)
	expectRecords(t, "after a restart", m.ctl, want)
	m.terminate(t)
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
	// Before 6.2, Redis had no ZMSCORE.
	tooOld := scriptNamed(t, "valkey-server", "exec "+testenv.Program(t, "redis-server", "valkey-server")+` --rename-command ZMSCORE "" "$@"`)
	withOldRedis := m.command()
	withOldRedis.Env = append(withOldRedis.Env, "PATH="+tooOld)
	start(t, withOldRedis).expectFailure(t, 1, "cannot use "+tooOld+"/valkey-server", "6.2 or later")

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
	m := newMachine(t).start("--start-timeout", "5s", "--bundle", stock.bundles())
	m.storeBanAndProfile()
	want := records(t, m.ctl)
	m.upgradeTo(scriptAsProgram(t, "exec sleep 600"))
	m.awaitLog("was not ready within 5s", 1)
	if left := m.children("sleep"); len(left) > 0 {
		t.Errorf("the hung program is still running as %v", left)
	}
	m.killAll(m.children("tickyard"))
	m.awaitLog("the services have been restarted", 1) // The link still names the program that hangs.
	expectRecords(t, "after a hung upgrade and a crash", m.ctl, want)

	m.install(stock.dir())
	m.kill() // It returns when no child holds the output open either.
	expectRecords(t, "after kill -9 of the main process", m.start().ctl, want)
	m.terminate(t)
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

// fillDisk takes all of a small disk's free space, and returns a function that gives it back.
func fillDisk(t *testing.T, disk string) (free func()) {
	filler := must(os.Create(filepath.Join(disk, "filler")))
	defer filler.Close()
	if _, err := filler.Write(make([]byte, 32<<20)); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk ended with %v, want no space left", err)
	}
	return func() {
		if err := os.Remove(filler.Name()); err != nil {
			t.Fatal(err)
		}
	}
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
	m.awaitLog("wrote a backup", strings.Count(m.stderr.String(), "wrote a backup")+2)

	free := fillDisk(t, disk)
	m.awaitLog("the disk of the data folder is full", 1)
	m.awaitLog("the backup failed, and the earlier ones are kept", 1)
	m.awaitLog("No space left on device", 1) // Redis has met the full disk too.
	if got := sortedLines(m.newestBackup()); got != want {
		t.Errorf("the newest backup has\n%s\nwant\n%s", got, want)
	}
	free()
	m.awaitLog("AOF write error looks solved", 1)
	m.ctl("players", "ban", "latecomer")
	want = records(t, m.ctl)
	m.awaitLog("has space again", 1)

	free = fillDisk(t, disk)
	m.awaitLog("the disk of the data folder is full", 2)
	m.terminate(t)
	start(t, m.command()).expectFailure(t, 1, "is full", "free some space")
	free()
	expectRecords(t, "after a full disk", m.start().ctl, want)
	m.terminate(t)
}
