package statslog

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestRotationSplitsNoLineAndLosesNone(t *testing.T) {
	dir := t.TempDir()
	file := Rotating(filepath.Join(dir, "stats.jsonl"), 1)
	w := NewWriter(file, slog.New(slog.DiscardHandler))
	const lines = 6000
	for range lines {
		w.Write(Line{Event: Stats, Second: &Second{Link: WebRTC}})
	}
	expect.Equal(t, "the error of closing", errors.Join(w.Close(), file.Close()), nil)
	names, _ := filepath.Glob(filepath.Join(dir, "stats*.jsonl"))
	expect.Equal(t, "the number of files", len(names), 2)
	seconds := 0
	for _, name := range names {
		text, _ := os.ReadFile(name)
		summaries, cut, err := Summarize(strings.NewReader(string(text)), Filter{})
		if err != nil || cut != 0 {
			t.Fatalf("%s has %d lines cut short and the error %v, want neither", name, cut, err)
		}
		seconds += summaries[0].Seconds
	}
	expect.Equal(t, "the lines in all files", seconds, lines)
}

func TestAFilterChoosesAPlayerAndATime(t *testing.T) {
	const log = `{"v":1,"event":"stats","time":"2027-01-05T18:00:00Z","player":"ada","link":"webrtc"}
{"v":1,"event":"stats","time":"2027-01-05T18:01:00Z","player":"ada","link":"webrtc"}
{"v":1,"event":"stats","time":"2027-01-05T18:01:00Z","player":"bo","link":"webrtc"}`
	minute := time.Date(2027, 1, 5, 18, 1, 0, 0, time.UTC)
	for filter, want := range map[Filter]int{{}: 3, {Player: "ada"}: 2, {Since: minute}: 2, {Until: minute}: 1, {Player: "ada", Since: minute}: 1} {
		summaries, _, _ := Summarize(strings.NewReader(log), filter)
		if summaries[0].Seconds != want {
			t.Errorf("%+v chose %d lines, want %d", filter, summaries[0].Seconds, want)
		}
	}
}
