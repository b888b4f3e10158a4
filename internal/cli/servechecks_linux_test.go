package cli

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// resolveServe only reads flags. It starts nothing.
func resolveServe(t *testing.T, flags string) (*serveCommand, error) {
	t.Helper()
	var c serveCommand
	if _, err := (Program{}).parse("serve", "", &c, strings.Fields("--data d "+flags)); err != nil {
		t.Fatal(err)
	}
	return &c, c.resolveFlags()
}

func TestServesAddressesFollowFromTheDomain(t *testing.T) {
	for flags, want := range map[string][2]string{
		"":                                        {"127.0.0.1:8080", ""},
		"--domain Play.Example.com.":              {":443", ":80"},
		"--domain a.test --listen [::1]:8443":     {"[::1]:8443", "[::1]:80"},
		"--domain a.test --http-listen off":       {":443", ""},
		"--listen :80 --trusted-proxy 10.0.0.0/8": {":80", ""},
	} {
		c, err := resolveServe(t, flags)
		if got := [2]string{c.Listen, c.HTTPListen}; err != nil || got != want {
			t.Errorf("%q gave %q and %v, want %q", flags, got, err, want)
		}
	}
}

func TestServeNamesTheFlagThatIsWrong(t *testing.T) {
	for flags, want := range map[string]string{
		"--domain https://a.test":           "--domain",
		"--domain 192.0.2.1":                "--domain",
		"--listen 0.0.0.0:8080":             "without TLS",
		"--listen nowhere":                  "--listen",
		"--http-listen :80":                 "needs --domain",
		"--acme-directory http://127.0.0.1": "--acme-directory",
		"--loops 4 --udp-ports 7000-7006":   "needs 8 ports",
		"--backup-every 1ms":                "--backup-every",
		"--backup-keep 0":                   "--backup-keep",
	} {
		_, err := resolveServe(t, flags)
		if !errors.As(err, &usageError{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want a usage error with %q", flags, err, want)
		}
	}
}

func TestServeWarnsOfAnAddressThatPlayersCannotReach(t *testing.T) {
	lookup := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host != "play.test" {
			return nil, errors.New("no such host")
		}
		return []netip.Addr{netip.MustParseAddr("::ffff:203.0.113.7")}, nil
	}
	for _, c := range []struct{ own, domain, want string }{
		{"203.0.113.7", "play.test", ""},
		{"203.0.113.7", "", ""},
		{"10.0.0.4", "play.test", "add --public-ip 203.0.113.7 "},
		{"10.0.0.4", "", "no public address"},
		{"203.0.113.7", "typo.test", "give it an A record"},
	} {
		got := strings.Join(addressProblems(t.Context(), []netip.Addr{netip.MustParseAddr(c.own)}, c.domain, lookup), "\n")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with the domain %q gave %q, want %q", c.own, c.domain, got, c.want)
		}
	}
}

func TestServeWarnsOfEachSmallSocketBuffer(t *testing.T) {
	folder := t.TempDir()
	for name, limit := range map[string]string{"rmem_max": "4194304\n", "wmem_max": "212992\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(limit), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := socketBufferProblems(folder)
	if len(got) != 1 || !strings.Contains(got[0], "sysctl -w net.core.wmem_max=4194304") {
		t.Errorf("the problems are %q, want one about wmem_max", got)
	}
}
