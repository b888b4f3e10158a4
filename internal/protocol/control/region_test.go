package control

import (
	"strings"
	"testing"
)

func TestARoomsIDNamesItsRegionAndHasNoHyphen(t *testing.T) {
	for _, region := range []string{"", "eu", "us-east-1"} {
		room := RoomInRegion(region, "abcdefghijklmnop")
		if got := RegionOfRoom(room); got != region || strings.Contains(room, "-") {
			t.Errorf("the room %s of %q names %q", room, region, got)
		}
	}
}
