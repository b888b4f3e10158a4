//go:build e2e

package kube

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// expectBackupToRestore follows docs/deploying.md, on a release that has testdata/backup.yaml.
func (s *site) expectBackupToRestore(t *testing.T, program string) {
	ctl := func(args ...string) string {
		return run(t, append([]string{"env", "TICKYARD_ADMIN_TOKEN=" + s.adminToken, program, "ctl", "--url", s.admin}, args...)...)
	}
	const player = "in-the-backup"
	ctl("players", "ban", player)
	s.kubectl(t, "create", "job", "first-backup", "--from", "cronjob/tickyard-backup")
	s.kubectl(t, "wait", "job/first-backup", "--for", "condition=Complete", "--timeout", patience.String())
	ctl("players", "unban", player)
	expect.Equal(t, "the ban is listed before the import", strings.Contains(ctl("players", "bans"), player), false)

	s.kubectl(t, "apply", "-f", root+"/helm/examples/backup-reader.yaml")
	s.kubectl(t, "wait", "pod/backup-reader", "--for", "condition=Ready", "--timeout", patience.String())
	files := strings.Fields(s.kubectl(t, "exec", "backup-reader", "--", "sh", "-c", "ls /backups/*.jsonl"))
	if len(files) != 1 || !strings.HasPrefix(files[0], "/backups/tickyard-") {
		t.Fatalf("the volume has %q, want one file that is named after its time", files)
	}
	fetched := filepath.Join(t.TempDir(), "records.jsonl")
	check(t, os.WriteFile(fetched, []byte(s.kubectl(t, "exec", "backup-reader", "--", "cat", files[0])), 0o600))
	ctl("import", fetched)
	expect.Equal(t, "the ban is listed after the import", strings.Contains(ctl("players", "bans"), player), true)
}
