package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/tickyard/tickyard/internal/cli/image"
)

const scalerPackage = ownModule + "/cmd/tickyard-scaler"

type imageCommand struct {
	Name   string   `arg:"" help:"REGISTRY/REPOSITORY:TAG."`
	Output string   `placeholder:"FILE" help:"Write an archive for kind or docker load, and push nothing."`
	Arch   []string `enum:"amd64,arm64" placeholder:"amd64|arm64" help:"The processors to build for (both, or this machine's for --output)."`
}

func (c *imageCommand) Run(in *invocation) error {
	name, err := image.ParseName(c.Name)
	if err != nil {
		return usageError{err}
	}
	spec := image.Spec{Program: ownPackage(), Scaler: scalerPackage, Arches: slices.Compact(slices.Sorted(slices.Values(c.Arch))), Progress: in.Stderr}
	if c.Output != "" {
		return c.save(in, spec, name)
	}
	if len(spec.Arches) == 0 {
		spec.Arches = []string{"amd64", "arm64"}
	}
	if err := name.CheckPush(); err != nil {
		return fmt.Errorf("%w; log in to the registry, or write a file with --output", err)
	}
	images, err := image.Build(in.ctx, spec)
	if err != nil {
		return err
	}
	digest, err := images.Push(in.ctx, name)
	if err == nil {
		fmt.Fprintf(in.Stdout, "%s@%s\n", c.Name, digest)
	}
	return err
}

func (c *imageCommand) save(in *invocation, spec image.Spec, name image.Name) error {
	if len(spec.Arches) > 1 {
		return usagef("an archive holds one image; give --output one --arch")
	} else if len(spec.Arches) == 0 {
		spec.Arches = []string{runtime.GOARCH}
	}
	if _, err := os.Stat(filepath.Dir(c.Output)); err != nil {
		return usagef("--output: %w", err)
	}
	images, err := image.Build(in.ctx, spec)
	if err != nil {
		return err
	}
	if err := images.Save(c.Output, name); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	fmt.Fprintf(in.Stdout, "Wrote %s, which holds %s for linux/%s.\n", c.Output, c.Name, spec.Arches[0])
	return nil
}

// ownPackage returns this program's main package.
func ownPackage() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "command-line-arguments" {
		return info.Path
	}
	return "." // The program was built as "go run main.go".
}
