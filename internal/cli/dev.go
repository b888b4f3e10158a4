package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickyard/tickyard/admin"
	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cli/reload"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
	"github.com/tickyard/tickyard/matchmaker"
	"github.com/tickyard/tickyard/roomd"
)

const maxRoomds = 64

type devCommand struct {
	Listen      string     `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Serve players here (${default})."`
	AdminListen string     `placeholder:"ADDR" help:"Serve the admin API and the console here (127.0.0.1:8081, or a free port if that is taken)."`
	Roomds      int        `default:"2" placeholder:"N" help:"How many pods to run (${default})."`
	Redis       string     `placeholder:"URL" help:"Use this Redis, in place of one in memory."`
	NATS        string     `name:"nats" placeholder:"URL" help:"Use this NATS, in place of one in this process."`
	UDPListen   string     `name:"udp-listen" placeholder:"ADDR" help:"The first pod's UDP address; the ports of the rest count up (free ports on the host of --listen)."`
	LogLevel    slog.Level `default:"warn" placeholder:"LEVEL" help:"debug, info, warn or error (${default})."`
	configFlag
	seatsFlag
	podFlags
	gatewayFlags
	accountFlags
	connectFlags
	regionFlags
	opsFlag
	reloadFlags

	// These stay the same from one build to the next.
	secret, adminToken string
	built              []roomd.Game // It is set once this build has served.
}

func (c *devCommand) Run(in *invocation, command *kong.Context) error {
	c.secret = cmp.Or(os.Getenv(secretVariable), rand.Text()+rand.Text())
	c.adminToken = cmp.Or(os.Getenv(adminTokenVariable), rand.Text())
	if c.Prepare != "" {
		if _, err := c.check(in.Program); err != nil {
			return err
		}
		return (&bundleCommand{Dir: c.Prepare}).Run(in)
	}
	if c.Resume {
		ctx, pages := reload.Child(in.ctx, os.Stdin)
		err := c.serve(&invocation{in.Program, ctx}, pages, func() {})
		if ctx.Err() == nil {
			return err
		}
		return nil // This build was replaced, perhaps while it was starting.
	}
	if source, ok := c.reloads(); ok {
		return c.supervise(in, source, command.Args)
	}
	return c.serve(in, nil, func() {})
}

// check returns the matchmaker's settings, if the pods can run its queues.
func (c *devCommand) check(p Program) (matchmaker.Settings, error) {
	if c.Roomds < 1 || c.Roomds > maxRoomds {
		return matchmaker.Settings{}, usagef("--roomds is %d; it must be from 1 to %d", c.Roomds, maxRoomds)
	}
	return c.settingsForSeats(p, c.MaxPlayers)
}

