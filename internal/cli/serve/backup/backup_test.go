package backup

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func hourly(t *testing.T) Schedule {
	return Schedule{
		Dir: t.TempDir(), Every: time.Hour, Keep: 2, Log: slog.New(slog.DiscardHandler),
		Export:   func(_ context.Context, path string) error { return os.WriteFile(path, []byte("records"), 0o600) },
		Erasures: new(fakeErasures),
		Spare:    func(string) (int64, error) { return 1000, nil },
	}
}

// expectAfter runs a schedule for a while, and checks the times of day in its backups' names.
func expectAfter(t *testing.T, s Schedule, d time.Duration, times ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	s.Run(ctx)
	var want []string
	for _, at := range times {
		want = append(want, "records-20000101T"+at+"00Z.jsonl")
	}
	if got := s.list(); !slices.Equal(got, want) {
		t.Errorf("the backups are %q, want %q", got, want)
	}
}

func TestRestartsDoNotPutBackupsOffAndOnlyTheOldestAreRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := hourly(t)
		foreign := filepath.Join(s.Dir, "records-mine.jsonl")
		if err := os.WriteFile(foreign, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		expectAfter(t, s, 40*time.Minute, "0005")
		expectAfter(t, s, 40*time.Minute, "0005", "0105")
		expectAfter(t, s, time.Hour, "0105", "0205")
		if _, err := os.Stat(foreign); err != nil {
			t.Errorf("the operator's own file is gone: %v", err)
		}
	})
}

func TestAFailureOrAFullDiskRemovesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := hourly(t)
		expectAfter(t, s, 2*time.Hour, "0005", "0105")
		failing, full := s, s
		failing.Export = func(context.Context, string) error { return errors.New("no Redis") }
		full.Spare = func(string) (int64, error) { return 10, nil }
		expectAfter(t, failing, time.Hour, "0005", "0105")
		expectAfter(t, full, time.Hour, "0005", "0105")
		expectAfter(t, s, time.Minute, "0105", "0400")
	})
}
