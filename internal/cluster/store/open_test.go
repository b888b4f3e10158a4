package store

import (
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/testenv"
)

func openOrFail(t *testing.T, url string, options ...Option) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// openFails wants an error of one line, with some words and no password in it.
func openFails(t *testing.T, want, url string, options ...Option) {
	t.Helper()
	s, err := Open(t.Context(), url, options...)
	if err == nil {
		s.Close()
		t.Errorf("%s opened; want %q", url, want)
	} else if said := err.Error(); !strings.Contains(said, want) || strings.Contains(said, "\n") || strings.Contains(said, "hunter2") {
		t.Errorf("%s: %q; want one line with %q and no password", url, said, want)
	}
}

// countInManySlots adds one to counters all over a Cluster, with a script.
func countInManySlots(t *testing.T, s *Store, want int) {
	t.Helper()
	count := redis.NewScript(`return redis.call('INCR', KEYS[1])`)
	for i := range 20 {
		if n, err := count.Run(t.Context(), s.redis, []string{fmt.Sprintf("tickyard:{%d}", i)}).Int(); n != want || err != nil {
			t.Fatalf("counter %d is %d, %v; want %d", i, n, err, want)
		}
	}
}

func TestOpenRunsScriptsOnEachRedis(t *testing.T) {
	for range 2 { // the second time, on servers that have been used
		onEachURL(t, func(t *testing.T, url string) { countInManySlots(t, openOrFail(t, url), 1) })
	}
}

func TestOpenReadsURLs(t *testing.T) {
	for url, want := range map[string]redis.UniversalOptions{
		"redis://a":                   {Addrs: []string{"a:6379"}},
		"redis://secret@a:1/3\n":      {Addrs: []string{"a:1"}, Password: "secret", DB: 3},
		"redis://u:p%2F,@@[::1]:1,b/": {Addrs: []string{"[::1]:1", "b:6379"}, Username: "u", Password: "p/,@"},
		"redis://a?pool_size=7":       {Addrs: []string{"a:6379"}, PoolSize: 7},
		"redis://:p@a,b:2/1?master=m&sentinel_user=s&sentinel_password=q%26": {
			Addrs: []string{"a:26379", "b:2"}, Password: "p", DB: 1, MasterName: "m", SentinelUsername: "s", SentinelPassword: "q&",
		},
	} {
		if got, err := parseRedisURL(url); err != nil || fmt.Sprint(*got) != fmt.Sprint(want) {
			t.Errorf("%q is read as %+v, %v", url, got, err)
		}
	}
	for _, url := range []string{
		"", "a:6379", "http://a", "redis://", "redis://a,", "redis://a:port", "redis://a/-1", "redis://a?pool_size=0",
		"redis://u:1/hunter2@a", "redis://u:1?hunter2@a", "redis://u:1#hunter2@a", "redis://:hunter2%@a", "redis://:hunter2",
		"redis://a?sentinel_password=hunter2", "redis://a?tls_server_name=a",
	} {
		if _, err := parseRedisURL(url); !errors.Is(err, ErrURL) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v; want ErrURL and no password", url, err)
		}
	}
}

func TestOpenWithPasswordsAndUsers(t *testing.T) {
	url := testenv.SecureRedis(t, nil)
	as := func(user string) string { return strings.Replace(url, ":"+testenv.RedisPassword+"@", user, 1) }
	admin := openOrFail(t, url).redis
	if err := admin.Do(t.Context(), "ACL", "SETUSER", "game", "on", ">hunter2/@", "~tickyard:*", "+@all", "-@dangerous").Err(); err != nil {
		t.Fatal(err)
	}
	countInManySlots(t, openOrFail(t, as("game:hunter2%2F%40@")), 1)
	countInManySlots(t, openOrFail(t, url+"/2"), 1)
	for _, user := range []string{"", ":hunter2@", "hunter2@", "game:hunter2@"} {
		openFails(t, "the password is wrong or missing", as(user))
	}
	openFails(t, "this is a single server", url+","+testenv.FreeAddress(t))
	openFails(t, "connection refused", "redis://:hunter2@"+testenv.FreeAddress(t))
}

func TestOpenWithTLS(t *testing.T) {
	certs := testenv.NewCertificates(t)
	url := testenv.SecureRedis(t, certs)
	countInManySlots(t, openOrFail(t, url, WithTLS(certs.Client)), 1)

	openFails(t, "certificate", url)
	openFails(t, "unknown authority", url, WithTLS(testenv.NewCertificates(t).Client))
	openFails(t, "cannot reach", url, WithTLS(&tls.Config{RootCAs: certs.Client.RootCAs}))
	openFails(t, "redis.example", url+"?tls_server_name=redis.example", WithTLS(certs.Client))
	plain := strings.Replace(url, "rediss:", "redis:", 1)
	openFails(t, "wants TLS", plain)
	openFails(t, "must start with rediss://", plain, WithTLS(certs.Client))
}

func TestOpenFindsAClusterFromAnyNode(t *testing.T) {
	t.Parallel()
	certs := testenv.NewCertificates(t)
	url := testenv.RedisCluster(t, certs)
	first, _, _ := strings.Cut(url, ",")
	oneDown := strings.Replace(url, "@", "@"+testenv.FreeAddress(t)+",", 1)
	for i, url := range []string{url, first, oneDown} {
		countInManySlots(t, openOrFail(t, url, WithTLS(certs.Client)), i+1)
	}
	openFails(t, "cluster mode", url+"/1", WithTLS(certs.Client))
	openFails(t, "the password is wrong", strings.Replace(oneDown, testenv.RedisPassword, "hunter2", 1), WithTLS(certs.Client))
}

func TestOpenFollowsASentinelFailover(t *testing.T) {
	t.Parallel()
	certs := testenv.NewCertificates(t)
	sentinels := testenv.RedisSentinels(t, certs)
	url, secure := sentinels.URL, WithTLS(certs.Client)
	for _, c := range []struct{ pattern, with, want string }{
		{testenv.RedisPassword, "hunter2", "the password is wrong"},
		{testenv.SentinelPassword, "hunter2", "sentinel_password"},
		{`master=\w+`, "master=other", `no master named "other"`},
		{`:[\w-]+@(.*)\?.*`, ":" + testenv.SentinelPassword + "@$1", "needs ?master=NAME"},
		{`@.*\?`, "@" + strings.Join(slices.Repeat([]string{testenv.FreeAddress(t)}, 2), ",") + "?", "connection refused"},
	} {
		openFails(t, c.want, regexp.MustCompile(c.pattern).ReplaceAllString(url, c.with), secure)
	}

	s := openOrFail(t, url, secure)
	countInManySlots(t, s, 1)
	sentinels.FailOver(t)
	testenv.Await(t, "a write to the new master", func() bool { return s.redis.Set(t.Context(), "tickyard:up", 1, 0).Err() == nil })
	countInManySlots(t, s, 2)
}
