// Package cli is the command line. It turns flags into the services' settings, connects to
// Redis and NATS for them, and reports every failure in one line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cli/ctl"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/website"
)

// A Program is the command line for a set of games.
type Program struct {
	Games          []bundle.Source
	Config         string // the YAML to use without --config, or empty
	Hooks          hooks.Set
	Routes         http.Handler // or nil
	Website        website.Source
	Stdout, Stderr io.Writer

	log *logOutput // Run sets it.
}

// studio returns the program's own code, as the services take it.
func (p Program) studio() hooks.Studio {
	s := hooks.Studio{Set: p.Hooks, Routes: p.Routes}
	for _, g := range p.Games {
		s.Games = append(s.Games, g.Game)
	}
	return s
}

type commands struct {
	New        newCommand        `cmd:"" help:"Write a small game in a module of its own, to make yours from."`
	Dev        devCommand        `cmd:"" help:"Run the whole cluster in one process, to play and develop on."`
	Serve      serveCommand      `cmd:"" help:"Run the whole cluster on one machine, for real players."`
	Gateway    gatewayCommand    `cmd:"" help:"Serve the lobby, sign players in and connect them to their rooms."`
	Matchmaker matchmakerCommand `cmd:"" help:"Form matches and place their rooms on pods."`
	Roomd      roomdCommand      `cmd:"" help:"Run rooms, as one pod."`
	Admin      adminCommand      `cmd:"" help:"Serve the operator's API and console."`
	Ctl        ctl.Command       `cmd:"" help:"See and steer a cluster through its admin API."`
	Config     configCommand     `cmd:"" help:"Work with configuration files."`
	Loadtest   loadtestCommand   `cmd:"" help:"Play bots against a cluster, and report what they saw."`
	Lab        labCommand        `cmd:"" help:"Play bots over a simulated network, and report how the netcode did."`
	Stats      statsCommand      `cmd:"" help:"Set the links in stats logs side by side."`
	Replay     replayCommand     `cmd:"" help:"Work with recorded matches."`
	Level      levelCommand      `cmd:"" help:"Work with maps from the Tiled editor."`
	Bundle     bundleCommand     `cmd:"" help:"Write the games' client files, for a roomd that runs where there is no Go."`
	Types      typesCommand      `cmd:"" help:"Write TypeScript declarations of a game's state, input, events and commands."`
	Image      imageCommand      `cmd:"" help:"Build this program as a container image, without Docker, and push it."`
	Probe      probeCommand      `cmd:"" help:"Ask a service on this machine whether it is ready."`
	Version    versionCommand    `cmd:"" help:"Print what this program was built from, and the formats that it speaks."`
	Completion completionCommand `cmd:"" help:"Print the line that makes a shell complete this program's commands."`
}

// An invocation is what a command's Run method is given.
type invocation struct {
	Program
	ctx context.Context
}

// The exit statuses.
const (
	exitSuccess = iota
	exitFailure
	exitUsage
)

// A usageError is the fault of the flags or the configuration.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run carries out a command line, and returns its exit status. Ending ctx
// stops a service cleanly.
func (p Program) Run(ctx context.Context, args []string) int {
	p.log = &logOutput{stderr: p.Stderr}
	defer p.log.flush()
	return p.exitStatus(ctx, "tickyard", p.run(ctx, args))
}

// exitStatus prints a command's error, if it has one, and returns the exit status.
func (p Program) exitStatus(ctx context.Context, name string, err error) int {
	if err == nil || (ctx.Err() != nil && errors.Is(err, ctx.Err())) {
		return exitSuccess
	}
	fmt.Fprintln(p.log, name+":", err)
	if errors.As(err, &usageError{}) || errors.As(err, &process.ConfigError{}) {
		return exitUsage
	}
	return exitFailure
}

// exit ends the process at once, for a failure that no command can return from.
func (p Program) exit(err error) {
	fmt.Fprintln(p.log, "tickyard:", err)
	p.log.flush()
	os.Exit(exitFailure)
}

func (p Program) run(ctx context.Context, args []string) error {
	if len(args) == 0 && !completing() {
		return usagef("name a command: dev to play, or --help for the rest")
	}
	command, err := p.parse("tickyard", "A cluster for real-time multiplayer browser games.", &commands{}, args)
	if command == nil {
		return err
	}
	if err := p.checkGames(); err != nil {
		return err
	}
	return command.Run(&invocation{p, ctx}, ctl.Terminal{Context: ctx, Stdout: p.Stdout, Stderr: p.Stderr})
}

// parse returns no command if it has printed help instead.
func (p Program) parse(name, description string, grammar any, args []string) (*kong.Context, error) {
	exited := false
	parser, err := kong.New(grammar,
		kong.Name(name), kong.Description(description),
		kong.DefaultEnvars("TICKYARD"), kong.Writers(p.Stdout, p.Stderr),
		kong.Vars{"max_connections": strconv.Itoa(gateway.DefaultMaxConnections), "max_per_address": strconv.Itoa(gateway.DefaultMaxPerAddress)},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Exit(func(int) { exited = true }))
	if err != nil {
		return nil, err
	}
	complete(parser)
	if exited {
		return nil, nil
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	command, err := parser.Parse(args)
	switch {
	case exited:
		return nil, nil
	case err != nil:
		return nil, usagef("%s (see --help)", strings.TrimSpace(err.Error()))
	}
	return command, nil
}

func (p Program) checkGames() error {
	if len(p.Games) == 0 {
		return usagef("this program has no games; give Main at least one")
	}
	names := map[string]bool{}
	for _, g := range p.Games {
		if names[g.Game.Name] {
			return usagef("this program has two games named %s", g.Game.Name)
		}
		names[g.Game.Name] = true
	}
	for _, name := range p.Hooks.Only {
		if !names[name] {
			return usagef("the hooks are for a game named %q, which this program does not have", name)
		}
	}
	return nil
}
