package testenv

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
)

// The passwords in the URLs of SecureRedis, RedisSentinels and RedisCluster.
const (
	RedisPassword    = "redis-hunter2"
	SentinelPassword = "sentinel-hunter2"
)

const masterName = "tickyard"

// SecureRedis runs a Redis with a password until the test ends, and returns
// its URL. Here and below, certs may be nil; if it is not, the servers speak
// only TLS and ask for a client certificate.
func SecureRedis(tb testing.TB, certs *Certificates) string {
	tb.Helper()
	s := &redisSet{certs: certs}
	tb.Cleanup(s.stop)
	s.startSingle(tb)
	return s.url
}

// RedisCluster runs a Cluster of three masters until the test ends, and
// returns a URL that names them all.
func RedisCluster(tb testing.TB, certs *Certificates) string {
	tb.Helper()
	s := &redisSet{certs: certs}
	tb.Cleanup(s.stop)
	s.startCluster(tb)
	return s.url
}

// ValkeyCluster is like [RedisCluster], but runs Valkey, whose Cluster can have more than one
// database. This one has two.
func ValkeyCluster(tb testing.TB) string {
	tb.Helper()
	s := &redisSet{program: CondaProgram(tb, "valkey-server"), config: "cluster-databases 2"}
	tb.Cleanup(s.stop)
	s.startCluster(tb)
	return s.url
}

// Sentinels are three sentinels that watch a master and its replica.
type Sentinels struct {
	URL string
	set *redisSet
}

// RedisSentinels runs Sentinels until the test ends.
func RedisSentinels(tb testing.TB, certs *Certificates) Sentinels {
	tb.Helper()
	s := &redisSet{certs: certs}
	tb.Cleanup(s.stop)
	s.startSentinels(tb)
	return Sentinels{s.url, s}
}

// FailOver lets the replica catch up, kills the master, and waits until every
// sentinel names the replica in its place. It can be called once.
func (s Sentinels) FailOver(tb testing.TB) {
	tb.Helper()
	ctx, master, replica := context.Background(), s.set.masters[0], s.set.replica
	written := master.offset()
	Await(tb, "the replica to catch up", func() bool { return replica.offset() >= written })
	master.stop()
	// Ordering the failover spares the test an election, which can be split.
	Await(tb, "a sentinel to start the failover", func() bool {
		return s.set.sentinels[0].Do(ctx, "SENTINEL", "FAILOVER", masterName).Err() == nil
	})
	for _, sentinel := range s.set.sentinels {
		Await(tb, "the sentinels to name the new master", func() bool {
			address, _ := sentinel.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName).StringSlice()
			return len(address) == 2 && address[1] == replica.port
		})
	}
}

// A redisSet is the servers behind one URL.
type redisSet struct {
	program string        // redis-server if empty
	config  string        // more lines for every server
	certs   *Certificates // or nil
	url     string

	all, masters, sentinels []*redisServer
	replica                 *redisServer
}

func (s *redisSet) startSingle(tb testing.TB) {
	s.masters = append(s.masters, s.start(tb, RedisPassword, ""))
	s.url = s.urlOf(s.masters)
}

func (s *redisSet) startSentinels(tb testing.TB) {
	s.startSingle(tb)
	master := s.masters[0]
	s.replica = s.start(tb, RedisPassword, fmt.Sprintf("replicaof 127.0.0.1 %s\nmasterauth %s", master.port, RedisPassword))
	Await(tb, "the replica to join", func() bool {
		return strings.Contains(s.replica.Info(context.Background(), "replication").Val(), "master_link_status:up")
	})
	config := fmt.Sprintf("sentinel monitor %[1]s 127.0.0.1 %[2]s 2\nsentinel auth-pass %[1]s %[3]s", masterName, master.port, RedisPassword)
	for range 3 {
		s.sentinels = append(s.sentinels, s.start(tb, SentinelPassword, config, "--sentinel"))
	}
	for _, sentinel := range s.sentinels {
		Await(tb, "the sentinels to find the replica", func() bool {
			replicas, _ := sentinel.Do(context.Background(), "SENTINEL", "REPLICAS", masterName).Slice()
			return len(replicas) > 0
		})
	}
	s.url = s.urlOf(s.sentinels) + "?master=" + masterName + "&sentinel_password=" + SentinelPassword
}

