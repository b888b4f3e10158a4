package cli

import (
	"cmp"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"runtime"
	"strings"
	"time"
)

const (
	// maxDefaultLoops lets three programs share the default range of UDP ports during upgrades.
	maxDefaultLoops = 32
	// seatsPerLoop is a third of what a core of the reference games holds. The rest is for the
	// gateway, Redis and heavier games.
	seatsPerLoop = 500
)

var domainName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)

// serveCommand runs as two processes with the same flags. The main one, in servemain.go, holds
// all that outlives an upgrade. Its child, in serveworker.go, runs the services.
type serveCommand struct {
	Data        string `required:"" placeholder:"DIR" help:"Keep the secrets, Redis's files, certificates, replays and backups in this folder."`
	Domain      string `placeholder:"NAME" help:"Serve HTTPS for this name, with a certificate from ACME. Giving it accepts the authority's terms."`
	Listen      string `placeholder:"ADDR" help:"Serve players here (:443 with --domain, or else 127.0.0.1:8080)."`
	HTTPListen  string `name:"http-listen" placeholder:"ADDR" help:"With --domain, redirect HTTP to HTTPS here, or nowhere if it is off (port 80 on the host of --listen)."`
	AdminListen string `default:"127.0.0.1:8081" placeholder:"ADDR" help:"Serve the admin API and the console here (${default})."`
	Tokens      string `placeholder:"FILE" help:"Take more admin tokens from this file, a line each: a name for the audit log, operator or reader, and the token."`
	Redis       string `placeholder:"URL" help:"Use this Redis, in place of running redis-server or valkey-server from PATH."`

	ACMEDirectory string `name:"acme-directory" default:"https://acme-v02.api.letsencrypt.org/directory" placeholder:"URL" help:"The certificate authority (Let's Encrypt)."`
	ACMEEmail     string `name:"acme-email" placeholder:"ADDRESS" help:"Give the authority this contact."`
	ACMECA        string `name:"acme-ca" placeholder:"FILE" help:"Trust these authorities (PEM) for --acme-directory, in place of the system's."`

	Loops      int    `placeholder:"N" help:"Tick loops, each on its own UDP port (one for each core, up to 32)."`
	MaxPlayers int    `placeholder:"N" help:"The machine's seats, those of bots included (500 for each loop)."`
	UDPListen  string `name:"udp-listen" placeholder:"HOST" help:"Take players' WebRTC on this address (the host of --listen)."`
	UDPPorts   string `name:"udp-ports" default:"7000-7099" placeholder:"FIRST-LAST" help:"Take the first free UDP ports of this range. An upgrade needs two for each loop (${default})."`

	DrainFor     time.Duration `default:"30m" placeholder:"D" help:"After an upgrade, wait this long for matches that cannot be moved to finish (${default})."`
	StartTimeout time.Duration `default:"5m" placeholder:"D" help:"Give up on a program that is not ready after this long (${default})."`
	BackupEvery  time.Duration `default:"6h" placeholder:"D" help:"Export the persistent records this often, or never if it is 0 (${default})."`
	BackupKeep   int           `default:"28" placeholder:"N" help:"Keep this many backups (${default})."`

	LogLevel slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error (${default})."`
	configFlag
	memoryFlag
	podFlags
	gatewayFlags
	tlsFlags
	turnFlag
	accountFlags
	connectFlags
	regionFlags
	opsFlag
}

// resolveFlags checks serve's own flags, and fills in the defaults that depend on other flags.
func (c *serveCommand) resolveFlags() error {
	c.Domain = strings.ToLower(strings.TrimSuffix(c.Domain, "."))
	c.Loops = cmp.Or(c.Loops, min(runtime.GOMAXPROCS(0), maxDefaultLoops))
	c.MaxPlayers = cmp.Or(c.MaxPlayers, c.Loops*seatsPerLoop)
	switch {
	case c.Data == "":
		return usagef("--data is empty; name the folder to keep the data in")
	case c.Domain != "" && !domainName.MatchString(c.Domain):
		return usagef("--domain is %q; write a DNS name in ASCII with no scheme or port, as in play.example.com", c.Domain)
	case c.acmeHost() == "":
		return usagef("--acme-directory is %q; write the https:// address of the authority's directory", c.ACMEDirectory)
	case c.Loops < 1 || c.Loops > maxLoops:
		return usagef("--loops is %d; it must be from 1 to %d", c.Loops, maxLoops)
	case c.MaxPlayers < 1:
		return usagef("--max-players is %d; it must be 1 or more", c.MaxPlayers)
	case c.DrainFor < 0:
		return usagef("--drain-for is %s; it must be 0 or more", c.DrainFor)
	case c.StartTimeout <= 0:
		return usagef("--start-timeout is %s; it must be above 0", c.StartTimeout)
	case c.BackupEvery != 0 && c.BackupEvery < time.Second:
		return usagef("--backup-every is %s; it must be 1s or more, or 0 for no backups", c.BackupEvery)
	case c.BackupKeep < 1:
		return usagef("--backup-keep is %d; it must be 1 or more", c.BackupKeep)
	}
	if err := cmp.Or(c.checkName(), c.resolveAddresses()); err != nil {
		return err
	}
	first, last, err := c.udpRange(netip.AddrPort{})
	if err == nil && int(last-first.Port())+1 < 2*c.Loops {
		return usagef("--udp-ports %s is too few; an upgrade needs %d ports, which is two for each loop", c.UDPPorts, 2*c.Loops)
	}
	return err
}

// acmeHost returns the name of the certificate authority, or "" if its URL is not one for HTTPS.
func (c *serveCommand) acmeHost() string {
	directory, err := url.Parse(c.ACMEDirectory)
	if err != nil || directory.Scheme != "https" {
		return ""
	}
	return directory.Hostname()
}

// hasTLS reports whether players connect with TLS, to this machine or to a proxy in front of it.
func (c *serveCommand) hasTLS() bool {
	return c.Domain != "" || c.TLSCert != "" || len(c.TrustedProxy) > 0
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
	switch {
	case !c.hasTLS() && !address.IP.IsLoopback():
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
