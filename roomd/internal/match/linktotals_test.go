package match

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAResultSumsUpEachSecondOfALink(t *testing.T) {
	var totals LinkTotals
	expect.Equal(t, "a link that was never measured", totals.connection(), control.Connection{})
	totals.add(LinkSample{Link: linkWebSocket, Packets: 20})
	totals.add(LinkSample{Link: linkWebRTC, HasRTT: true, RTT: 20 * time.Millisecond, Packets: 40, Inputs: 50})
	totals.add(LinkSample{Link: linkWebRTC, HasRTT: true, RTT: 180 * time.Millisecond, Packets: 40, Lost: 10, Inputs: 50, Missed: 5})
	want := control.Connection{Link: linkWebRTC, Seconds: 3, RTTMS: 100, WorstRTTMS: 180, Loss: 0.1, Missed: 0.05}
	expect.Equal(t, "the connection", totals.connection(), want)
}

func TestAMoveCarriesTheLinkTotals(t *testing.T) {
	source, _ := beginSample(t, 0)
	source.playTo(130)
	export := &Export{Capture: source.capture()}
	source.Pause(export)
	arrival := decodeWhole[Arrival](t, must(json.Marshal(export.Arrival(source.config.Record, nil))))
	target := newStage(t, arrival.Room)
	expect.Equal(t, "the error of the first step", target.Expect(&arrival.Checkpoint, nil), nil)
	expect.Equal(t, "the error of the last step", target.TakeOver(&arrival), nil)
	got := target.scorecard.standings()[0].Connection
	expect.Above(t, "the seconds measured", got.Seconds, 0)
	expect.Equal(t, "the connection", got, source.scorecard.standings()[0].Connection)
}
