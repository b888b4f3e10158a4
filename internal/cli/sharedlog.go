package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"github.com/tickyard/tickyard/internal/files/statslog"
)

// A sharedLog is a rotating stats log that several processes can write, as the old and the new
// program do during an upgrade. They take turns, and each opens the file again after another's turn.
type sharedLog struct {
	io.WriteCloser // After Close, its next Write opens the file again.
	path           string
	lock           *flock.Flock
	left           fs.FileInfo // the file as this process left it, or nil
}

func newSharedLog(path string, mebibytes int) *sharedLog {
	return &sharedLog{WriteCloser: statslog.Rotating(path, mebibytes), path: path, lock: flock.New(path + ".lock")}
}

func (l *sharedLog) Write(lines []byte) (n int, err error) {
	if err := l.lock.Lock(); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, l.lock.Unlock()) }()
	if !l.isAsLeft() {
		if err := l.Close(); err != nil {
			return 0, err
		}
	}
	n, err = l.WriteCloser.Write(lines)
	l.left, _ = os.Stat(l.path) // Without it, the next write opens the file again.
	return n, err
}

func (l *sharedLog) isAsLeft() bool {
	now, err := os.Stat(l.path)
	return err == nil && os.SameFile(now, l.left) && now.Size() == l.left.Size()
}
