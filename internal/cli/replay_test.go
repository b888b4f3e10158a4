package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

func runRelic(t *testing.T, args ...string) (status int, output string) {
	var out strings.Builder
	status = Program{Games: []bundle.Source{{Game: fixtures.Game}}, Stdout: &out, Stderr: &out}.Run(t.Context(), args)
	return status, out.String()
}

func TestReplayVerifySaysWhatAFileIsOrWhatIsWrongWithIt(t *testing.T) {
	sample, err := os.ReadFile("../files/replay/testdata/format1.replay")
	if err != nil {
		t.Fatal(err)
	}
	as := func(game, build string) []byte {
		file, _ := replay.Parse(sample)
		file.Game, file.Build = game, build
		return file.Encode()
	}
	good := as("relic", fixtures.Game.Build)
	for _, c := range []struct {
		data   []byte
		status int
		want   []string
	}{
		{good, exitSuccess, []string{"1200 ticks of relic", "restored after a crash", "recording was full", "everybody left"}},
		{good[:999], exitFailure, []string{"x.replay: it is cut short, after 999 of its"}},
		{as("relic", "old"), exitFailure, []string{`needs build "old" of relic`, fixtures.Game.Build}},
		{as("chess", "old"), exitFailure, []string{`the game "chess", which this program does not have`}},
	} {
		path := filepath.Join(t.TempDir(), "x.replay")
		if err := os.WriteFile(path, c.data, 0o644); err != nil {
			t.Fatal(err)
		}
		status, output := runRelic(t, "replay", "verify", path)
		for _, want := range c.want {
			if status != c.status || !strings.Contains(output, want) {
				t.Errorf("want %q, and got status %d: %s", want, status, output)
			}
		}
	}
}

func TestWrongReplayFlagsAreRefusedBeforeAPodStarts(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	dir := t.TempDir()
	for want, flags := range map[string][]string{
		`"8MB" is not a size`:                      {"--replay-max-size", "8MB"},
		`"9999999999TiB" is not a size`:            {"--replay-dir-size", "9999999999TiB"},
		"is 1GiB; it must be from 256KiB to 16MiB": {"--replay-max-size", "1024MiB"},
		"is 1MiB, and one replay may take 8MiB":    {"--replay-dir", dir, "--replay-dir-size", "1MiB"},
		"not both":                                 {"--replay-dir", dir, "--replay-bucket", "http://127.0.0.1/b"},
		"--replay-role needs --replay-bucket":      {"--replay-role"},
		"--replay-bucket: set AWS_ACCESS_KEY_ID":   {"--replay-bucket", "http://127.0.0.1/b"},
		"--replay-dir: mkdir replay.go":            {"--replay-dir", "replay.go/x"},
	} {
		if status, output := runRelic(t, append([]string{"roomd", "--listen", "127.0.0.1:0"}, flags...)...); status != exitUsage || !strings.Contains(output, want) {
			t.Errorf("want %q, and got status %d: %s", want, status, output)
		}
	}
}
