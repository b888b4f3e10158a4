package cli

import (
	"crypto/tls"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tickyard/tickyard/gateway"
)

// gatewayFlags say whom a gateway lets in. dev and serve take them too.
type gatewayFlags struct {
	Origin         []string `placeholder:"URL" help:"Let pages of this origin play too, as in https://example.com or https://*.example.com; * allows any."`
	CSP            string   `name:"csp" placeholder:"POLICY" help:"Serve the lobby with this content security policy, in place of one that allows only its own files."`
	TrustedProxy   []string `placeholder:"CIDR" help:"Believe the X-Forwarded-For of proxies at these addresses."`
	Unlimited      []string `placeholder:"CIDR" help:"Put no limits on each of these addresses, such as a load test's."`
	MaxConnections int      `default:"${max_connections}" placeholder:"N" help:"The most connections (${default})."`
	MaxPerAddress  int      `default:"${max_per_address}" placeholder:"N" help:"The most players from one address; its other limits are in proportion (${default})."`
}

var originPattern = regexp.MustCompile(`^(\*|null|[a-z][a-z0-9+.-]*://([a-z0-9*._-]+|\[[0-9a-f:]+\])(:([0-9]+|\*))?)$`)

func (f gatewayFlags) applyTo(s *gateway.Settings) (err error) {
	if f.MaxConnections < 1 || f.MaxPerAddress < 1 {
		return usagef("--max-connections and --max-per-address must be 1 or more")
	}
	if strings.ContainsAny(f.CSP, "\r\n") {
		return usagef("--csp must be one line")
	}
	for _, given := range f.Origin {
		origin := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(given), "/"))
		if !originPattern.MatchString(origin) {
			return usagef("--origin is %q; write SCHEME://HOST or SCHEME://HOST:PORT, with no path", given)
		}
		// Browsers omit the default ports.
		for scheme, usual := range map[string]string{"http:": ":80", "https:": ":443"} {
			if strings.HasPrefix(origin, scheme) {
				origin = strings.TrimSuffix(origin, usual)
			}
		}
		s.Origins = append(s.Origins, origin)
	}
	s.Policy = f.CSP
	s.MaxConnections = f.MaxConnections
	s.MaxPerAddress = f.MaxPerAddress
	if s.TrustedProxies, err = prefixes("--trusted-proxy", f.TrustedProxy); err == nil {
		s.Unlimited, err = prefixes("--unlimited", f.Unlimited)
	}
	return err
}

func prefixes(flag string, texts []string) (found []netip.Prefix, _ error) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
		if one, addrErr := netip.ParseAddr(strings.TrimSpace(text)); addrErr == nil {
			prefix, err = one.Prefix(one.BitLen())
		}
		if err != nil {
			return nil, usagef("%s is %q; write an address or a range, as in 10.0.0.0/8", flag, text)
		}
		found = append(found, prefix)
	}
	return found, nil
}

type tlsFlags struct {
	TLSCert string `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this certificate chain (PEM). A renewal needs no restart."`
	TLSKey  string `name:"tls-key" placeholder:"FILE" help:"The private key of --tls-cert."`
}

// serverTLS returns nil without the flags.
func (f tlsFlags) serverTLS() (*tls.Config, error) {
	const rereadEvery = 5 * time.Second
	if f == (tlsFlags{}) {
		return nil, nil
	}
	if f.TLSCert == "" || f.TLSKey == "" {
		return nil, usagef("--tls-cert and --tls-key go together; give both")
	}
	pair, err := readKeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return nil, usagef("--tls-cert and --tls-key: %w", err)
	}
	var mu sync.Mutex
	readAt := time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > rereadEvery {
			// If this fails, only one of the two files may have been renewed so far.
			if fresh, err := readKeyPair(f.TLSCert, f.TLSKey); err == nil {
				pair = fresh
			}
			readAt = time.Now()
		}
		return pair, nil
	}}, nil
}
