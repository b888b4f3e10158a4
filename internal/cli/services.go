package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/matchmaker"
)

type gatewayCommand struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Serve players here (${default})."`
	gatewayFlags
	tlsFlags
	turnFlag
	accountFlags
	serviceFlags
}

// gatewaySettings returns the settings that gateway, dev and serve have in common.
func (in *invocation) gatewaySettings(admission gatewayFlags, signIn accountFlags, log *slog.Logger) (s gateway.Settings, err error) {
	s = gateway.Settings{NoGuests: signIn.NoGuests, Studio: in.studio()}
	if s.Accounts, err = signIn.openAccounts(in.ctx, log); err != nil {
		return s, err
	}
	if err := admission.applyTo(&s); err != nil {
		return s, err
	}
	s.Website, err = in.checkedWebsite()
	return s, err
}

func (c *gatewayCommand) Run(in *invocation) error {
	settings, err := in.gatewaySettings(c.gatewayFlags, c.accountFlags, in.log.logger(c.LogLevel, c.logFormat))
	if err != nil {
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
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), inRegion(func(ctx context.Context, env process.Env) error {
		return gateway.Run(ctx, env, settings)
	}))
}

type matchmakerCommand struct {
	configFlag
	serviceFlags
}

func (c *matchmakerCommand) Run(in *invocation) error {
	settings, err := c.matchmakerSettings(in.Program)
	if err != nil {
		return err
	}
	// The file may be for games that only the pods have, so an error in it is not fatal yet. But
	// if the service cannot even connect, that error is the more useful one to report.
	_, configErr := parseConfig(settings)
	err = in.serve(c.serviceFlags, os.Getenv(secretVariable), func(ctx context.Context, env process.Env) error {
		configErr = nil
		return matchmaker.Run(ctx, env, settings)
	})
	return cmp.Or(configErr, err)
}
