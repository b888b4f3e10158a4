package statslog

import (
	"bytes"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"testing"
)

func sample() string {
	var out bytes.Buffer
	w := NewWriter(&out, slog.New(slog.DiscardHandler))
	w.Write(Line{Event: SessionStart, Session: "a", Start: &Start{Game: "bumper"}})
	w.Write(Line{Event: WebRTCReady, Session: "a", NegotiationMS: 80.4})
	w.Write(Line{Event: Stats, Session: "a", Second: &Second{Link: WebRTC, RTTs: []float64{10, 20, 30}, Received: Rate{50, 900}, Gaps: 10, Cadence: 60}})
	w.Write(Line{Event: Stats, Session: "b", Second: &Second{Link: WebRTC, RTTs: []float64{400}, Received: Rate{40, 700}, Cadence: 59}})
	w.Write(Line{Event: Stats, Session: "b", Second: &Second{Link: WebSocket, RTTs: []float64{55}, Sent: Rate{30, 600}, Cadence: 60}})
	_ = w.Close()
	return out.String()
}

func TestALogIsSummedUpByLinkHoweverItWasSaved(t *testing.T) {
	want := []Summary{
		{Link: WebRTC, Sessions: 2, Seconds: 2, RTT: Spread{20, 400, 400}, Negotiation: &Spread{80, 80, 80}, Received: Rate{45, 800}, Loss: 0.1, Cadence: 59.5},
		{Link: WebSocket, Sessions: 1, Seconds: 1, RTT: Spread{55, 55, 55}, Sent: Rate{30, 600}, Cadence: 60},
	}
	log := sample()
	for text, wantCut := range map[string]int{
		log: 0,
		"\ufeff" + strings.ReplaceAll(log, "\n", "\r\n\r\n"): 0,
		log + `{"v":1,"event":"from a later release"}`:       0,
		log[:30] + "\n" + log + log[:2]:                      2,
	} {
		if got, cut, err := Summarize(strings.NewReader(text), Filter{}); err != nil || cut != wantCut || !reflect.DeepEqual(got, want) {
			t.Errorf("%.40q: %+v, %d cut, %v; want %+v, %d cut", text, got, cut, err, want, wantCut)
		}
	}
}

func TestAnotherKindOfFileIsRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"queues:\n":                   "line 1 is not",
		sample() + `{"level":"INFO"}`: "line 6 is not",
		`{"v":2}`:                     "line 1 has format 2",
		strings.Repeat("x", 1<<20):    "line 1 is too long",
	} {
		if _, _, err := Summarize(strings.NewReader(text), Filter{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestAStuckDiskCostsLinesAndNeverAWait(t *testing.T) {
	stuck, out := io.Pipe()
	w := NewWriter(out, slog.New(slog.DiscardHandler))
	for range 2 * backlog {
		w.Write(Line{Event: Stats})
	}
	_ = stuck.Close()
	if err := w.Close(); err == nil {
		t.Error("the loss went unreported")
	}
}

func FuzzSummarize(f *testing.F) {
	f.Add([]byte(sample()))
	f.Fuzz(func(t *testing.T, log []byte) {
		summaries, _, _ := Summarize(bytes.NewReader(log), Filter{})
		for _, s := range summaries {
			if s.Seconds < s.Sessions || s.RTT.P50 > s.RTT.P99 {
				t.Errorf("got %+v, want a second for each session, and percentiles in order", s)
			}
		}
	})
}
