package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	timeout = 2 * time.Second
	// slotsMaxAge bounds how long a Cluster's dead master is taken for alive:
	// it cannot say that its slots have moved.
	slotsMaxAge = 2 * time.Second
)

// ErrURL reports a URL that names no Redis.
var ErrURL = errors.New("not a Redis URL")

// ErrUnsupported reports a Redis that answers, and that Tickyard cannot use. Trying again will not help.
var ErrUnsupported = errors.New("cannot use Redis")

func init() { logging.Disable() } // each failure comes back as an error as well

// An Option is a setting that a URL cannot hold.
type Option func(*redis.UniversalOptions) error

// WithTLS gives a rediss:// URL its authorities and its client certificate.
// With a nil config, the system's authorities are trusted.
func WithTLS(config *tls.Config) Option {
	return func(o *redis.UniversalOptions) error {
		if config == nil {
			return nil
		}
		if o.TLSConfig == nil {
			return fmt.Errorf("%w for TLS; with certificates it must start with rediss://", ErrURL)
		}
		name := o.TLSConfig.ServerName
		o.TLSConfig = config.Clone()
		o.TLSConfig.ServerName = cmp.Or(name, config.ServerName)
		return nil
	}
}

// Open connects to the Redis at a URL, which starts with rediss:// for TLS.
//
//	redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]           one server, or a node of a Cluster
//	redis://[[USER]:PASSWORD@]HOST,HOST...               nodes of a Cluster
//	redis://[[USER]:PASSWORD@]HOST,...[/DB]?master=NAME  sentinels
//
// The other parameters are sentinel_user, sentinel_password, tls_server_name
// and pool_size.
func Open(ctx context.Context, rawURL string, options ...Option) (*Store, error) {
	o, err := redisOptions(rawURL, options)
	if err != nil {
		return nil, err
	}
	o.DialTimeout, o.ReadTimeout = timeout, timeout
	client, err := openClient(ctx, o)
	if err != nil {
		return nil, err
	}
	return New(client), nil
}

func redisOptions(rawURL string, options []Option) (*redis.UniversalOptions, error) {
	o, err := parseRedisURL(rawURL)
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		if err := option(o); err != nil {
			return nil, err
		}
	}
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	return o, nil
}

// openClient connects to a Redis, and checks that Tickyard can use it.
func openClient(ctx context.Context, o *redis.UniversalOptions) (redis.UniversalClient, error) {
	client, err := connectRedis(ctx, o)
	switch {
	case errors.Is(err, ErrUnsupported):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("cannot reach Redis at %s: %w", redactedURL(o), explainRedis(err, o))
	case lacksCommands(ctx, client):
		client.Close()
		return nil, unsupported(o, "it is too old; Tickyard needs Redis 6.2 or later, or Valkey")
	}
	return client, nil
}

// A settingError says that a server has answered, and that the URL does not suit it.
type settingError string

func (e settingError) Error() string { return string(e) }

func unsupported(o *redis.UniversalOptions, why string) error {
	return fmt.Errorf("%w at %s: %s", ErrUnsupported, redactedURL(o), why)
}

// lacksCommands tries a read that came with Redis 6.2. A version number would say less: an ACL can
// hide it, and other implementations count in their own ways.
func lacksCommands(ctx context.Context, client redis.UniversalClient) bool {
	err := client.ZMScore(ctx, "tickyard:version-check", "").Err()
	return redis.HasErrorPrefix(err, "unknown command")
}

// connectRedis returns a client of the kind that the servers need.
func connectRedis(ctx context.Context, o *redis.UniversalOptions) (redis.UniversalClient, error) {
	if o.MasterName != "" {
		return pinged(ctx, redis.NewFailoverClient(o.Failover()))
	}
	mode, err := redisMode(ctx, o)
	switch {
	case err != nil:
		return nil, err
	case mode == "cluster" && o.DB != 0:
		// Valkey accepts the number, but the client for a Cluster would use database 0 all the same.
		return nil, unsupported(o, "in cluster mode Tickyard can use only database 0; take the number out of the URL")
	case mode == "cluster":
		cluster := o.Cluster()
		cluster.ClusterStateReloadInterval = slotsMaxAge
		return pinged(ctx, redis.NewClusterClient(cluster))
	case mode == "sentinel":
		return nil, settingError("it is a sentinel, so the URL needs ?master=NAME")
	case len(o.Addrs) > 1:
		return nil, settingError("several hosts must be a Cluster's nodes or sentinels, and this is a single server")
	}
	return pinged(ctx, redis.NewClient(o.Simple()))
}

