package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/matchmaker"
)

type gatewayCommand struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Serve players here (${default})."`
	frontFlags
	tlsFlags
	turnFlag
	accountFlags
	serviceFlags
}

func (c *gatewayCommand) Run(in *invocation) error {
	verifier, err := c.open(in.ctx, in.log.logger(c.LogLevel, c.logFormat))
	if err != nil {
		return err
	}
	settings := gateway.Settings{Accounts: verifier, NoGuests: c.NoGuests}
	if err := c.apply(&settings); err != nil {
		return err
	}
	if settings.TLS, err = c.serverTLS(); err != nil {
		return err
	}
	if settings.TURN, err = c.turnServers(); err != nil {
		return err
	}
	if settings.Listener, err = listen("--listen", c.Listen); err != nil {
		return err
	}
	defer settings.Listener.Close()
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), func(ctx context.Context, env process.Env) error {
		return gateway.Run(ctx, env, settings)
	})
}

type matchmakerCommand struct {
	configFlag
	serviceFlags
}

func (c *matchmakerCommand) Run(in *invocation) error {
	settings, err := c.matchmaker(in.Program)
	if err != nil {
		return err
	}
	// The file may be for games that only the pods have. But if they cannot be
	// asked, what is wrong with it here is the likelier news.
	_, unfit := parse(settings)
	err = in.serve(c.serviceFlags, os.Getenv(secretVariable), func(ctx context.Context, env process.Env) error {
		unfit = nil
		return matchmaker.Run(ctx, env, settings)
	})
	return cmp.Or(unfit, err)
}
