package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"
	posener "github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/tickyard/tickyard/internal/cli/ctl"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish. Have it run what is printed, as in: eval \"$(tickyard completion bash)\""`
}

// Each shell runs the program itself with the line so far, in COMP_LINE.
var completionScripts = map[string]string{
	"bash": "complete -o default -C %[1]s %[2]s\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C %[1]s %[2]s\n",
	"fish": "function __tickyard_complete\n  env COMP_LINE=(commandline -cp) %[1]s\nend\ncomplete -f -c %[2]s -a '(__tickyard_complete)'\n",
}

func (c *completionCommand) Run(in *invocation) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	command := quote(program)
	if c.Shell != "fish" { // bash and zsh evaluate the command twice.
		command = quote(command)
	}
	_, err = fmt.Fprintf(in.Stdout, completionScripts[c.Shell], command, quote(filepath.Base(os.Args[0])))
	return err
}

func completing() bool { return os.Getenv("COMP_LINE") != "" }

// complete prints completions and makes the parser exit, if a shell has run the program to ask
// for them.
func complete(parser *kong.Kong) {
	if !completing() {
		return
	}
	predictors := map[string]posener.Predictor{}
	for _, list := range []string{"rooms", "pods", "queues", "regions"} {
		predictors[list] = posener.PredictFunc(func(posener.Args) []string { return ctl.Names(strings.Fields(os.Getenv("COMP_LINE")), list) })
	}
	kongplete.Complete(parser, kongplete.WithPredictors(predictors))
}
