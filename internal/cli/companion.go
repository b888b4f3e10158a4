package cli

import (
	"context"
	"crypto/rand"
	"io"

	"github.com/tickyard/tickyard/internal/cluster/process"
)

// A Companion is a separate program, such as the scaler, that follows the same conventions as a
// game's own: flags that are also variables, failures in one line, and the same exit statuses.
type Companion struct {
	Name, Description string
	// Commands is a grammar for kong. Each command has a method Run([Invocation]) error.
	Commands       any
	Stdout, Stderr io.Writer
}

// Run carries out a command line, and returns its exit status.
func (c Companion) Run(ctx context.Context, args []string) int {
	p := Program{Stdout: c.Stdout, Stderr: c.Stderr, log: &logOutput{stderr: c.Stderr}}
	defer p.log.flush()
	command, err := p.parse(c.Name, c.Description, c.Commands, args)
	if command != nil {
		err = command.Run(Invocation{&invocation{Program: p, ctx: ctx}})
	}
	return p.exitStatus(ctx, c.Name, err)
}

// An Invocation is what a companion's command is given.
type Invocation struct{ in *invocation }

// Context ends when the program is told to stop.
func (i Invocation) Context() context.Context { return i.in.ctx }

// Output is the program's standard output.
func (i Invocation) Output() io.Writer { return i.in.Stdout }

// ServiceFlags are those that every service takes.
type ServiceFlags struct{ serviceFlags }

// Serve connects to Redis and NATS, and runs a service beside its ops port. A companion signs
// nothing, so it does not need the cluster's secret.
func (i Invocation) Serve(flags ServiceFlags, run func(context.Context, process.Env) error) error {
	flags.withoutRecords = true
	return i.in.serve(flags.serviceFlags, rand.Text()+rand.Text(), run)
}

// Usagef makes an error that is the fault of the flags.
func Usagef(format string, args ...any) error { return usagef(format, args...) }
