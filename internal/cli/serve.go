package cli

import (
	"log/slog"
	"time"
)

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

	Loops     int    `placeholder:"N" help:"Tick loops, each on its own UDP port (one for each core, up to 32)."`
	UDPListen string `name:"udp-listen" placeholder:"HOST" help:"Take players' WebRTC on this address (the host of --listen)."`
	UDPPorts  string `name:"udp-ports" default:"7000-7099" placeholder:"FIRST-LAST" help:"Take the first free UDP ports of this range. An upgrade needs two for each loop (${default})."`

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
	opsFlag
}
