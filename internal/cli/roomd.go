package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/tickyard/tickyard/internal/cli/node"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
	"github.com/tickyard/tickyard/roomd"
)

const maxLoops = 256

// seatsFlag is apart from podFlags because serve has another default.
type seatsFlag struct {
	MaxPlayers int `default:"1000" placeholder:"N" help:"The seats of one pod, those of bots included (${default})."`
}

// podFlags are those that roomd, dev and serve share.
type podFlags struct {
	PublicIP []netip.Addr `name:"public-ip" placeholder:"IP" help:"Tell players to send UDP to this address, in place of the machine's own. Give it twice for IPv4 and IPv6."`
	WebRTC   string       `name:"webrtc" default:"fast" enum:"fast,pion" placeholder:"fast|pion" help:"The WebRTC stack (${default})."`
	Bundle   string       `placeholder:"DIR" help:"Serve the client files that the bundle command wrote here, in place of building them with Go."`
	StatsLog string       `placeholder:"FILE" help:"Append each player's link figures to this file, a line a second. The stats command sums it up."`

	StatsLogMiB uint16 `name:"stats-log-mib" placeholder:"N" help:"Rotate the stats log at this size, and keep nine older files (never)."`
	replayFlags
}

// podSettings checks the flags, and returns the settings of a pod that takes a number of UDP
// ports, from udp up.
func (f podFlags) podSettings(p Program, seats int, udp netip.AddrPort, ports int) (roomd.Settings, error) {
	if seats < 1 {
		return roomd.Settings{}, usagef("--max-players is %d; it must be 1 or more", seats)
	}
	if int(udp.Port())+ports-1 > math.MaxUint16 {
		return roomd.Settings{}, usagef("--udp-listen: %d ports do not fit from %d up", ports, udp.Port())
	}
	for _, ip := range f.PublicIP {
		if ip.IsUnspecified() || ip.IsMulticast() || !ip.IsValid() {
			return roomd.Settings{}, usagef("--public-ip: players cannot send to %s", ip)
		}
		if udp.Addr().IsLoopback() && !ip.IsLoopback() {
			return roomd.Settings{}, usagef("--public-ip is %s, but UDP is bound to %s; set --udp-listen to 0.0.0.0:PORT", ip, udp.Addr())
		}
	}
	settings := roomd.Settings{Exit: p.exit, UDP: udp, PublicIPs: f.PublicIP, WebRTC: f.WebRTC, MaxSeats: seats, Loops: 1}
	settings.Hooks = p.Hooks
	err := f.applyReplayFlags(&settings)
	return settings, err
}

// loadGames reads or builds the program's bundles.
func (f podFlags) loadGames(ctx context.Context, p Program) ([]roomd.Game, error) {
	var games []roomd.Game
	for _, src := range p.Games {
		var b *bundle.Bundle
		var err error
		if f.Bundle == "" {
			b, err = bundle.Build(ctx, src)
		} else if b, err = bundle.Read(f.Bundle, src.Game.Name, src.Game.Build); err != nil {
			err = usagef("--bundle: %w", err)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		games = append(games, roomd.Game{Game: src.Game, Bundle: b})
	}
	return games, nil
}

// udpAddress reads --udp-listen, or returns fallback if it was not given.
func udpAddress(flag string, fallback netip.AddrPort) (netip.AddrPort, error) {
	if flag == "" {
		return fallback, nil
	}
	resolved, err := net.ResolveUDPAddr("udp", flag)
	if err != nil {
		return fallback, usagef("--udp-listen: %q is not an address to listen on; write HOST:PORT, as in 0.0.0.0:7000", flag)
	}
	address := resolved.AddrPort()
	return netip.AddrPortFrom(cmp.Or(address.Addr().Unmap(), netip.IPv6Unspecified()), address.Port()), nil
}

type roomdCommand struct {
	ID           string        `name:"id" placeholder:"NAME" help:"The pod's name, which no other may have (made up)."`
	Listen       string        `default:"127.0.0.1:7000" placeholder:"ADDR" help:"Serve gateways here (${default})."`
	RelayAddress string        `placeholder:"ADDR" help:"Where gateways reach --listen, if not at that address."`
	Loops        int           `default:"1" placeholder:"N" help:"Tick loops, each on its own UDP port, counting up (${default})."`
	DrainFor     time.Duration `default:"5m" placeholder:"D" help:"When stopped, wait this long for matches that cannot be moved to finish (${default})."`
	Revision     string        `placeholder:"NAME" help:"The deploy that started the pod. At first it keeps its seats for the matches of older pods of another revision."`
	memoryFlag
	udpFlags
	seatsFlag
	podFlags
	serviceFlags
}

// maxRevision bounds a value that every service reads from Redis.
const maxRevision = 128

// A pod's id is part of NATS subjects and Redis keys.
var podID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,63}$`)

func (c *roomdCommand) Run(in *invocation) error {
	id := cmp.Or(c.ID, "roomd-"+token.NewID()[:8])
	switch _, _, err := net.SplitHostPort(c.RelayAddress); {
	case !podID.MatchString(id):
		return usagef("--id is %q; it must be 1 to 63 letters, digits, - and _", id)
	case c.Loops < 1 || c.Loops > maxLoops:
		return usagef("--loops is %d; it must be from 1 to %d", c.Loops, maxLoops)
	case len(c.Revision) > maxRevision:
		return usagef("--revision has %d bytes; it may have at most %d", len(c.Revision), maxRevision)
	case c.DrainFor < 0:
		return usagef("--drain-for is %s; it must be 0 or more", c.DrainFor)
	case c.RelayAddress != "" && err != nil:
		return usagef("--relay-address is %q; write HOST:PORT", c.RelayAddress)
	}
	l, err := listen("--listen", c.Listen)
	if err != nil {
		return err
	}
	defer l.Close()
	udp, lastPort, err := c.udp(hostaddr.Bound(l), c.Loops)
	if err != nil {
		return err
	}
	settings, err := c.podSettings(in.Program, c.MaxPlayers, udp, c.Loops)
	if err != nil {
		return err
	}
	if settings.MaxMemory, err = c.maxMemory(); err != nil {
		return err
	}
	if err := c.findNode(in.ctx, in.log.logger(c.LogLevel, c.logFormat), node.ServiceAccount, &settings); err != nil {
		return err
	}
	settings.DrainFor, settings.LastUDPPort = c.DrainFor, lastPort
	settings.ID = id
	settings.Revision = c.Revision
	settings.Listener = l
	settings.Address = c.RelayAddress
	settings.Loops = c.Loops
	c.withoutRecords = true // A pod leaves its results in the region's own Redis.
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), inRegion(func(ctx context.Context, env process.Env) error {
		if settings.Games, err = c.loadGames(ctx, in.Program); err != nil {
			return err
		}
		return c.withStatsLog(env, &settings, func() error { return roomd.Run(ctx, env, settings) })
	}))
}

type bundleCommand struct {
	Dir string `arg:"" help:"Where to write a folder for each game."`
}

func (c *bundleCommand) Run(in *invocation) error {
	games, err := podFlags{}.loadGames(in.ctx, in.Program)
	if err != nil {
		return err
	}
	for _, g := range games {
		if err := g.Bundle.Write(c.Dir); err != nil {
			return err
		}
		fmt.Fprintf(in.Stdout, "Wrote %s, build %s.\n", filepath.Join(c.Dir, g.Name), g.Build)
	}
	return nil
}
