package level

import (
	"bytes"
	"embed"
	"errors"

	"github.com/tickyard/tickyard/internal/engine/levelformat"
)

// compiled returns what the bundle's builder has put in the place of the map.
func compiled(source embed.FS, name string) ([]byte, error) {
	data, err := source.ReadFile(name)
	if err != nil || !bytes.HasPrefix(data, []byte(levelformat.Magic)) {
		return nil, errors.New(name + " was not compiled for browsers; load it from the game's Spec.Source, and build with dev or bundle")
	}
	return data, nil
}
