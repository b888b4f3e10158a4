package match

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/files/statslog"
)

func TestASessionsFirstLineNamesTheRoomsRegion(t *testing.T) {
	for room, want := range map[string]string{"us_east_abc": "us-east", "abc": ""} {
		record := recordFor(nil)
		record.Room = room
		s := newStage(t, record)
		var regions []string
		s.config.StatsLog = func(line statslog.Line) {
			if line.Event == statslog.SessionStart {
				regions = append(regions, line.Region)
			}
		}
		s.Begin()
		s.join(0, false)
		if !slices.Equal(regions, []string{want}) {
			t.Errorf("in room %s the sessions have the regions %q, want one with %q", room, regions, want)
		}
	}
}
