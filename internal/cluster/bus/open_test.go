package bus

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/tickyard/tickyard/internal/testenv"
)

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// guardedNATS runs a server until the test ends, and returns its address.
func guardedNATS(t *testing.T, o *server.Options) string {
	o.Host, o.Port, o.NoLog, o.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, true
	o.AuthTimeout, o.TLSTimeout = testenv.Patience.Seconds(), testenv.Patience.Seconds()
	s := sure(server.NewServer(o))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(testenv.Patience) {
		t.Fatal("NATS did not start")
	}
	return s.Addr().String()
}

func carriesHints(t *testing.T, url string, options ...Option) {
	t.Helper()
	b, err := Open(url, slog.New(slog.DiscardHandler), options...)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	wake := make(chan struct{}, 1)
	defer sure(b.Watch("topic", wake))()
	b.Hint("topic")
	testenv.Await(t, "the hint", func() bool { return len(wake) == 1 })
}

func isRefused(t *testing.T, want, url string, options ...Option) {
	t.Helper()
	b, err := Open(url, slog.New(slog.DiscardHandler), options...)
	if err == nil {
		b.Close()
		t.Errorf("%s opened; want %q", url, want)
	} else if said := err.Error(); !strings.Contains(said, want) || strings.Contains(said, "\n") || strings.Contains(said, "hunter2") {
		t.Errorf("%s: %q; want one line with %q and no password", url, said, want)
	}
}

func credentialsFile(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "user.creds")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOpenRefusesWhatIsNoURL(t *testing.T) {
	for _, urls := range []string{"", "a:4222", "redis://a", "nats://a,", "nats://u:hunter2%@a", "nats://hunter2/x@a", "nats://hunter2,x@a"} {
		if _, err := hostsOf(urls); !errors.Is(err, ErrURL) {
			t.Errorf("%q: %v; want ErrURL", urls, err)
		}
	}
}

func TestOpenWithAPasswordOrAToken(t *testing.T) {
	address := guardedNATS(t, &server.Options{Username: "u", Password: "hunter2/,"})
	carriesHints(t, "nats://"+testenv.FreeAddress(t)+", nats://u:hunter2%2F%2C@"+address)
	isRefused(t, "Authorization Violation", "nats://u:hunter2@"+address)

	address = guardedNATS(t, &server.Options{Authorization: "hunter2"})
	carriesHints(t, "nats://hunter2@"+address)
	isRefused(t, "Authorization Violation", "nats://hunter22@"+address)
}

func TestOpenWithAnNkeySeed(t *testing.T) {
	user, stranger := sure(nkeys.CreateUser()), sure(nkeys.CreateUser())
	url := "nats://" + guardedNATS(t, &server.Options{Nkeys: []*server.NkeyUser{{Nkey: sure(user.PublicKey())}}})
	carriesHints(t, url, sure(WithCredentials(credentialsFile(t, append(sure(user.Seed()), "\r\n"...)))))
	isRefused(t, "Authorization Violation", url, sure(WithCredentials(credentialsFile(t, sure(stranger.Seed())))))

	for _, text := range [][]byte{nil, []byte("hunter2"), sure(sure(nkeys.CreateAccount()).Seed())} {
		if _, err := WithCredentials(credentialsFile(t, text)); err == nil || !strings.Contains(err.Error(), "is neither") {
			t.Errorf("%q as credentials: %v", text, err)
		}
	}
}

func TestOpenWithAUsersJWT(t *testing.T) {
	operator, account := sure(nkeys.CreateOperator()), sure(nkeys.CreateAccount())
	accountID, resolver := sure(account.PublicKey()), &server.MemAccResolver{}
	if err := resolver.Store(accountID, sure(jwt.NewAccountClaims(accountID).Encode(operator))); err != nil {
		t.Fatal(err)
	}
	url := "nats://" + guardedNATS(t, &server.Options{TrustedKeys: []string{sure(operator.PublicKey())}, AccountResolver: resolver})
	userOf := func(account nkeys.KeyPair) Option {
		user := sure(nkeys.CreateUser())
		signed := sure(jwt.NewUserClaims(sure(user.PublicKey())).Encode(account))
		return sure(WithCredentials(credentialsFile(t, sure(jwt.FormatUserConfig(signed, sure(user.Seed()))))))
	}
	carriesHints(t, url, userOf(account))
	isRefused(t, "Authorization Violation", url, userOf(sure(nkeys.CreateAccount())))
	isRefused(t, "Authorization Violation", url)
}

func TestOpenWithTLS(t *testing.T) {
	certs := testenv.NewCertificates(t)
	address := guardedNATS(t, &server.Options{TLSConfig: &tls.Config{
		Certificates: certs.Client.Certificates, ClientCAs: certs.Client.RootCAs, ClientAuth: tls.RequireAndVerifyClientCert,
	}})
	carriesHints(t, "tls://"+address, WithTLS(certs.Client))
	carriesHints(t, "nats://"+address, WithTLS(certs.Client))
	isRefused(t, "unknown authority", "tls://"+address, WithTLS(testenv.NewCertificates(t).Client))
	isRefused(t, "cannot reach", "tls://"+address, WithTLS(&tls.Config{RootCAs: certs.Client.RootCAs}))
	isRefused(t, "secure connection not available", "nats://"+guardedNATS(t, &server.Options{}), WithTLS(certs.Client))
}
