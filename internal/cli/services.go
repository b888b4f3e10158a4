package cli

import (
	"context"
	"io"
	"os"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/matchmaker"
)

type gatewayCommand struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Serve players here (${default})."`
	serviceFlags
}

func (c *gatewayCommand) Run(in *invocation) error {
	l, err := listen("--listen", c.Listen)
	if err != nil {
		return err
	}
	defer l.Close()
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), func(ctx context.Context, env service.Env) error {
		return gateway.Run(ctx, env, service.Gateway{Listener: l})
	})
}

type matchmakerCommand struct {
	configFlag
	serviceFlags
}

func (c *matchmakerCommand) Run(in *invocation) error {
	queues, err := c.queues(in.Program)
	if err != nil {
		return err
	}
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), func(ctx context.Context, env service.Env) error {
		return matchmaker.Run(ctx, env, queues)
	})
}

type configFlag struct {
	Config string `placeholder:"FILE" help:"Read the queues from this YAML file, in place of the program's own."`
}

func (f configFlag) queues(p Program) ([]queue.Queue, error) {
	var games []queue.Rules
	var queues []queue.Queue
	for _, g := range p.Games {
		rules := queue.RulesOf(g.Game)
		games, queues = append(games, rules), append(queues, queue.Default(rules))
	}
	name, text, err := "the program's own configuration", []byte(p.Config), error(nil)
	if f.Config != "" {
		name = f.Config
		if text, err = readUpTo(name, queue.MaxConfig+1); err != nil {
			return nil, usagef("--config: %w", err)
		}
	} else if p.Config == "" {
		return queues, nil
	}
	if queues, err = queue.Parse(text, games); err != nil {
		return nil, usagef("%s: %w", name, err)
	}
	return queues, nil
}

func readUpTo(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}
