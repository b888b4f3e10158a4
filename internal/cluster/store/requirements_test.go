package store

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestOpenRefusesARedisThatLacksTheCommandsOf62(t *testing.T) {
	old := miniredis.RunT(t)
	old.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) (handled bool) {
		if command != "ZMSCORE" {
			return false
		}
		peer.WriteError("ERR unknown command `ZMSCORE`, with args beginning with: ")
		return true
	})
	openFails(t, "needs Redis 6.2 or later", "redis://"+old.Addr())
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
