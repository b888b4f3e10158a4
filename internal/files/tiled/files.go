package tiled

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// An Opener opens a file by a path with forward slashes. The Open method of an [fs.FS] is one.
type Opener func(name string) (fs.File, error)

// A fileReader decodes the files of one map, within one budget of bytes.
type fileReader struct {
	open      Opener
	remaining int64
	names     []string
}

var errTooManyBytes = fmt.Errorf("a map with its tilesets and templates may take %d MiB, and this one takes more", MaxBytes>>20)

func (f *fileReader) decode(name string, document any) error {
	file, err := f.open(name)
	if err != nil {
		return explainFileError(name, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > f.remaining {
		return errTooManyBytes
	}
	data, err := io.ReadAll(io.LimitReader(file, f.remaining+1))
	if err != nil {
		return explainFileError(name, err)
	}
	f.remaining -= int64(len(data))
	if f.remaining < 0 {
		return errTooManyBytes
	}
	if !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
	return decode(data, document)
}

// explainFileError returns the cause without the file's name, which the caller gives.
func explainFileError(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		if strings.HasPrefix(name, "../") {
			return fmt.Errorf("%w, or lies outside the map's file system", fs.ErrNotExist)
		}
		return fs.ErrNotExist
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}

// resolve returns the path of a file that another file refers to.
func resolve(referrer, reference string) string {
	reference = strings.ReplaceAll(reference, `\`, "/")
	hasDrive := len(reference) > 1 && reference[1] == ':'
	if path.IsAbs(reference) || hasDrive {
		return path.Clean(reference)
	}
	return path.Join(path.Dir(referrer), reference)
}
