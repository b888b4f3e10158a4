package bus

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

const maxCredentials = 1 << 20

// ErrURL reports a URL that names no NATS.
var ErrURL = errors.New("not a NATS URL; write nats://[USER:PASSWORD@]HOST:PORT, or tls:// for TLS, and percent-encode the password")

// An Option is a setting that a URL cannot hold. The zero Option sets nothing.
type Option struct{ nats nats.Option }

// WithTLS insists on TLS, with these authorities and this client certificate.
// A nil config leaves it to the URL and the server.
func WithTLS(config *tls.Config) Option {
	if config == nil {
		return Option{}
	}
	return Option{nats.Secure(config)}
}

// WithCredentials signs in with a file that holds a user's JWT and nkey seed,
// or the seed alone. The file is read again for each reconnection.
func WithCredentials(path string) (Option, error) {
	f, err := os.Open(path)
	if err != nil {
		return Option{}, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxCredentials))
	if err != nil {
		return Option{}, err
	}
	if _, err := nkeys.ParseDecoratedUserNKey(text); err != nil {
		return Option{}, fmt.Errorf("%s is neither a user's .creds file nor an nkey seed that starts with SU", path)
	}
	if bytes.Contains(text, []byte("BEGIN NATS USER JWT")) {
		return Option{nats.UserCredentials(path)}, nil
	}
	seed, err := nats.NkeyOptionFromSeed(path)
	return Option{seed}, err
}

// Open connects to NATS, given one URL or several with commas between, and
// keeps reconnecting for as long as it is open. A URL may hold a user and a
// password, or a token in place of both.
func Open(urls string, log *slog.Logger, options ...Option) (*Bus, error) {
	hosts, err := hostsOf(urls)
	if err != nil {
		return nil, err
	}
	settings := []nats.Option{
		nats.Name("tickyard"), nats.MaxReconnects(-1), nats.ReconnectWait(500 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(), // credentials that have lapsed may be renewed
		nats.PingInterval(5 * time.Second), nats.MaxPingsOutstanding(3),
		nats.ReconnectBufSize(-1), // a hint that comes late is no use
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }),
	}
	for _, option := range options {
		if option.nats != nil {
			settings = append(settings, option.nats)
		}
	}
	conn, err := nats.Connect(urls, settings...)
	if err != nil {
		return nil, fmt.Errorf("cannot reach NATS at %s: %w", strings.Join(hosts, ", "), err)
	}
	return &Bus{conn}, nil
}

// hostsOf returns the parts of the URLs that are safe to show.
func hostsOf(urls string) (hosts []string, err error) {
	for raw := range strings.SplitSeq(urls, ",") {
		u, err := url.Parse(strings.TrimSpace(raw))
		if err != nil || u.Host == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return nil, ErrURL // err would repeat the password
		}
		if strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") { // then the host is a piece of the password
			return nil, ErrURL
		}
		hosts = append(hosts, u.Host)
	}
	return hosts, nil
}
