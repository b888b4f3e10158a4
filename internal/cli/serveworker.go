//go:build linux || darwin

package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin"
	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cli/serve/autotls"
	"github.com/tickyard/tickyard/internal/cli/serve/backup"
	"github.com/tickyard/tickyard/internal/cli/serve/datadir"
	"github.com/tickyard/tickyard/internal/cli/serve/supervisor"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
	"github.com/tickyard/tickyard/matchmaker"
	"github.com/tickyard/tickyard/roomd"
)

// handoverGrace is how long a retired worker carries on as before, except that it accepts no
// connections. Meanwhile it answers those that it has just accepted, and its gateway learns of
// the new pod.
const handoverGrace = 2 * time.Second

// A serveWorker is the process of the serve command in which the services run.
type serveWorker struct {
	flags   *serveCommand
	program Program
	parent  *supervisor.Parent

	matchmaker   matchmaker.Settings
	pod          roomd.Settings
	admin        admin.Settings
	gateway      gateway.Settings
	certificates *autotls.Manager // It is nil unless they come from ACME.
	redirect     http.Handler
}

// work runs the services until they are stopped, or have been replaced and have no matches left.
func (c *serveCommand) work(in *invocation) error {
	parent, release, err := supervisor.Attach()
	if err != nil {
		return err
	}
	defer release()
	w := &serveWorker{flags: c, program: in.Program, parent: parent}
	log := in.log.logger(c.LogLevel, c.logFormat)
	if err := w.configureMatchmaker(); err != nil {
		return err
	}
	if err := w.configureRegion(log); err != nil {
		return err
	}
	if err := w.configureAdmin(log); err != nil {
		return err
	}
	if err := w.configureGateway(in, log); err != nil {
		return err
	}
	if err := w.configureTLS(log); err != nil {
		return err
	}
	if err := w.configurePod(in.ctx); err != nil {
		return err
	}
	defer w.pod.Listener.Close()
	flags := serviceFlags{
		Redis: os.Getenv(workerRedisVariable), NATS: os.Getenv(workerNATSVariable),
		LogLevel: c.LogLevel, connectFlags: c.connectFlags, regionFlags: c.regionFlags, opsFlag: c.opsFlag,
	}
	flags.inheritedOps = parent.Sockets[opsSocket]
	return in.serve(flags, os.Getenv(secretVariable), func(ctx context.Context, env process.Env) error {
		return c.withStatsLog(env, &w.pod, func() error { return w.run(ctx, env) })
	})
}

func (w *serveWorker) configureMatchmaker() (err error) {
	w.matchmaker, err = w.flags.settingsForSeats(w.program, w.flags.MaxPlayers)
	return err
}

func (w *serveWorker) configureRegion(log *slog.Logger) error {
	c := w.flags
	config, err := parseConfig(w.matchmaker)
	if err != nil {
		return err
	}
	if own, listed := config.Region(c.Region); listed {
		w.admin.PlayURL = own.URL // Behind a proxy, no flag has this address.
	}
	if len(config.Regions) > 1 && c.RecordsRedis == "" && c.Redis == "" {
		log.Warn("this region keeps its records in a Redis that only this machine can reach, so it shares nothing with the other regions; give them all the same --records-redis")
	}
	return nil
}

func (w *serveWorker) configureAdmin(log *slog.Logger) (err error) {
	w.admin.Listener = w.parent.Sockets[adminSocket]
	w.admin.PlayURL = cmp.Or(w.admin.PlayURL, w.flags.playURL(w.parent.Sockets[playersSocket]))
	w.admin.Tokens, err = adminTokens(os.Getenv(adminTokenVariable), w.flags.Tokens, log)
	return err
}

func (w *serveWorker) configureGateway(in *invocation, log *slog.Logger) (err error) {
	if w.gateway, err = in.gatewaySettings(w.flags.gatewayFlags, w.flags.accountFlags, log); err != nil {
		return err
	}
	w.gateway.Listener = w.parent.Sockets[playersSocket]
	w.gateway.TURN, err = w.flags.turnServers()
	return err
}

func (w *serveWorker) configureTLS(log *slog.Logger) (err error) {
	c := w.flags
	w.redirect = autotls.Redirect(c.playURL(w.gateway.Listener))
	w.gateway.TLS, err = c.serverTLS()
	if err != nil || w.gateway.TLS != nil || c.Domain == "" {
		return err
	}
	directoryTLS, err := clientTLS("--acme", c.ACMECA, "", "")
	if err != nil {
		return err
	}
	// Each authority has a folder, so that a certificate from a trial with a staging one is not kept in use.
	folder := filepath.Join(c.Data, certificatesFolder, c.acmeHost())
	w.certificates = autotls.New(autotls.Config{
		Domain: c.Domain, Email: c.ACMEEmail, Directory: c.ACMEDirectory, DirectoryTLS: directoryTLS,
		Dir: folder, Log: log,
	})
	w.gateway.TLS = w.certificates.TLS()
	w.redirect = w.certificates.Challenges(w.redirect)
	return nil
}