func (s *redisSet) startCluster(tb testing.TB) {
	const nodes, slots = 3, 16384
	ctx := context.Background()
	for i := range nodes {
		_, busPort, _ := net.SplitHostPort(FreeAddress(tb))
		node := s.start(tb, RedisPassword, "cluster-enabled yes\ncluster-port "+busPort)
		check(tb, node.Do(ctx, "CLUSTER", "SET-CONFIG-EPOCH", i+1).Err())
		check(tb, node.ClusterAddSlotsRange(ctx, i*slots/nodes, (i+1)*slots/nodes-1).Err())
		for _, earlier := range s.masters {
			check(tb, earlier.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", node.port, busPort).Err())
		}
		s.masters = append(s.masters, node)
	}
	for _, node := range s.masters {
		Await(tb, "the Cluster to form", func() bool { return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") })
	}
	s.url = s.urlOf(s.masters)
}

func (s *redisSet) urlOf(servers []*redisServer) string {
	scheme := "redis"
	if s.certs != nil {
		scheme = "rediss"
	}
	var hosts []string
	for _, server := range servers {
		hosts = append(hosts, server.Options().Addr)
	}
	return scheme + "://:" + RedisPassword + "@" + strings.Join(hosts, ",")
}

func (s *redisSet) stop() {
	for _, server := range s.all {
		server.stop()
	}
}

// A redisServer is one process, and a client of it.
type redisServer struct {
	*redis.Client
	port string
	stop func()
}

// offset returns how far the server has come in the stream of replication.
func (r *redisServer) offset() (n int64) {
	_, text, _ := strings.Cut(r.Info(context.Background(), "replication").Val(), "master_repl_offset:")
	_, _ = fmt.Sscan(text, &n)
	return n
}

// tether runs a program until standard input closes, and then removes the
// folder $0. So a server cannot outlive the test binary, however that ends.
const tether = `trap '' INT TERM; "$@" & read -r _; kill -9 $!; wait; rm -rf "$0"`

// start adds a server to the set, and waits until it answers.
func (s *redisSet) start(tb testing.TB, password, config string, args ...string) *redisServer {
	tb.Helper()
	program, shell := Program(tb, cmp.Or(s.program, "redis-server")), Program(tb, "sh")
	options := &redis.Options{Addr: FreeAddress(tb), Password: password, MaxRetries: -1, DialerRetries: 1}
	_, port, _ := net.SplitHostPort(options.Addr)
	lines := []string{"bind 127.0.0.1", `save ""`, "repl-diskless-sync-delay 0", "requirepass " + password, s.config, config}
	if c := s.certs; c == nil {
		lines = append(lines, "port "+port)
	} else {
		options.TLSConfig = c.Client
		lines = append(lines, "port 0", "tls-port "+port, "tls-replication yes", "tls-cluster yes",
			fmt.Sprintf("tls-ca-cert-file %q\ntls-cert-file %q\ntls-key-file %q", c.CA, c.Cert, c.Key))
	}
	dir, err := os.MkdirTemp("", "tickyard-redis-")
	check(tb, err)
	file := filepath.Join(dir, "redis.conf")
	check(tb, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))

	cmd := exec.Command(shell, append([]string{"-c", tether, dir, program, file}, args...)...)
	cmd.Dir = dir
	stdin, err := cmd.StdinPipe()
	check(tb, err)
	check(tb, cmd.Start())
	client := redis.NewClient(options)
	server := &redisServer{client, port, sync.OnceFunc(func() { client.Close(); stdin.Close(); _ = cmd.Wait() })}
	s.all = append(s.all, server)
	awaitListener(tb, "redis-server", options.Addr)
	Await(tb, "redis-server to answer", func() bool { return client.Ping(context.Background()).Err() == nil })
	return server
}
