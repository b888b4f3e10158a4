package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/testenv"
)

func wantUsageError(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[usageError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want a usage error with %q", err, want)
	}
}

func TestCertificateFlagsReachRedis(t *testing.T) {
	certs := testenv.NewCertificates(t)
	options, _, err := connectFlags{RedisCA: certs.CA, RedisCert: certs.Cert, RedisKey: certs.Key}.connectOptions()
	if err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(t.Context(), testenv.SecureRedis(t, certs), options...)
	if err != nil {
		t.Fatal(err)
	}
	s.Close()
}

func TestBadConnectFlags(t *testing.T) {
	certs, others := testenv.NewCertificates(t), testenv.NewCertificates(t)
	for want, flags := range map[string]connectFlags{
		"--redis-ca: open nowhere":         {RedisCA: "nowhere"},
		"holds no certificate":             {NATSCA: certs.Key},
		"--nats-cert and --nats-key go":    {NATSCert: certs.Cert},
		"does not match":                   {RedisCert: certs.Cert, RedisKey: others.Key},
		"--nats-creds: " + certs.Key + " ": {NATSCreds: certs.Key},
	} {
		_, _, err := flags.connectOptions()
		wantUsageError(t, err, want)
	}
}
