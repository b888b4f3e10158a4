//go:build linux || darwin

// Package datadir is the folder in which the serve command keeps all that it stores.
package datadir

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	lockName = "lock"
	pidName  = "tickyard.pid"
	// lockPatience gives the children of a killed process the time to exit.
	lockPatience = 3 * time.Second
)

// A Dir is a data folder that this process has locked.
type Dir struct {
	path string
	// Lock is for child processes to inherit. The folder is in use until the last of them exits.
	Lock *os.File
}

// Open makes the folder if it is missing, locks it, and writes this process's id into it.
func Open(ctx context.Context, path string) (*Dir, error) {
	d := &Dir{path: path}
	err := os.MkdirAll(path, 0o700)
	if err == nil {
		d.Lock, err = os.OpenFile(d.Path(lockName), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, d.explain(err)
	}
	err = d.acquire(ctx)
	if err == nil {
		err = checkSpace(path)
	}
	if err == nil {
		err = d.Write(pidName, strconv.Itoa(os.Getpid()))
	}
	if err != nil {
		d.Lock.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) acquire(ctx context.Context) error {
	deadline := time.Now().Add(lockPatience)
	for {
		err := syscall.Flock(int(d.Lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return fmt.Errorf("cannot lock the data folder %s: %w; put --data on a local disk", d.path, err)
		case time.Now().After(deadline):
			return fmt.Errorf("the data folder %s is in use by %s; stop it, send it SIGHUP to upgrade it, or choose another --data", d.path, d.holder())
		case !sched.Sleep(ctx, 50*time.Millisecond):
			return ctx.Err()
		}
	}
}

// holder describes the process that has the lock.
func (d *Dir) holder() string {
	text, _ := os.ReadFile(d.Path(pidName)) // Without the file, there is no id to parse.
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || pid < 1 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return "the process that has " + d.Path(lockName) + " open"
	}
	return fmt.Sprintf("process %d", pid)
}

// Close removes the process's id, and unlocks the folder.
func (d *Dir) Close() {
	_ = os.Remove(d.Path(pidName)) // The next start replaces a file that is left.
	d.Lock.Close()
}

// Path returns the path of a file in the folder.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, name) }

// Secret returns the text of a file, which it first fills with random text if it is missing.
func (d *Dir) Secret(name string) (string, error) {
	text, err := os.ReadFile(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		made := rand.Text() + rand.Text()
		return made, d.Write(name, made)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read a secret: %w", err)
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", fmt.Errorf("%s is empty; restore it from your copy, or remove it to have a new one made", d.Path(name))
	}
	return secret, nil
}

// Write replaces a file with one line that only this user can read. A crash leaves either the
// old file or the new one.
func (d *Dir) Write(name, line string) error {
	file, err := os.OpenFile(d.Path(name+".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return d.explain(err)
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(line + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return d.explain(err)
	}
	if err := os.Rename(file.Name(), d.Path(name)); err != nil {
		return d.explain(err)
	}
	folder, err := os.Open(d.path)
	if err != nil {
		return d.explain(err)
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// explain adds what to do to a failure to write.
func (d *Dir) explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("the disk of the data folder %s is full; %s", d.path, spaceAdvice)
	}
	return fmt.Errorf("cannot write to the data folder %s: %w; make it a folder that user %d may write to, or choose another --data", d.path, err, os.Getuid())
}
