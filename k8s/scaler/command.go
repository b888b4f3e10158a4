package scaler

import (
	"context"
	"io"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tickyard/tickyard/internal/cli"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/k8s/scaler/internal/policy"
)

// Run carries out a command line, and returns its exit status: 0 when done, 1 on
// failure, and 2 for wrong usage. Ending ctx stops the scaler cleanly.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var commands struct {
		Scale   scaleCommand   `cmd:"" default:"withargs" help:"Size the Deployment of roomd to its players (the default)."`
		Secrets secretsCommand `cmd:"" help:"Give a Secret a random value for each key that it lacks."`
	}
	return cli.Companion{
		Name: program, Description: "Tickyard's autoscaler for Kubernetes.", Commands: &commands, Stdout: stdout, Stderr: stderr,
	}.Run(ctx, args)
}

// Far beyond any cluster, and far from any overflow.
const (
	maxPods   = 100_000
	maxBuffer = 10_000_000
)

type scaleCommand struct {
	Deployment string        `required:"" placeholder:"NAME" help:"The Deployment of roomd. Each pod's --id must be its name."`
	MinPods    int           `default:"1" placeholder:"N" help:"The fewest pods (${default})."`
	MaxPods    int           `default:"10" placeholder:"N" help:"The most pods (${default})."`
	Buffer     int           `default:"200" placeholder:"SEATS" help:"Keep this many seats free, for those who come while a pod starts (${default})."`
	CoolDown   time.Duration `default:"5m" placeholder:"D" help:"Remove a pod only when it has not been needed for this long (${default})."`
	kubeFlags
	cli.ServiceFlags
}

func (c *scaleCommand) Run(in cli.Invocation) error {
	switch {
	case c.MinPods < 1:
		return cli.Usagef("--min-pods is %d; it must be 1 or more", c.MinPods)
	case c.MaxPods < c.MinPods || c.MaxPods > maxPods:
		return cli.Usagef("--max-pods is %d; it must be from --min-pods (%d) to %d", c.MaxPods, c.MinPods, maxPods)
	case c.Buffer < 0 || c.Buffer > maxBuffer:
		return cli.Usagef("--buffer is %d; it must be from 0 to %d", c.Buffer, maxBuffer)
	case c.CoolDown < 0:
		return cli.Usagef("--cool-down is %s; it must be 0 or more", c.CoolDown)
	}
	if err := checkName("--deployment", c.Deployment); err != nil {
		return err
	}
	k, err := c.open()
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // only for those who read the Lease
	limits := policy.Limits{MinPods: c.MinPods, MaxPods: c.MaxPods, Buffer: c.Buffer, CoolDown: c.CoolDown}
	return in.Serve(c.ServiceFlags, func(ctx context.Context, env process.Env) error {
		return newScaler(env, k, host+"_"+token.NewID()[:8], c.Deployment, limits).run(ctx)
	})
}

func checkName(flag, name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return cli.Usagef("%s is %q; a name in Kubernetes has only lower-case letters, digits, - and .", flag, name)
	}
	return nil
}