func (w *serveWorker) configurePod(ctx context.Context) error {
	c := w.flags
	udp, lastPort, err := c.udpRange(hostaddr.Bound(w.parent.Sockets[playersSocket]))
	if err != nil {
		return err
	}
	if c.ReplayBucket == "" {
		c.ReplayDir = cmp.Or(c.ReplayDir, filepath.Join(c.Data, replaysFolder))
	}
	if w.pod, err = c.podSettings(w.program, c.MaxPlayers, udp, c.Loops); err != nil {
		return err
	}
	w.pod.ID = "serve-" + token.NewID()[:8]
	w.pod.Revision = w.pod.ID // The pod keeps its seats for the rooms of the one that it replaces.
	w.pod.Loops = c.Loops
	w.pod.LastUDPPort = lastPort
	w.pod.DrainFor = c.DrainFor
	if w.pod.MaxMemory, err = c.maxMemory(); err != nil {
		return err
	}
	if w.pod.Games, err = c.loadGames(ctx, w.program); err != nil {
		return err
	}
	w.pod.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	return err
}

// run starts the services. When ctx ends they all stop at once, and the pod leaves its rooms in
// Redis for the next start. At retirement the pod drains, and the gateway stays until it is empty.
func (w *serveWorker) run(ctx context.Context, env process.Env) error {
	group, ctx := newServiceGroup(ctx, env)
	untilRetired, retire := context.WithCancel(ctx)
	defer retire()
	untilDrained, drained := context.WithCancel(ctx)
	defer drained()
	podCtx, drain := context.WithCancel(context.WithoutCancel(ctx))
	defer drain()
	w.pod.Suspend = ctx.Done()

	// The pod is the likeliest to fail, so it starts before the matchmaker stores a new
	// configuration, and before any connection is taken from the old worker.
	services := []struct {
		name string
		run  func(process.Env) error
	}{
		{"roomd", func(env process.Env) error {
			defer drained()
			return roomd.Run(podCtx, env, w.pod)
		}},
		{"matchmaker", func(env process.Env) error { return matchmaker.Run(untilRetired, env, w.matchmaker) }},
		{"admin", func(env process.Env) error { return admin.Run(untilDrained, env, w.admin) }},
		{"gateway", func(env process.Env) error { return gateway.Run(untilDrained, env, w.gateway) }},
	}
	for _, service := range services {
		group.start(service.name, service.run)
		if ctx.Err() != nil {
			return group.Wait()
		}
	}
	if l := w.parent.Sockets[redirectSocket]; l != nil {
		group.Go(func() error { return httpserver.Serve(untilDrained, l, w.redirect, env.Log) })
	}
	if w.certificates != nil {
		go w.certificates.Run(untilRetired) // An order cannot be cancelled, so nothing waits for it.
	}
	group.Go(func() error {
		w.backups(env).Run(untilRetired)
		return nil
	})
	defer context.AfterFunc(w.parent.Retired, func() {
		if sched.Sleep(ctx, handoverGrace) {
			retire()
			drain()
		}
	})()
	env.Ready()
	group.Go(w.parent.Ready)
	return group.Wait()
}

func (w *serveWorker) backups(env process.Env) backup.Schedule {
	return backup.Schedule{
		Dir: filepath.Join(w.flags.Data, backupsFolder), Every: w.flags.BackupEvery, Keep: w.flags.BackupKeep,
		Export: w.export, Erasures: env.Store.Records.Erasures, Spare: datadir.Spare, Log: env.Log,
	}
}

// export runs ctl export in this process, so a backup is exactly what ctl import reads.
func (w *serveWorker) export(ctx context.Context, path string) error {
	var output strings.Builder
	ctl := w.program
	ctl.Stdout, ctl.Stderr = &output, &output
	adminURL := localURL(hostaddr.Bound(w.admin.Listener))
	if ctl.Run(ctx, []string{"ctl", "--url", adminURL, "--region", w.flags.Region, "export", "--", path}) != exitSuccess {
		return errors.New(strings.TrimSpace(output.String()))
	}
	return ctx.Err() // A command that is cancelled exits with success too.
}
