//go:build !wasip1

package level

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tickyard/tickyard/internal/files/levelsource"
	"github.com/tickyard/tickyard/internal/files/tiled/compile"
)

// Read returns the level of a map in any file system. It is for tests and tools. Browsers have
// no reader of maps, so the rules use [Load].
func Read(files fs.FS, name string) (*Level, error) {
	l, err := compile.Read(files.Open, name)
	if err != nil {
		return nil, err
	}
	return decode(name, l.Rules), nil
}

func compiled(source embed.FS, name string) ([]byte, error) {
	l, err := compile.Read(source.Open, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; it must be in a folder that the rules embed, as in //go:embed *.go maps", err)
	}
	if err != nil {
		return nil, err
	}
	inputs := slices.Concat(l.Map.Files, l.Map.Images)
	return l.Rules, levelsource.Register(source, levelsource.Level{Name: name, Rules: l.Rules, Inputs: inputs, Page: l.Page})
}
