package bundle

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/tickyard/tickyard/internal/files/levelsource"
)

const (
	// levelFolder holds a description of each level and its images, under their paths in the source.
	levelFolder = "levels"
	// overlayFile tells the go command which files to read in place of others.
	overlayFile = "overlay.json"
)

// pageFiles returns a game's web files, and what its page needs to draw its levels.
func pageFiles(src Source) (Files, error) {
	if err := levelsource.CheckClaimed(); err != nil {
		return nil, err
	}
	files, err := ReadFiles(src.Web)
	source, hasLevels := src.Game.Source.(*levelsource.Compiled)
	if err != nil || !hasLevels {
		return files, err
	}

	added := Files{}
	for _, level := range source.Levels {
		description, images := level.Page()
		added[path.Join(levelFolder, level.Name+".json")] = description
		for _, name := range images {
			// The page warns of a missing image. The game may be drawn without it.
			if content, err := source.Original.ReadFile(name); err == nil {
				added[path.Join(levelFolder, name)] = content
			}
		}
	}
	for name, content := range added {
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("its web files have %s, which is where a file of its levels goes; move that web file", name)
		}
		files[name] = content
	}
	size := 0
	for _, content := range files {
		size += len(content)
	}
	if size > MaxSize {
		return nil, fmt.Errorf("its web files and levels take more than %d MiB", MaxSize>>20)
	}
	return files, nil
}

// overlayLevels has a build within the game's own module read the compiled levels in place of
// the maps. The workspace will be written to dir.
func (files Files) overlayLevels(ctx context.Context, src Source, rules, dir string) error {
	source, hasLevels := src.Game.Source.(*levelsource.Compiled)
	if !hasLevels {
		return nil
	}
	folder, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", "--", rules).Output()
	if err != nil {
		return fmt.Errorf("go list %s: %w (its rules import another module, so run this within the game's own, or pass --bundle)", rules, err)
	}
	replacements := map[string]string{}
	for name, content := range source.Replaced {
		files[path.Join(levelFolder, name)] = content
		replacements[filepath.Join(strings.TrimSpace(string(folder)), name)] = filepath.Join(dir, levelFolder, name)
	}
	files[overlayFile], err = json.Marshal(struct{ Replace map[string]string }{replacements})
	return err
}