func pinged(ctx context.Context, client redis.UniversalClient) (redis.UniversalClient, error) {
	if err := client.Ping(ctx).Err(); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

// redisMode asks the first host that answers what it is. It uses HELLO, which
// no ACL can forbid. The mode is empty for a proxy that does not know HELLO.
func redisMode(ctx context.Context, o *redis.UniversalOptions) (mode string, failure error) {
	for _, address := range o.Addrs {
		single := o.Simple()
		single.Addr, single.MaxRetries = address, -1
		single.DB = 0 // Every kind of server has this one.
		client, err := pinged(ctx, redis.NewClient(single))
		if err != nil {
			if failure == nil || isRefusal(err) { // a refusal says more than a host that is down
				failure = err
			}
			continue
		}
		reply, err := client.Do(ctx, "HELLO", 3).Result()
		client.Close()
		if err != nil && !isRefusal(err) {
			return "", err
		}
		fields, _ := reply.(map[any]any)
		mode, _ = fields["mode"].(string)
		return mode, nil
	}
	return "", failure
}

// isRefusal reports an error that Redis itself sent.
func isRefusal(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// explainRedis words a failure to connect as one line with no password in it.
func explainRedis(err error, o *redis.UniversalOptions) error {
	text := err.Error()
	refused := strings.Contains(text, "WRONGPASS") || strings.Contains(text, "NOAUTH")
	switch {
	case errors.Is(err, redis.Nil):
		return settingError(fmt.Sprintf("the sentinels know no master named %q", o.MasterName))
	case refused && strings.Contains(text, "sentinels"):
		return settingError("the sentinels want another sentinel_user or sentinel_password")
	case refused:
		return settingError("the user or the password is wrong or missing")
	case o.TLSConfig == nil && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)):
		return errors.New("it hung up, as it does if it wants TLS (rediss://)")
	}
	line, _, _ := strings.Cut(text, "\n")                   // each sentinel adds one
	line, _, _ = strings.Cut(line, ", with args beginning") // an unknown AUTH is quoted back
	if line != text {
		return errors.New(line)
	}
	return err
}

func redactedURL(o *redis.UniversalOptions) string {
	scheme, user := "redis://", ""
	if o.TLSConfig != nil {
		scheme = "rediss://"
	}
	if o.Password != "" {
		user = url.UserPassword(o.Username, "xxxxx").String() + "@"
	}
	return scheme + user + strings.Join(o.Addrs, ",")
}

// redisURL cuts out the hosts, of which net/url takes only one.
var redisURL = regexp.MustCompile(`^(rediss?://(?:[^/?#]*@)?)([^/?#@]+)([/?][^#]*)?$`)

// parseRedisURL never quotes the URL in an error, because a password that is
// not percent-encoded can end up in any part of it.
func parseRedisURL(rawURL string) (*redis.UniversalOptions, error) {
	malformed := fmt.Errorf("%w; write redis://[[USER]:PASSWORD@]HOST:PORT[/DB], and percent-encode the password", ErrURL)
	parts := redisURL.FindStringSubmatch(strings.TrimSpace(rawURL))
	if parts == nil {
		return nil, malformed
	}
	u, err := url.Parse(parts[1] + "hosts" + parts[3])
	if err != nil {
		return nil, malformed
	}
	o := &redis.UniversalOptions{}
	if password, ok := u.User.Password(); ok {
		o.Username, o.Password = u.User.Username(), password
	} else {
		o.Password = u.User.Username() // as redis-cli reads it
	}
	if u.Scheme == "rediss" {
		o.TLSConfig = &tls.Config{}
	}
	if o.DB, err = strconv.Atoi(cmp.Or(strings.Trim(u.Path, "/"), "0")); err != nil || o.DB < 0 {
		return nil, malformed
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, malformed
	}
	if err := readRedisQuery(query, o); err != nil {
		return nil, fmt.Errorf("%w; %w", ErrURL, err)
	}
	port := "6379"
	if o.MasterName != "" {
		port = "26379"
	}
	for host := range strings.SplitSeq(parts[2], ",") {
		h, err := url.Parse("//" + host)
		if err != nil || h.Hostname() == "" {
			return nil, malformed
		}
		o.Addrs = append(o.Addrs, net.JoinHostPort(h.Hostname(), cmp.Or(h.Port(), port)))
	}
	return o, nil
}

func readRedisQuery(query url.Values, o *redis.UniversalOptions) (err error) {
	for name := range query {
		value := query.Get(name)
		switch name {
		case "master":
			o.MasterName = value
		case "sentinel_user":
			o.SentinelUsername = value
		case "sentinel_password":
			o.SentinelPassword = value
		case "tls_server_name":
			if o.TLSConfig == nil {
				return errors.New("tls_server_name needs rediss://")
			}
			o.TLSConfig.ServerName = value
		case "pool_size":
			const most = 10_000
			if o.PoolSize, err = strconv.Atoi(value); err != nil || o.PoolSize < 1 || o.PoolSize > most {
				return fmt.Errorf("pool_size must be from 1 to %d", most)
			}
		default:
			return errors.New("the parameters are master, sentinel_user, sentinel_password, tls_server_name and pool_size")
		}
	}
	if o.MasterName == "" && o.SentinelUsername+o.SentinelPassword != "" {
		return errors.New("sentinels need master=NAME")
	}
	return nil
}
