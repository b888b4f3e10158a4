//go:build e2e && linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestServeAsARegionUpgradesAndBacksUpTheSharedRecords(t *testing.T) {
	t.Parallel()
	const password = "the-records-stores-password"
	recordsURL := strings.Replace(testenv.RealRedis(t, "--requirepass", password), "redis://", "redis://:"+password+"@", 1)
	config := writeConfig(t, `{queues: [{name: bumper}], regions: [{name: eu, url: "https://eu.test"}, {name: us, url: "https://us.test"}]}`)
	eu := newMachine(t).start("--config", config, "--region", "eu", "--records-redis", recordsURL, "--backup-every", "1s", "--log-level", "debug")
	if want := "This is the region eu. All regions need the same secret, which is in " + filepath.Join(eu.data, "secret"); !strings.Contains(eu.stdout.String(), want) {
		t.Errorf("the banner is\n%s\nwant it to have %q", eu.stdout.String(), want)
	}

	t.Log("us is given eu's secret, and is upgraded while it is closed")
	us := newMachine(t)
	succeed(t, exec.Command("install", "-D", "-m", "600", filepath.Join(eu.data, "secret"), filepath.Join(us.data, "secret")))
	us.start("--config", config, "--region", "us", "--records-redis", recordsURL, "--backup-every", "0")
	eu.ctl("regions", "close", "us")
	us.upgradeTo(stock.dir())
	us.awaitLog("the old program has exited", 1)
	testenv.Await(t, "eu to see that us is still closed", func() bool { return strings.Contains(eu.ctl("regions"), "closed") })
	if pods := eu.ctl("--region", "us", "pods", "list"); !strings.Contains(pods, "ready") {
		t.Errorf("after the upgrade us has these pods, want one that is ready:\n%s", pods)
	}

	t.Log("a ban that is made in us reaches eu's backups")
	us.ctl("players", "ban", "ada")
	testenv.Await(t, "a backup of the ban", func() bool {
		backup := eu.newestBackup()
		return backup != "" && strings.Contains(sortedLines(backup), `{"ban":{"player":"ada"`)
	})
	for _, m := range []*machine{eu, us} {
		m.terminate(t)
		if output := m.stdout.String() + m.stderr.String(); strings.Contains(output, password) {
			t.Errorf("serve printed the records store's password:\n%s", output)
		}
	}
}
