package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const ownModule = "github.com/tickyard/tickyard"

// release is set by the linker for a release archive.
var release string

type versionCommand struct {
	JSON bool `name:"json" help:"Print it as JSON."`
}

type version struct {
	Version  string         `json:"version"` // Tickyard's
	Program  string         `json:"program"`
	Commit   string         `json:"commit"` // of the program's repository, if Go stamped it
	Modified bool           `json:"modified"`
	Go       string         `json:"go"`
	Platform string         `json:"platform"`
	Games    []gameVersion  `json:"games"`
	Protocol int            `json:"protocol"`
	Formats  map[string]int `json:"formats"`
}

type gameVersion struct {
	Name  string `json:"name"`
	Build string `json:"build"`
}

func (c *versionCommand) Run(in *invocation) error {
	v := version{
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Protocol: control.Protocol,
		Formats: map[string]int{"simulation": sim.Version, "bundle": bundle.Format, "replay": replay.Format, "redis": store.Format, "stats": statslog.Format},
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		v.read(info)
	}
	v.Version = cmp.Or(release, v.Version, "unreleased")
	for _, g := range in.Games {
		v.Games = append(v.Games, gameVersion{g.Game.Name, g.Game.Build})
	}
	if c.JSON {
		return json.NewEncoder(in.Stdout).Encode(v)
	}
	return v.print(in.Stdout)
}

func (v *version) read(info *debug.BuildInfo) {
	v.Program = info.Path
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		// For a replaced module, the version in go.mod is only a placeholder.
		if built := cmp.Or(m.Replace, m); m.Path == ownModule && built.Version != "(devel)" {
			v.Version = built.Version
		}
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			v.Commit = setting.Value
		case "vcs.modified":
			v.Modified = setting.Value == "true"
		}
	}
}

func (v *version) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Tickyard\t%s\nProgram\t%s\n", v.Version, v.Program)
	if v.Modified {
		fmt.Fprintf(table, "Commit\t%s, with changes\n", v.Commit)
	} else if v.Commit != "" {
		fmt.Fprintf(table, "Commit\t%s\n", v.Commit)
	}
	fmt.Fprintf(table, "Go\t%s %s\n", v.Go, v.Platform)
	for _, g := range v.Games {
		fmt.Fprintf(table, "Game\t%s, build %s\n", g.Name, g.Build)
	}
	var formats []string
	for _, name := range slices.Sorted(maps.Keys(v.Formats)) {
		formats = append(formats, fmt.Sprint(name, " ", v.Formats[name]))
	}
	fmt.Fprintf(table, "Protocol\t%d\nFormats\t%s\n", v.Protocol, strings.Join(formats, ", "))
	return table.Flush()
}
