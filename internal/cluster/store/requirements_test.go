package store

import (
	"errors"
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2"

	"github.com/tickyard/tickyard/internal/testenv"
)

func expectUnsupported(t *testing.T, url, want string) {
	t.Helper()
	if _, err := Open(t.Context(), url); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want ErrUnsupported with %q", err, want)
	}
}

func TestOpenRefusesARedisThatLacksTheCommandsOf62(t *testing.T) {
	expectUnsupported(t, testenv.RealRedis(t, "--rename-command", "ZMSCORE", ""), "needs Redis 6.2 or later")
}

func TestOpenTakesOnlyDatabase0OfAValkeyCluster(t *testing.T) {
	t.Parallel()
	url := testenv.ValkeyCluster(t)
	countInManySlots(t, openOrFail(t, url+"/0"), 1)
	expectUnsupported(t, url+"/1", "only database 0")
	expectUnsupported(t, url+"/99", "only database 0")
}

func TestARedisWithNoAppendOnlyFileIsNoticed(t *testing.T) {
	s := openOrFail(t, testenv.RealRedis(t))
	if !s.AOFDisabled(t.Context()) {
		t.Error("a Redis with its default settings is taken to have an append-only file")
	}
	if err := s.redis.ConfigSet(t.Context(), "appendonly", "yes").Err(); err != nil {
		t.Fatal(err)
	}
	if s.AOFDisabled(t.Context()) {
		t.Error("a Redis with appendonly yes is taken to have no append-only file")
	}
	if openOrFail(t, "redis://"+miniredis.RunT(t).Addr()).AOFDisabled(t.Context()) {
		t.Error("the embedded Redis of dev, which does not say, causes a warning")
	}
}

func TestAFullRedis62IsRecognizedByItsScriptsError(t *testing.T) {
	const full = "ERR Error running script (call to f_3ddb): @user_script:23: @user_script: 23: -OOM command not allowed when used memory > 'maxmemory'."
	for err, want := range map[error]bool{errors.New(full): true, errors.New("ERR Error running script"): false, nil: false} {
		if got := IsFull(err); got != want {
			t.Errorf("IsFull(%v) is %t, want %t", err, got, want)
		}
	}
}
