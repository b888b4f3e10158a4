package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// A compiler runs the go command, and keeps what it makes in dir.
type compiler struct {
	dir      string
	progress io.Writer
}

var releaseFlags = []string{"-trimpath", "-ldflags=-s -w"}

// bundles runs the program's bundle command, from the source as it is now. The running
// process's own bundles could be of another build.
func (c compiler) bundles(ctx context.Context, program string) (files, error) {
	fmt.Fprintln(c.progress, "Building the bundles.")
	dir := filepath.Join(c.dir, "bundles")
	if _, err := goCommand(ctx, []string{"GOOS=", "GOARCH="}, append(append([]string{"run"}, releaseFlags...), program, "bundle", dir)...); err != nil {
		return nil, fmt.Errorf("cannot build %s, which must be in the working directory's module: %w", program, err)
	}
	written, found := os.DirFS(dir), files{}
	return found, fs.WalkDir(written, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[path.Join(bundleDir, name)], err = fs.ReadFile(written, name)
		}
		return err
	})
}

func (c compiler) program(ctx context.Context, pkg, arch string, flags ...string) ([]byte, error) {
	fmt.Fprintf(c.progress, "Compiling %s for linux/%s.\n", pkg, arch)
	output := filepath.Join(c.dir, "program")
	args := append(append([]string{"build", "-o", output}, releaseFlags...), flags...)
	if _, err := goCommand(ctx, []string{"GOOS=linux", "GOARCH=" + arch}, append(args, pkg)...); err != nil {
		return nil, fmt.Errorf("cannot compile %s: %w", pkg, err)
	}
	return os.ReadFile(output)
}

// scaler builds against a copy of go.mod and go.sum, because an author's module
// imports nothing of Kubernetes and so does not list it.
func (c compiler) scaler(ctx context.Context, pkg, arch string) ([]byte, error) {
	// Without the commit's stamp, a change to a game leaves this layer as it was.
	flags := []string{"-buildvcs=false"}
	settings, err := goCommand(ctx, nil, "env", "GOMOD", "GOWORK")
	if err != nil {
		return nil, err
	}
	if mod, workspace, _ := strings.Cut(settings, "\n"); workspace == "" || workspace == "off" {
		for _, name := range []string{"go.mod", "go.sum"} {
			text, err := os.ReadFile(filepath.Join(filepath.Dir(mod), name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			if err := os.WriteFile(filepath.Join(c.dir, name), text, 0o644); err != nil {
				return nil, err
			}
		}
		flags = append(flags, "-mod=mod", "-modfile="+filepath.Join(c.dir, "go.mod"))
	}
	return c.program(ctx, pkg, arch, flags...)
}

func goCommand(ctx context.Context, env []string, args ...string) (string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("the go command is not on PATH; install Go")
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("go %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(output)), err
}
