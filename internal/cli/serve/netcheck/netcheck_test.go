package netcheck

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAddressThatPlayersCannotReachIsAProblem(t *testing.T) {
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
		{"127.0.0.1", "", "add --udp-listen 0.0.0.0"},
		{"10.0.0.4", "", "no public address"},
		{"203.0.113.7", "typo.test", "give it an A record"},
	} {
		got := strings.Join(addressProblems(t.Context(), []netip.Addr{netip.MustParseAddr(c.own)}, c.domain, lookup), "\n")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s with the domain %q gave %q, want %q", c.own, c.domain, got, c.want)
		}
	}
}

func TestEachSmallSocketBufferIsAProblem(t *testing.T) {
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

func TestUDPPortsThatAreTakenAreAProblem(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	taken := netip.MustParseAddrPort(conn.LocalAddr().String())
	if got := UDPPorts(taken, taken.Port(), 1); len(got) != 1 || !strings.Contains(got[0], "only 0 of the UDP ports") {
		t.Errorf("with every port taken the problems are %q, want one that counts none free", got)
	}
	if got := UDPPorts(netip.AddrPortFrom(taken.Addr(), 1024), 65535, 2); got != nil {
		t.Errorf("with a wide range the problems are %q, want none", got)
	}
}
