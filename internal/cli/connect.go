package cli

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"os"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

const maxKeyFile = 1 << 20

// connectFlags are what connections to Redis and NATS need beyond their URLs.
type connectFlags struct {
	RedisCA     string `name:"redis-ca" placeholder:"FILE" help:"Trust these authorities (PEM) for rediss://, in place of the system's."`
	RedisCert   string `name:"redis-cert" placeholder:"FILE" help:"Show Redis this client certificate (PEM)."`
	RedisKey    string `name:"redis-key" placeholder:"FILE" help:"The private key of --redis-cert."`
	RecordsCA   string `name:"records-redis-ca" placeholder:"FILE" help:"Like --redis-ca, for --records-redis."`
	RecordsCert string `name:"records-redis-cert" placeholder:"FILE" help:"Like --redis-cert, for --records-redis."`
	RecordsKey  string `name:"records-redis-key" placeholder:"FILE" help:"The private key of --records-redis-cert."`
	NATSCreds   string `name:"nats-creds" placeholder:"FILE" help:"Sign in to NATS with this .creds file or nkey seed."`
	NATSCA      string `name:"nats-ca" placeholder:"FILE" help:"Insist on TLS to NATS, and trust these authorities (PEM) in place of the system's."`
	NATSCert    string `name:"nats-cert" placeholder:"FILE" help:"Show NATS this client certificate (PEM)."`
	NATSKey     string `name:"nats-key" placeholder:"FILE" help:"The private key of --nats-cert."`

	ConnectFor time.Duration `placeholder:"D" help:"At the start, keep trying Redis and NATS for this long before giving up."`
}

// connectOptions reads the files that the flags name.
func (f connectFlags) connectOptions() (forStore []store.Option, forBus []bus.Option, err error) {
	redisTLS, err := clientTLS("--redis", f.RedisCA, f.RedisCert, f.RedisKey)
	if err != nil {
		return nil, nil, err
	}
	natsTLS, err := clientTLS("--nats", f.NATSCA, f.NATSCert, f.NATSKey)
	if err != nil {
		return nil, nil, err
	}
	var credentials bus.Option
	if f.NATSCreds != "" {
		if credentials, err = bus.WithCredentials(f.NATSCreds); err != nil {
			return nil, nil, usagef("--nats-creds: %w", err)
		}
	}
	return []store.Option{store.WithTLS(redisTLS)}, []bus.Option{bus.WithTLS(natsTLS), credentials}, nil
}

// clientTLS returns nil if none of flag-ca, flag-cert and flag-key is given.
func clientTLS(flag, ca, cert, key string) (*tls.Config, error) {
	if ca == "" && cert == "" && key == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if ca != "" {
		text, err := readKeyFile(ca)
		if err != nil {
			return nil, usagef("%s-ca: %w", flag, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, usagef("%s-ca: %s holds no certificate in PEM", flag, ca)
		}
	}
	if (cert == "") != (key == "") {
		return nil, usagef("%[1]s-cert and %[1]s-key go together; give both", flag)
	}
	if cert != "" {
		// Each connection reads the files afresh, so a renewal needs no restart.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return readKeyPair(cert, key) }
		if _, err := readKeyPair(cert, key); err != nil {
			return nil, usagef("%[1]s-cert and %[1]s-key: %[2]w", flag, err)
		}
	}
	return config, nil
}

func readKeyPair(certFile, keyFile string) (*tls.Certificate, error) {
	cert, err := readKeyFile(certFile)
	if err != nil {
		return nil, err
	}
	key, err := readKeyFile(keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	return &pair, err
}

// readKeyFile reads a file without what editors add to it: a byte-order mark and a final line
// break.
func readKeyFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxKeyFile))
	return bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\r\n"), err
}
