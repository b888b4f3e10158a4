package helm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// runScript runs a container's shell command with other arguments, which name a test's own files.
func runScript(t *testing.T, container any, args ...string) error {
	t.Helper()
	var command []string
	for _, word := range at(container, "command").([]any) {
		command = append(command, word.(string))
	}
	return exec.CommandContext(t.Context(), testenv.Program(t, command[0]), append(command[1:], args...)...).Run()
}

func TestABackupReachesAdminAndKeepsTheNewestFiles(t *testing.T) {
	r := render(t, "--set", "backup.enabled=true,backup.claim=mine,backup.keep=2")
	pod := at(r["CronJob/tickyard-backup"], "spec", "jobTemplate", "spec", "template", "spec")
	export, rotate := at(pod, "initContainers", 0), at(pod, "containers", 0)
	expect.Equal(t, "the export", fmt.Sprint(at(export, "args")), "[ctl export /backups/new.jsonl --url=http://tickyard-admin:8081]")
	expect.Equal(t, "the rotation's arguments", fmt.Sprint(at(rotate, "args")), "[/backups 2]")
	expect.Equal(t, "the claim", at(pod, "volumes", 0, "persistentVolumeClaim", "claimName"), "mine")
	if policy := r.text("NetworkPolicy/tickyard-admin"); !strings.Contains(policy, "component: backup") {
		t.Errorf("admin's policy does not let the backup in:\n%s", policy)
	}

	dir := t.TempDir()
	write := func(name string) { check(t, os.WriteFile(filepath.Join(dir, name), []byte(name+" "), 0o600)) }
	contents := func() (all string) {
		entries, err := os.ReadDir(dir)
		check(t, err)
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			check(t, err)
			all += string(text)
		}
		return all
	}
	for _, name := range []string{"tickyard-20010101T000000Z.jsonl", "tickyard-20020101T000000Z.jsonl", "notes.txt", ".tickyard-export-1"} {
		write(name)
	}
	before := contents()
	if runScript(t, rotate, dir, "1") == nil {
		t.Error("the rotation succeeded with no new export")
	}
	expect.Equal(t, "the files after no new export", contents(), before)

	write("new.jsonl")
	check(t, runScript(t, rotate, dir, "2"))
	expect.Equal(t, "the files after an export", contents(), "notes.txt tickyard-20020101T000000Z.jsonl new.jsonl ")
}

func TestABackupNeedsAClaimAndAdmin(t *testing.T) {
	wantRefusal(t, "backup.enabled=true", "needs backup.claim")
	wantRefusal(t, "backup.enabled=true,backup.claim=mine,admin.enabled=false", "needs admin.enabled")
}