// serve runs the cluster, and saves its addresses for later builds to reuse. The argument pages
// is nil unless reloading is on.
func (c *devCommand) serve(in *invocation, pages *reload.Pages, ready func()) error {
	matchmakerSettings, err := c.check(in.Program)
	if err != nil {
		return err
	}
	gatewaySettings, err := in.gatewaySettings(c.gatewayFlags, c.accountFlags, in.log.logger(c.LogLevel, c.logFormat))
	if err != nil {
		return err
	}
	listener, err := listen("--listen", c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	gatewaySettings.Listener = listener
	gatewaySettings.Origins = append(localOrigins(), gatewaySettings.Origins...)
	if pages != nil {
		gatewaySettings.Reload = pages
	}
	console, link, err := c.adminSettings(in.log.logger(c.LogLevel, c.logFormat))
	if err != nil {
		return err
	}
	defer console.Listener.Close()
	console.PlayURL = localURL(hostaddr.Bound(listener))
	c.Listen, c.AdminListen = listener.Addr().String(), console.Listener.Addr().String()
	udp, err := udpAddress(c.UDPListen, netip.AddrPortFrom(hostaddr.Bound(listener).Addr(), 0))
	if err != nil {
		return err
	}
	pod, err := c.podSettings(in.Program, c.MaxPlayers, udp, c.Roomds)
	if err != nil {
		return err
	}
	pod.MaxMemory = processMemory() / int64(c.Roomds) // The pods share this process.
	if c.LogLevel <= slog.LevelWarn {                 // An author wants to see what the rules log, at the usual level too.
		pod.RulesLog = in.log.logger(slog.LevelInfo, c.logFormat)
	}
	flags := serviceFlags{
		Redis: c.Redis, NATS: c.NATS, LogLevel: c.LogLevel, connectFlags: c.connectFlags, regionFlags: c.regionFlags, opsFlag: c.opsFlag,
	}
	for url, start := range map[*string]func() (string, func(), error){&flags.Redis: embedded.Redis, &flags.NATS: embedded.NATS} {
		if *url == "" {
			var stop func()
			if *url, stop, err = start(); err != nil {
				return err
			}
			defer stop()
		}
	}
	greeting := "Reloaded.\n"
	if !c.Resume && c.built == nil {
		greeting = c.banner(hostaddr.Bound(listener), link, pages != nil)
	}
	return in.serve(flags, c.secret, func(ctx context.Context, env process.Env) error {
		if pod.Games, err = c.build(ctx, in.Program); err != nil {
			return err
		}
		return c.withStatsLog(env, &pod, func() error {
			return c.runCluster(ctx, env, matchmakerSettings, pod, gatewaySettings, console, func() {
				fmt.Fprint(in.Stdout, greeting)
				ready()
			})
		})
	})
}

// build makes the bundles only once, since the source may have been edited since this program
// was compiled.
func (c *devCommand) build(ctx context.Context, p Program) (_ []roomd.Game, err error) {
	if c.built == nil {
		notice := time.AfterFunc(2*time.Second, func() {
			fmt.Fprintln(p.Stdout, "Building the games for the browser. Only the first time is slow.")
		})
		defer notice.Stop()
		c.built, err = c.loadGames(ctx, p)
	}
	return c.built, err
}

// localOrigins lets the pages of a bundler's server on this machine play.
func localOrigins() []string { return []string{"http://localhost:*", "http://127.0.0.1:*"} }

// adminSettings returns the admin service's settings, and the text that tells the user how to
// reach it.
func (c *devCommand) adminSettings(log *slog.Logger) (s admin.Settings, link string, err error) {
	if s.Tokens, err = adminTokens(c.adminToken, "", log); err != nil {
		return s, "", err
	}
	if s.Listener, err = listen("--admin-listen", cmp.Or(c.AdminListen, "127.0.0.1:8081")); err != nil && c.AdminListen == "" {
		s.Listener, err = listen("--admin-listen", "127.0.0.1:0")
	}
	if err != nil {
		return s, "", err
	}
	link = localURL(hostaddr.Bound(s.Listener))
	if os.Getenv(adminTokenVariable) == "" {
		link = fmt.Sprintf("%[1]s/#token=%[2]s\nFor ctl: export %[3]s=%[2]s", link, c.adminToken, adminTokenVariable)
	}
	return s, link, nil
}

// runCluster starts the services one after another, and calls ready once a player can join. The
// gateway stops last, so that the pods' last messages still reach the players.
func (c *devCommand) runCluster(
	ctx context.Context, env process.Env,
	matchmakerSettings matchmaker.Settings, pod roomd.Settings, gatewaySettings gateway.Settings, console admin.Settings,
	ready func(),
) error {
	matchmakerSettings.MayRunAlone = true // An author develops with the configuration that the regions use.
	group, ctx := newServiceGroup(ctx, env)
	var backEnd sync.WaitGroup
	backEnd.Add(1)
	group.start("matchmaker", func(env process.Env) error {
		defer backEnd.Done()
		return matchmaker.Run(ctx, env, matchmakerSettings)
	})
	for i := range c.Roomds {
		pod := pod
		pod.ID = "dev-" + strconv.Itoa(i+1) + "-" + token.NewID()[:4]
		if port := pod.UDP.Port(); port != 0 {
			pod.UDP = netip.AddrPortFrom(pod.UDP.Addr(), port+uint16(i))
		}
		backEnd.Add(1)
		group.start(pod.ID, func(env process.Env) (err error) {
			defer backEnd.Done()
			if pod.Listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
				return err
			}
			defer pod.Listener.Close()
			return roomd.Run(ctx, env, pod)
		})
	}
	group.start("admin", func(env process.Env) error { return admin.Run(ctx, env, console) })
	gatewayCtx, stopGateway := context.WithCancel(context.WithoutCancel(ctx))
	defer stopGateway()
	go func() {
		backEnd.Wait()
		stopGateway()
	}()
	group.start("gateway", func(env process.Env) error { return gateway.Run(gatewayCtx, env, gatewaySettings) })
	if ctx.Err() == nil {
		env.Ready()
		ready()
	}
	return group.Wait()
}

func localURL(bound netip.AddrPort) string {
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return "http://" + bound.String()
}

func (c *devCommand) banner(bound netip.AddrPort, console string, reloads bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\nTickyard is running. Play at\n\n    %s\n\n", localURL(bound))
	b.WriteString("Open it in a second window for a second player.\n")
	if bound.Addr().IsLoopback() {
		fmt.Fprintf(&b, "To let a phone on your network join, add --listen 0.0.0.0:%d\n", bound.Port())
		b.WriteString("(Firefox needs that too for WebRTC, and uses the WebSocket without it).\n")
	} else if bound.Addr().IsUnspecified() {
		for _, host := range hostaddr.Reachable() {
			fmt.Fprintf(&b, "On a phone on your network, open %s\n", localURL(netip.AddrPortFrom(host, bound.Port())))
		}
	}
	fmt.Fprintf(&b, "\nThe operator's console is at %s\n\n", console)
	if reloads {
		b.WriteString("Edit the game, and open pages reload. ")
	}
	if c.Redis == "" {
		b.WriteString("Redis is in memory, so nothing is kept. ")
	}
	b.WriteString("Press Ctrl-C to stop.\n")
	return b.String()
}
