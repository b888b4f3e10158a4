package cli

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionIsTickyardsAndTheCommitIsThePrograms(t *testing.T) {
	game := debug.Module{Path: "example.com/coins", Version: "v3.0.0"}
	stamp := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc123"}, {Key: "vcs.modified", Value: "true"}}
	for want, info := range map[string]debug.BuildInfo{
		"Tickyard v1.2.0 Program Go":                 {Main: debug.Module{Path: ownModule, Version: "v1.2.0"}},
		"Tickyard Program Commit abc123 Go":          {Main: debug.Module{Path: ownModule, Version: "(devel)"}, Settings: stamp[:1]},
		"v1.1.0 Program Commit abc123, with changes": {Main: game, Settings: stamp, Deps: []*debug.Module{{Path: ownModule, Version: "v1.1.0"}}},
		"Tickyard Program Go":                        {Main: game, Deps: []*debug.Module{{Path: ownModule, Version: "v0.0.0", Replace: &debug.Module{Path: "/src", Version: "(devel)"}}}},
	} {
		var v version
		var text strings.Builder
		v.read(&info)
		if v.print(&text) != nil || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), want) {
			t.Errorf("want %q in:\n%s", want, &text)
		}
	}
}
