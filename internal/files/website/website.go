// Package website puts together the files that a gateway serves at its root: the SDK, the lab, the
// replay player, and either the lobby as a studio has styled it or the studio's own site.
package website

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/pkg/page"
	"github.com/tickyard/tickyard/web"
)

const indexPage = "index.html"

// reserved are the first parts of the paths that a gateway answers itself.
var reserved = []string{"api", "bundles", "lab", "lobby", "readyz", "replay", "sdk", "v1"}

// A Source is what a studio says of its front page. The zero Source is the stock lobby.
type Source struct {
	Lobby page.Lobby
	Site  fs.FS // It is served in place of the lobby, unless it is nil.
}

// Check reports what is wrong with a source, in a program that has some games.
func (s Source) Check(games []string) error {
	for _, name := range slices.Sorted(maps.Keys(s.Lobby.Games)) {
		if !slices.Contains(games, name) {
			return fmt.Errorf("in Options.Page, Games has %q, which is not a game of this program; it has: %s", name, strings.Join(games, ", "))
		}
	}
	_, err := s.Build()
	return err
}

// Build returns the files by their paths.
func (s Source) Build() (bundle.Files, error) {
	files, err := bundle.ReadFiles(web.Files)
	if err != nil {
		return nil, fmt.Errorf("reading the lobby: %w", err)
	}
	if s.Site == nil {
		if err := addLobby(files, s.Lobby); err != nil {
			return nil, fmt.Errorf("in Options.Page, %w", err)
		}
		return files, nil
	}
	if !reflect.ValueOf(s.Lobby).IsZero() {
		return nil, errors.New("both Options.Page and Options.Site are set; a Site replaces the lobby that Page styles, so remove one")
	}
	if err := addSite(files, s.Site); err != nil {
		return nil, fmt.Errorf("in Options.Site, %w", err)
	}
	return files, nil
}

// RegionPreloads returns a Link header that has the front page preload the SDK's code for regions.
func RegionPreloads() string {
	var links []string
	for _, module := range web.RegionModules {
		links = append(links, "<"+module+">; rel=modulepreload")
	}
	return strings.Join(links, ", ")
}

func addSite(files bundle.Files, site fs.FS) error {
	own, err := bundle.ReadFiles(site)
	if err != nil {
		return err
	}
	if err := requireFile(own, indexPage); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if first, _, _ := strings.Cut(name, "/"); slices.Contains(reserved, first) {
			return fmt.Errorf("%s is under /%s, which the gateway uses itself; rename it", name, first)
		}
	}
	maps.Copy(files, own)
	return nil
}

// requireFile reports that a file is missing, and names one that was probably meant.
func requireFile(files bundle.Files, name string) error {
	if _, ok := files[name]; ok {
		return nil
	}
	for _, other := range slices.Sorted(maps.Keys(files)) {
		if folder, ok := strings.CutSuffix(other, "/"+name); ok {
			return fmt.Errorf("there is no file %s, but there is %s; pass fs.Sub(files, %q)", name, other, folder)
		}
		if strings.EqualFold(path.Base(other), path.Base(name)) {
			return fmt.Errorf("there is no file %s, but there is %s", name, other)
		}
	}
	return fmt.Errorf("there is no file %s", name)
}
