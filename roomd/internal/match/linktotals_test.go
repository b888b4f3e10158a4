package match

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAResultSumsUpEachSecondOfALink(t *testing.T) {
	var totals linkTotals
	expect.Equal(t, "a link that was never measured", totals.connection(), control.Connection{})
	totals.add(LinkSample{Link: linkWebSocket, Packets: 20})
	totals.add(LinkSample{Link: linkWebRTC, HasRTT: true, RTT: 20 * time.Millisecond, Packets: 40, Inputs: 50})
	totals.add(LinkSample{Link: linkWebRTC, HasRTT: true, RTT: 180 * time.Millisecond, Packets: 40, Lost: 10, Inputs: 50, Missed: 5})
	want := control.Connection{Link: linkWebRTC, Seconds: 3, RTTMS: 100, WorstRTTMS: 180, Loss: 0.1, Missed: 0.05}
	expect.Equal(t, "the connection", totals.connection(), want)
}
