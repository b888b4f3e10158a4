//go:build linux || darwin

package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cli/serve/datadir"
	"github.com/tickyard/tickyard/internal/cli/serve/netcheck"
	"github.com/tickyard/tickyard/internal/cli/serve/redisserver"
	"github.com/tickyard/tickyard/internal/cli/serve/supervisor"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
)

// A supervisor gives these to its workers, which may be of later releases. So the names must stay.
const (
	playersSocket  = "players"
	redirectSocket = "redirect"
	adminSocket    = "admin"
	opsSocket      = "ops"

	workerRedisVariable = "TICKYARD_WORKER_REDIS"
	workerNATSVariable  = "TICKYARD_WORKER_NATS"
)

// These are in the data folder.
const (
	secretFile         = "secret"
	adminTokenFile     = "admin-token"
	redisURLFile       = "redis-url"
	redisFolder        = "redis"
	certificatesFolder = "certificates"
	replaysFolder      = "replays"
	backupsFolder      = "backups"
)

func (c *serveCommand) Run(in *invocation, command *kong.Context) error {
	if err := c.resolveFlags(); err != nil {
		return err
	}
	if supervisor.IsWorker() {
		return c.work(in)
	}
	err := c.supervise(in, command.Args)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitUsage {
		return usageError{err}
	}
	return err
}

// supervise holds all that outlives an upgrade: the data folder, the listening sockets, Redis and
// NATS. The services run in a worker process.
func (c *serveCommand) supervise(in *invocation, args []string) error {
	upgrades := make(chan os.Signal, 1)
	signal.Notify(upgrades, syscall.SIGHUP)
	log := in.log.logger(c.LogLevel, c.logFormat)
	program, err := programPath()
	if err != nil {
		return err
	}
	dir, err := datadir.Open(in.ctx, c.Data)
	if err != nil {
		return err
	}
	defer dir.Close()
	env, err := withSecrets(os.Environ(), dir)
	if err != nil {
		return err
	}
	sockets, err := c.openSockets()
	defer func() {
		for _, l := range sockets {
			l.Close()
		}
	}()
	if err != nil {
		return err
	}
	redisURL, stopRedis, err := c.startRedis(in.ctx, dir, log)
	if err != nil {
		return err
	}
	defer stopRedis()
	natsURL, stopNATS, err := embedded.NATS()
	if err != nil {
		return err
	}
	defer stopNATS()

	watching, stopWatching := context.WithCancel(in.ctx)
	defer stopWatching()
	go dir.WatchSpace(watching, log)
	if err := c.checkNetwork(watching, sockets[playersSocket], log); err != nil {
		return err
	}
	return supervisor.Run(in.ctx, supervisor.Config{
		Program: program, Args: args, Env: append(env, workerRedisVariable+"="+redisURL, workerNATSVariable+"="+natsURL),
		Sockets: sockets, Lock: dir.Lock, StartTimeout: c.StartTimeout, Upgrades: upgrades, Log: log,
	}, func() { fmt.Fprint(in.Stdout, c.banner(sockets, dir)) })
}

// programPath returns the path by which this program was started. It leaves symbolic links as
// they are, since an operator may upgrade by changing one.
func programPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return "", fmt.Errorf("cannot find this program's file: %w; start it by its full path", err)
	}
	return filepath.Abs(path)
}

// withSecrets adds the folder's secrets to an environment, except those that are already set.
func withSecrets(env []string, dir *datadir.Dir) ([]string, error) {
	for variable, file := range map[string]string{secretVariable: secretFile, adminTokenVariable: adminTokenFile} {
		if os.Getenv(variable) != "" {
			continue
		}
		secret, err := dir.Secret(file)
		if err != nil {
			return nil, err
		}
		env = append(env, variable+"="+secret)
	}
	return env, nil
}

