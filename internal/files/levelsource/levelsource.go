// Package levelsource remembers which files of a game's source are levels.
//
// A browser's copy of the rules is built from a source in which each map is replaced by its
// compiled level, and the files that it was made from are empty. The server hashes that same
// source, so the two agree on the build id. The id thus follows what the rules read of a map,
// and not its images or its line endings.
package levelsource

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// A Level is a map that the rules have loaded.
type Level struct {
	Name string
	// Rules is the compiled level.
	Rules []byte
	// Inputs are the paths of the map, and of its tilesets, templates and images.
	Inputs []string
	// Page returns the JSON that a page draws from, and the paths of the images that it names.
	Page func() (description []byte, images []string)
}

// A record is what is known of one embedded file system.
type record struct {
	levels []Level
	// isHashed says that a game has it as its source, and has computed a build id from it.
	isHashed bool
}

var (
	mutex   sync.Mutex
	records = map[embed.FS]record{}
)

// Register notes that a level was loaded from a source.
func Register(source embed.FS, level Level) error {
	mutex.Lock()
	defer mutex.Unlock()
	r := records[source]
	if slices.ContainsFunc(r.levels, func(l Level) bool { return l.Name == level.Name }) {
		return nil
	}
	if r.isHashed {
		return fmt.Errorf("%s is loaded after the game is defined, too late to be part of its build; load it into a package-level variable above Game", level.Name)
	}
	r.levels = append(r.levels, level)
	records[source] = r
	return nil
}

// Claim returns a game's source as browsers get it: a [*Compiled] if any level was loaded from
// it, or else the source itself.
func Claim(source fs.FS) fs.FS {
	embedded, ok := source.(embed.FS)
	if pointer, isPointer := source.(*embed.FS); isPointer {
		embedded, ok = *pointer, true
	}
	if !ok {
		return source
	}
	mutex.Lock()
	defer mutex.Unlock()
	r := records[embedded]
	r.isHashed = true
	records[embedded] = r
	if len(r.levels) == 0 {
		return source
	}

	c := &Compiled{Original: embedded, Levels: r.levels, Replaced: map[string][]byte{}}
	for _, level := range r.levels {
		for _, name := range level.Inputs {
			// An image may be missing, since the rules need none.
			if info, err := fs.Stat(embedded, name); err == nil && !info.IsDir() {
				c.Replaced[name] = nil
			}
		}
	}
	for _, level := range r.levels {
		c.Replaced[level.Name] = level.Rules
	}
	return c
}

// CheckClaimed returns an error if a level was loaded from files that are no game's source.
// Browsers could not load that level.
func CheckClaimed() error {
	mutex.Lock()
	defer mutex.Unlock()
	var stray []string
	for _, r := range records {
		if !r.isHashed {
			stray = append(stray, r.levels[0].Name)
		}
	}
	if len(stray) > 0 {
		return fmt.Errorf("the level %s is not loaded from the game's Spec.Source; embed the rules and the maps in one variable, as in //go:embed *.go maps, and give it to both", slices.Min(stray))
	}
	return nil
}

// Compiled is a game's source with its levels compiled.
type Compiled struct {
	Original embed.FS
	Levels   []Level
	// Replaced has the content of each file that differs from the original.
	Replaced map[string][]byte
}

// Open implements [fs.FS].
func (c *Compiled) Open(name string) (fs.File, error) {
	file, err := c.Original.Open(name)
	if content, ok := c.Replaced[name]; ok && err == nil {
		return replacedFile{file, bytes.NewReader(content)}, nil
	}
	return file, err
}

// A replacedFile has other content than its Stat describes.
type replacedFile struct {
	fs.File
	content io.Reader
}

func (f replacedFile) Read(p []byte) (int, error) { return f.content.Read(p) }
