package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/transport/hostaddr"
)

const (
	// maxDefaultLoops lets three programs share the default range of UDP ports during upgrades.
	maxDefaultLoops = 32
	// wantedSocketBuffer is what the WebRTC stacks ask for.
	wantedSocketBuffer = 4 << 20
)

var domainName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)

// resolveFlags checks serve's own flags, and fills in the defaults that depend on other flags.
func (c *serveCommand) resolveFlags() error {
	c.Domain = strings.ToLower(strings.TrimSuffix(c.Domain, "."))
	c.Loops = cmp.Or(c.Loops, min(runtime.GOMAXPROCS(0), maxDefaultLoops))
	if c.ReplayBucket == "" {
		c.ReplayDir = cmp.Or(c.ReplayDir, filepath.Join(c.Data, replaysFolder))
	}
	switch directory, err := url.Parse(c.ACMEDirectory); {
	case c.Data == "":
		return usagef("--data is empty; name the folder to keep the data in")
	case c.Domain != "" && !domainName.MatchString(c.Domain):
		return usagef("--domain is %q; write a DNS name in ASCII with no scheme or port, as in play.example.com", c.Domain)
	case err != nil || directory.Scheme != "https" || directory.Host == "":
		return usagef("--acme-directory is %q; write the https:// address of the authority's directory", c.ACMEDirectory)
	case c.Loops < 1 || c.Loops > maxLoops:
		return usagef("--loops is %d; it must be from 1 to %d", c.Loops, maxLoops)
	case c.DrainFor < 0:
		return usagef("--drain-for is %s; it must be 0 or more", c.DrainFor)
	case c.StartTimeout <= 0:
		return usagef("--start-timeout is %s; it must be above 0", c.StartTimeout)
	case c.BackupEvery != 0 && c.BackupEvery < time.Second:
		return usagef("--backup-every is %s; it must be 1s or more, or 0 for no backups", c.BackupEvery)
	case c.BackupKeep < 1:
		return usagef("--backup-keep is %d; it must be 1 or more", c.BackupKeep)
	}
	if err := c.resolveAddresses(); err != nil {
		return err
	}
	first, last, err := c.udpRange(netip.AddrPort{})
	if err == nil && int(last-first.Port())+1 < 2*c.Loops {
		return usagef("--udp-ports %s is too few; an upgrade needs %d ports, which is two for each loop", c.UDPPorts, 2*c.Loops)
	}
	return err
}

func (c *serveCommand) resolveAddresses() error {
	if c.Domain != "" {
		c.Listen = cmp.Or(c.Listen, ":443")
	}
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:8080")
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return usagef("--listen: %q is not an address to listen on; write HOST:PORT, as in 127.0.0.1:8080", c.Listen)
	}
	isEncrypted := c.Domain != "" || c.TLSCert != "" || len(c.TrustedProxy) > 0
	switch {
	case !isEncrypted && !address.IP.IsLoopback():
		return usagef("--listen %s would serve players without TLS; give --domain, or --trusted-proxy if a proxy in front has the certificate", c.Listen)
	case c.HTTPListen == "off":
		c.HTTPListen = ""
	case c.Domain == "" && c.HTTPListen != "":
		return usagef("--http-listen needs --domain, to know where to redirect to")
	case c.Domain != "":
		host, _, _ := net.SplitHostPort(c.Listen) // The address has been resolved, so it splits.
		c.HTTPListen = cmp.Or(c.HTTPListen, net.JoinHostPort(host, "80"))
	}
	return nil
}

// udpRange returns the first address that the loops may take, and the last port.
func (c *serveCommand) udpRange(players netip.AddrPort) (first netip.AddrPort, last uint16, err error) {
	if c.UDPPorts == "" {
		return first, 0, usagef("--udp-ports is empty; write FIRST-LAST, as in 7000-7099")
	}
	return udpFlags{UDPListen: c.UDPListen, UDPPorts: c.UDPPorts}.udp(players, c.Loops)
}

// checkNetwork warns of what would keep players off WebRTC, or drop their packets.
func (c *serveCommand) checkNetwork(ctx context.Context, players net.Listener, log *slog.Logger) {
	problems := socketBufferProblems("/proc/sys/net/core")
	udp, _, err := c.udpRange(hostaddr.Bound(players))
	if err == nil && len(c.PublicIP) == 0 && !udp.Addr().IsLoopback() {
		own := []netip.Addr{udp.Addr()}
		if udp.Addr().IsUnspecified() {
			own = hostaddr.Reachable()
		}
		problems = append(problems, addressProblems(ctx, own, c.Domain, net.DefaultResolver.LookupNetIP)...)
	}
	for _, problem := range problems {
		log.Warn(problem)
	}
}

// socketBufferProblems reads the kernel's limits from a folder. A container may not show them.
func socketBufferProblems(folder string) (problems []string) {
	for _, name := range []string{"rmem_max", "wmem_max"} {
		text, _ := os.ReadFile(filepath.Join(folder, name)) // Without the file, there is no number to parse.
		limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err == nil && limit < wantedSocketBuffer {
			problems = append(problems, fmt.Sprintf(
				"socket buffers are limited to %d bytes, so a busy loop will lose packets; run sysctl -w net.core.%s=%d, and add it to /etc/sysctl.d",
				limit, name, wantedSocketBuffer))
		}
	}
	return problems
}

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// addressProblems compares the addresses that players will be told to send UDP to with the domain's.
func addressProblems(ctx context.Context, own []netip.Addr, domain string, lookup lookupFunc) []string {
	if domain == "" {
		if slices.ContainsFunc(own, func(a netip.Addr) bool { return !a.IsPrivate() }) {
			return nil
		}
		return []string{fmt.Sprintf("this machine has no public address, only %v, so players on the internet cannot use WebRTC; give its public address with --public-ip", own)}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	named, err := lookup(ctx, "ip", domain)
	if err != nil || len(named) == 0 {
		return []string{fmt.Sprintf("cannot find the address of %s (%v); give it an A record with this machine's public address", domain, err)}
	}
	if slices.ContainsFunc(named, func(a netip.Addr) bool { return slices.Contains(own, a.Unmap()) }) {
		return nil
	}
	return []string{fmt.Sprintf(
		"%s is at %s, but this machine has %v; if the machine is behind a NAT, add --public-ip %[2]s so that players can use WebRTC, and otherwise correct the DNS record",
		domain, named[0].Unmap(), own)}
}
