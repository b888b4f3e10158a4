package backup

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
)

const (
	formatLine = `{"tickyard_records":1}` + "\n"
	adaErased  = `{"erasure":{"player":"ada","by":"operator","at":"1999-12-31T00:00:00Z"}}` + "\n"
	boErased   = `{"erasure":{"player":"bo","by":"operator","at":"1999-01-01T00:00:00Z"}}` + "\n"
	adaProfile = `{"profile":{"player":"ada","revision":1,"data":{}}}` + "\n"

	beforeErasure = formatLine + boErased + adaProfile + `{"count":2}` + "\n"
	afterErasure  = formatLine + adaErased + boErased + adaProfile + `{"count":3}` + "\n"
)

var adasErasure = erasures.Erasure{Player: "ada", By: "operator", At: time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC)}

// fakeErasures fit in one page, and count how often they are read.
type fakeErasures struct {
	mu       sync.Mutex
	all      []erasures.Erasure
	revision string
	reads    int
}

func (f *fakeErasures) List(context.Context, string, int) ([]erasures.Erasure, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads++
	return f.all, nil
}

func (f *fakeErasures) Revision(context.Context) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.revision, nil
}

// replace returns how often the earlier erasures were read.
func (f *fakeErasures) replace(revision string, all ...erasures.Erasure) (reads int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.revision, f.all = revision, all
	return f.reads
}

// afterErasingAda returns a schedule that makes no backups, in a cluster that knows of only that erasure.
func afterErasingAda(t *testing.T) Schedule {
	s := hourly(t)
	s.Every = 0
	s.Erasures = &fakeErasures{all: []erasures.Erasure{adasErasure}}
	return s
}

func writeBackup(t *testing.T, s Schedule, age time.Duration, text string) (path string) {
	path = filepath.Join(s.Dir, time.Now().UTC().Add(-age).Format(nameLayout))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s has\n%s(%v), want\n%s", filepath.Base(path), got, err, want)
	}
}

func TestAnErasureReachesEveryOlderBackupThatIsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := afterErasingAda(t)
		empty := writeBackup(t, s, 3*time.Hour, formatLine+`{"count":0}`+"\n")
		whole := writeBackup(t, s, 2*time.Hour, beforeErasure)
		cutShort := writeBackup(t, s, time.Hour, formatLine+adaProfile)
		go s.Run(t.Context())
		time.Sleep(2 * checkErasuresEvery)
		synctest.Wait()
		expectFile(t, empty, formatLine+adaErased+`{"count":1}`+"\n")
		expectFile(t, whole, afterErasure)
		expectFile(t, cutShort, formatLine+adaProfile)
		if entries, _ := os.ReadDir(s.Dir); len(entries) != 3 {
			t.Errorf("the folder has %v, want only the three backups", entries)
		}
	})
}

func TestAnErasureWaitsForSpaceOnTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := afterErasingAda(t)
		freedAt := time.Now().Add(time.Minute)
		s.Spare = func(string) (int64, error) { return int64(time.Since(freedAt)), nil }
		path := writeBackup(t, s, time.Hour, beforeErasure)
		go s.Run(t.Context())
		time.Sleep(time.Minute)
		synctest.Wait()
		expectFile(t, path, beforeErasure)
		time.Sleep(retryAfter)
		synctest.Wait()
		expectFile(t, path, afterErasure)
	})
}

func TestErasuresAreReadOnlyWhenTheyChangeOrAreOld(t *testing.T) {
	for revision, delay := range map[string]time.Duration{"new": checkErasuresEvery, "": retryAfter} {
		synctest.Test(t, func(t *testing.T) {
			s, stored := afterErasingAda(t), new(fakeErasures)
			s.Erasures = stored
			path := writeBackup(t, s, time.Hour, beforeErasure)
			go s.Run(t.Context())
			time.Sleep(time.Minute)
			synctest.Wait()
			if reads := stored.replace(revision, adasErasure); reads != 1 {
				t.Errorf("the erasures were read %d times in a minute with no change, want once", reads)
			}
			time.Sleep(delay)
			synctest.Wait()
			expectFile(t, path, afterErasure)
		})
	}
}
