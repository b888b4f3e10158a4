package store

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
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