// openSockets also returns those that it has opened when it fails.
func (c *serveCommand) openSockets() (map[string]net.Listener, error) {
	sockets := map[string]net.Listener{}
	for _, s := range []struct{ name, flag, address string }{
		{playersSocket, "--listen", c.Listen},
		{redirectSocket, "--http-listen", c.HTTPListen},
		{adminSocket, "--admin-listen", c.AdminListen},
	} {
		if s.name == redirectSocket && s.address == "" {
			continue
		}
		l, err := listen(s.flag, s.address)
		if errors.Is(err, syscall.EACCES) {
			return sockets, fmt.Errorf("%w, or give the program CAP_NET_BIND_SERVICE, as the systemd unit does", err)
		}
		if err != nil {
			return sockets, err
		}
		sockets[s.name] = l
	}
	if c.OpsListen != "" {
		l, err := listenOps(c.OpsListen)
		if err != nil {
			return sockets, err
		}
		sockets[opsSocket] = l
	}
	return sockets, nil
}

// startRedis starts nothing if --redis names a server.
func (c *serveCommand) startRedis(ctx context.Context, dir *datadir.Dir, log *slog.Logger) (url string, stop func(), err error) {
	if c.Redis != "" {
		return c.Redis, func() {}, nil
	}
	program, err := redisserver.Find()
	if err != nil {
		return "", nil, usageError{err}
	}
	server, err := redisserver.Start(ctx, redisserver.Config{Program: program, Dir: dir.Path(redisFolder), Lock: dir.Lock, Log: log})
	if err != nil {
		return "", nil, err
	}
	if err := dir.Write(redisURLFile, server.URL()); err != nil {
		server.Stop()
		return "", nil, err
	}
	return server.URL(), server.Stop, nil
}

// checkNetwork warns of what would keep players off WebRTC, or drop their packets.
func (c *serveCommand) checkNetwork(ctx context.Context, players net.Listener, log *slog.Logger) error {
	warn := func(problems []string) {
		for _, problem := range problems {
			log.Warn(problem)
		}
	}
	udp, lastPort, err := c.udpRange(hostaddr.Bound(players))
	if err != nil {
		return err
	}
	warn(netcheck.UDPPorts(udp, lastPort, c.Loops))
	warn(netcheck.SocketBuffers())
	if c.hasTLS() && len(c.PublicIP) == 0 { // Without TLS, all players are on this machine.
		go func() { warn(netcheck.Address(ctx, udp.Addr(), c.Domain)) }() // It may wait for DNS.
	}
	return nil
}

// playURL returns the lobby's address.
func (c *serveCommand) playURL(players net.Listener) string {
	bound := hostaddr.Bound(players)
	switch {
	case c.Domain != "":
		return "https://" + strings.TrimSuffix(c.Domain+":"+strconv.Itoa(int(bound.Port())), ":443")
	case c.TLSCert != "":
		return strings.Replace(localURL(bound), "http:", "https:", 1)
	}
	return localURL(bound)
}

// banner names no secret, since it goes to a log.
func (c *serveCommand) banner(sockets map[string]net.Listener, dir *datadir.Dir) string {
	source := func(variable, file string) string {
		if os.Getenv(variable) != "" {
			return variable
		}
		return dir.Path(file)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Tickyard is serving at %s\n", c.playURL(sockets[playersSocket]))
	fmt.Fprintf(&b, "The operator's console is at %s, and its token is in %s\n", localURL(hostaddr.Bound(sockets[adminSocket])), source(adminTokenVariable, adminTokenFile))
	if c.Region != "" {
		fmt.Fprintf(&b, "This is the region %s. All regions need the same secret, which is in %s\n", c.Region, source(secretVariable, secretFile))
	}
	fmt.Fprintf(&b, "Let UDP ports %s through the firewall. Players who cannot reach them use the WebSocket.\n", c.UDPPorts)
	fmt.Fprintf(&b, "To upgrade, replace the program and send SIGHUP to process %d.\n", os.Getpid())
	return b.String()
}
