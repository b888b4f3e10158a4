package virtual

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestRedisKeepsVirtualTime(t *testing.T) {
	w := newWorld(t)
	client := w.NewRedis().Direct()
	client.Set(t.Context(), "key", 1, time.Hour)
	w.Run(time.Hour - time.Millisecond)
	if left := client.PTTL(t.Context(), "key").Val(); left != time.Millisecond {
		t.Errorf("the key has %v to live, want 1ms", left)
	}
	w.Run(time.Millisecond)
	if client.Exists(t.Context(), "key").Val() != 0 {
		t.Error("the key outlived its hour")
	}
	if now := client.Time(t.Context()).Val(); !now.Equal(w.Now()) {
		t.Errorf("Redis's time is %v, want %v", now, w.Now())
	}
}

func TestARestartFromASnapshotLosesOnlyLaterWrites(t *testing.T) {
	w := newWorld(t)
	r := w.NewRedis()
	client := r.Client(w.NewProcess("p"))
	client.Set(t.Context(), "kept", 1, time.Hour)
	client.Set(t.Context(), "expired", 1, 30*time.Second)
	snapshot := w.Now()
	w.Run(time.Second)
	client.Del(t.Context(), "kept")
	client.Set(t.Context(), "lost", 1, 0)
	r.Stop()
	if client.Set(t.Context(), "refused", 1, 0).Err() == nil {
		t.Error("a stopped Redis took a write")
	}
	w.Run(time.Minute)
	lost := r.StartFrom(snapshot)
	keys := client.Keys(t.Context(), "*").Val()
	if !slices.Equal(keys, []string{"kept"}) || len(lost) != 2 {
		t.Errorf("Redis has %v and lost %v, want the key kept, and two writes lost", keys, lost)
	}
}

func TestACommandWhoseReplyIsLostRunsAgain(t *testing.T) {
	w := newWorld(t)
	r, p := w.NewRedis(), w.NewProcess("p")
	w.Path(r.Process, p).Loss = 1
	p.AfterFunc(time.Second, w.HealPaths)
	if n := r.Client(p).Incr(t.Context(), "n").Val(); n != 2 {
		t.Errorf("the counter is %d, want 2", n)
	}
}

func TestScriptsAnswerAsARealRedisDoes(t *testing.T) {
	options, err := redis.ParseURL(testenv.RealRedis(t))
	if err != nil {
		t.Fatal(err)
	}
	genuine := redis.NewClient(options)
	defer genuine.Close()
	simulated := newWorld(t).NewRedis().Direct()
	for _, source := range []string{
		`return {1, 'two', 3.9, true, false, {'nested'}, nil, 'after the nil'}`,
		`return false`,
		`return {}`,
		`return redis.call('SET', KEYS[1], 1700000000000 + ARGV[1])`,
		`return {redis.call('GET', KEYS[1]), redis.call('GET', 'missing') == false}`,
		`redis.call('HSET', 'hash', 'a', ARGV[2], 'b', 0.5) return redis.call('HMGET', 'hash', 'a', 'none', 'b')`,
		`redis.call('ZADD', 'set', 1700000000000, 'x', 1.5, 'y') return redis.call('ZRANGEBYSCORE', 'set', '-inf', '+inf', 'WITHSCORES')`,
		`return {string.format('%d', 1700000000123), tostring(3), cjson.decode('{"n": 4}').n, unpack(ARGV, 2)}`,
		`return redis.call('HGET', KEYS[1], 'of a string')`,
		`return redis.call('GET', false)`,
		`leaked = 1`,
		`return undefined`,
	} {
		run := func(client redis.Scripter) []any {
			reply, err := redis.NewScript(source).Run(t.Context(), client, []string{"key"}, 5, true).Result()
			return []any{reply, err != nil, fmt.Sprint(err) == string(redis.Nil)}
		}
		got, want := run(simulated), run(genuine)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave (reply, failed, nil) %v, want %v", source, got, want)
		}
	}
}
