//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBotsPlayThroughASentinelFailover(t *testing.T) {
	t.Parallel()
	sentinels := testenv.RedisSentinels(t, nil)
	playMatchesAround(t, sentinels.URL, func() { sentinels.FailOver(t) })
}

func TestBotsPlayOnARedisCluster(t *testing.T) {
	t.Parallel()
	playMatchesAround(t, testenv.RedisCluster(t, nil), func() {})
}

// playMatchesAround has the same processes form, play and finish matches before and
// after an event, while a long match goes on throughout and is then moved.
func playMatchesAround(t *testing.T, redisURL string, event func()) {
	b, address := backing{redisURL, testenv.RealNATS(t)}, testenv.FreeAddress(t)
	const queues = `queues:
  - {name: quick, game: bumper, teams: 2, min_players: 2, options: {seconds: 1}}
  - {name: long, game: bumper, teams: 2, min_players: 2, options: {seconds: 180, goals: 99}}`
	config := writeConfig(t, queues)
	_, matchmaker := b.service(t, "matchmaker", "--config", config)
	b.service(t, "gateway", "--listen", address)
	first, firstOps := b.service(t, "roomd", "--listen", "127.0.0.1:0")
	long := startLoadtest(t, address, 2, "--queue", "long", "--duration", "10m")
	awaitPlayers(t, firstOps, 2)
	quick := startLoadtest(t, address, 2, "--queue", "quick", "--duration", "10m")
	awaitTwoMatches := func() {
		const formed = "tickyard_matchmaker_matches_total"
		before := metric(t, matchmaker, formed)
		testenv.Await(t, "two more matches", func() bool { return metric(t, matchmaker, formed) >= before+2 })
	}

	awaitTwoMatches()
	event()
	awaitTwoMatches()

	b.service(t, "roomd", "--listen", "127.0.0.1:0")
	stopCleanly(t, first)
	interrupt(t, quick)
	interrupt(t, long)
	if finished := finishLoadtest(t, quick).MatchesFinished; finished < 2 {
		t.Errorf("%d quick matches finished, want at least 2", finished)
	}
	if finishLoadtest(t, long).MatchesFinished != 0 {
		t.Error("the long match finished, want it to go on throughout")
	}
}

func TestAFullRedisShedsCheckpointsAndAnEvictingOneIsWarnedOf(t *testing.T) {
	t.Parallel()
	b, address := startBacking(t), testenv.FreeAddress(t)
	direct := redis.NewClient(must(redis.ParseURL(b.redis)))
	defer direct.Close()
	configure := func(policy string, limit int) {
		must(direct.Do(t.Context(), "config", "set", "maxmemory-policy", policy, "maxmemory", limit).Result())
	}
	configure("allkeys-lru", 1<<30)
	dev := startDev(t, address, "--redis", b.redis)
	run := startLoadtest(t, address, 2, "--queue", "duel", "--duration", "10m")
	checkpoints := func(n int) func() bool {
		return func() bool { return len(must(direct.Keys(t.Context(), "*:checkpoint").Result())) == n }
	}
	testenv.Await(t, "a checkpoint", checkpoints(1))
	configure("noeviction", 1)
	testenv.Await(t, "the checkpoint to be deleted", checkpoints(0))
	configure("noeviction", 0)
	testenv.Await(t, "the checkpoint to be back", checkpoints(1))
	interrupt(t, run)
	finishLoadtest(t, run)
	expectText(t, "the log", dev.stderr.String(), "policy=allkeys-lru", "nearly full")
}

func TestAnOldRedisIsRefusedWithoutWaiting(t *testing.T) {
	t.Parallel()
	old := testenv.RealRedis(t, "--rename-command", "ZMSCORE", "")
	start(t, tickyard("matchmaker", "--redis", old, "--connect-for", "1h")).expectFailure(t, 1, "needs Redis 6.2 or later")
}

func TestARedisWithNoAppendOnlyFileIsWarnedOf(t *testing.T) {
	t.Parallel()
	matchmaker, ops := startBacking(t).service(t, "matchmaker")
	testenv.Await(t, "the warning in the log", func() bool { return strings.Contains(matchmaker.stderr.String(), "set appendonly to yes") })
	testenv.Await(t, "the alert's metric", func() bool { return metric(t, ops, "tickyard_matchmaker_redis_aof_disabled") == 1 })
}

func TestTheConsoleWarnsOfARedisWithNoAppendOnlyFile(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		c := openConsole(t)
		c.do(chromedp.Navigate(c.url() + "#token=" + adminToken))
		c.awaitText("Redis has no append-only file")
	})
}
