package admin

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// dump returns each key of a Redis with all that it holds. It knows nothing of the keys' layout.
func dump(t *testing.T, url string) map[string]string {
	var mu sync.Mutex
	all := map[string]string{}
	read := func(ctx context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range must(node.Keys(ctx, "*").Result()) {
			command := map[string][]any{
				"string": {"GET", key}, "hash": {"HGETALL", key}, "set": {"SMEMBERS", key},
				"zset": {"ZRANGE", key, 0, -1}, "stream": {"XRANGE", key, "-", "+"},
			}[node.Type(ctx, key).Val()]
			text := key + " " + fmt.Sprint(must(node.Do(ctx, command...).Result()))
			for _, encoded := range regexp.MustCompile(`[A-Za-z0-9+/]{16,}=*`).FindAllString(text, -1) {
				decoded, _ := base64.StdEncoding.DecodeString(encoded)
				text += string(decoded)
			}
			all[key] = text
		}
		return nil
	}
	first, _, _ := strings.Cut(strings.SplitN(url, "?", 2)[0], ",") // A cluster's URL lists several hosts.
	options := must(redis.ParseURL(first))
	node := redis.NewClient(options)
	defer node.Close()
	if node.ClusterInfo(t.Context()).Err() != nil {
		expect.Equal(t, "reading Redis", read(t.Context(), node), nil)
		return all
	}
	shards := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{options.Addr}, Password: options.Password})
	defer shards.Close()
	expect.Equal(t, "reading the cluster", shards.ForEachMaster(t.Context(), read), nil)
	return all
}

func expectAdaErased(t *testing.T, url string) {
	t.Helper()
	others := 0
	for key, text := range dump(t, url) {
		others += strings.Count(text, "Bo")
		expectNoText(t, text, "Lovelace")
		if !regexp.MustCompile(`^tickyard:\{(bans|audit|erasures)\}`).MatchString(key) {
			expectNoText(t, text, "studio/ada")
		}
	}
	expect.Above(t, "mentions of the other player", others, 0)
}

func TestErasureLeavesNoTraceAndNoBackupUndoesIt(t *testing.T) {
	for kind, url := range map[string]string{"single": testenv.RealRedis(t), "cluster": testenv.RedisCluster(t, nil)} {
		t.Run(kind, func(t *testing.T) {
			d := newDesk(t, url)
			result := d.play(ada, bo)
			old := d.backup()
			d.expectRefusal("no live pod", "matches", "create", "duel", ada.ID+"="+ada.Name, "bo") // It puts her name in the audit log.
			d.ctl("players", "ban", ada.ID)
			exported := d.ctl("players", "export", ada.ID)
			expectText(t, exported, ada.Name, `"coins":7`, result.ID, `"mu":27`, "ban-player")
			expectNoText(t, exported, `"bo"`, "127.0.0.1")

			d.expectRefusal("add --yes", "players", "erase", ada.ID)
			expectText(t, d.ctl("players", "erase", ada.ID, "--yes"), "Erased")
			expectAdaErased(t, url)
			expectText(t, d.ctl("matches", "show", result.ID), "Erased player", bo.Name)
			expectText(t, d.ctl("players", "bans"), ada.ID)

			d.ctl("import", old)
			expectAdaErased(t, url)
		})
	}
}

func TestBackupsCarryErasuresInEitherOrder(t *testing.T) {
	source := newDesk(t, testenv.RealRedis(t))
	source.play(ada, bo)
	old := source.backup()
	source.ctl("players", "erase", ada.ID, "--yes")
	recent := source.backup()
	for _, files := range [][]string{{old, recent}, {recent, old}} {
		url := testenv.RealRedis(t)
		target := newDesk(t, url)
		target.ctl("import", files[0])
		target.ctl("import", files[1])
		expectAdaErased(t, url)
	}

	returned := source.play(bo, ada)
	target := newDesk(t, testenv.RealRedis(t))
	target.ctl("import", source.backup())
	target.ctl("import", old)
	expectText(t, target.ctl("players", "export", ada.ID), `"mu":23`, `"coins":7`, returned.ID)
}

func TestARepeatedImportKeepsWhatAReturnedPlayerHasEarned(t *testing.T) {
	source := newDesk(t, testenv.RealRedis(t))
	source.play(ada, bo)
	source.ctl("players", "erase", ada.ID, "--yes")
	source.play(bo, ada)
	erased := must(source.Store.Records.Erasures.Get(t.Context(), ada.ID))

	target := newDesk(t, testenv.RealRedis(t))
	target.check(target.beginErasures(t.Context(), erased)) // The first import got only this far.
	target.ctl("import", source.backup())
	target.check(target.sweepPending(t.Context()))
	expectText(t, target.ctl("players", "export", ada.ID), `"mu":23`, `"coins":7`)
}

func TestErasureWaitsForARunningMatch(t *testing.T) {
	url := testenv.RealRedis(t)
	d := newDesk(t, url)
	room := d.start(ada, bo)
	d.check(d.beginErasures(t.Context(), erasures.ByPlayer{ada.ID: {Player: ada.ID, At: now()}}))
	for range 2 {
		d.check(d.sweepPending(t.Context()))
	}
	expectText(t, d.ctl("players", "erasures"), "not yet")

	d.finish(room)
	for range 2 {
		d.check(d.sweepPending(t.Context()))
	}
	expectNoText(t, d.ctl("players", "erasures"), "not yet")
	expectAdaErased(t, url)
}
