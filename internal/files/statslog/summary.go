package statslog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"
)

const maxLine = 64 << 10

// A Summary is how one link did in one log.
type Summary struct {
	Link     string `json:"link"`
	Sessions int    `json:"sessions"` // that spent any time on it
	Seconds  int    `json:"seconds"`
	RTT      Spread `json:"rtt_ms"`
	// Negotiation is nil for the WebSocket, which needs none.
	Negotiation *Spread `json:"negotiation_ms,omitzero"`
	Sent        Rate    `json:"sent"`
	Received    Rate    `json:"received"`
	Loss        float64 `json:"loss"` // of the packets from clients
	Cadence     float64 `json:"ticks_per_s"`
}

// A Spread is the percentiles of some times, in whole milliseconds.
type Spread struct {
	P50 int `json:"p50"`
	P95 int `json:"p95"`
	P99 int `json:"p99"`
}

// A histogram counts times by the millisecond, up to a minute.
type histogram map[int]int

func (h histogram) add(ms float64) { h[int(math.Round(min(max(ms, 0), 60_000)))]++ }

func (h histogram) spread() Spread {
	var total int
	for _, n := range h {
		total += n
	}
	at := func(percent int) int {
		seen := 0
		for _, ms := range slices.Sorted(maps.Keys(h)) {
			seen += h[ms]
			if seen*100 >= total*percent {
				return ms
			}
		}
		return 0
	}
	return Spread{at(50), at(95), at(99)}
}

type linkTotals struct {
	sessions       map[string]bool
	rtts           histogram
	seconds, gaps  int
	sent, received Rate
	cadence        float64
}

func (t *linkTotals) add(session string, s *Second) {
	t.sessions[session] = true
	for _, ms := range s.RTTs {
		t.rtts.add(ms)
	}
	t.seconds++
	t.gaps += s.Gaps
	t.cadence += s.Cadence
	t.sent = Rate{t.sent.Packets + s.Sent.Packets, t.sent.Bytes + s.Sent.Bytes}
	t.received = Rate{t.received.Packets + s.Received.Packets, t.received.Bytes + s.Received.Bytes}
}

func (t *linkTotals) summary(link string) Summary {
	mean := func(sum float64) float64 { return math.Round(10*sum/float64(t.seconds)) / 10 }
	gaps := float64(max(t.gaps, 0))
	return Summary{
		Link: link, Sessions: len(t.sessions), Seconds: t.seconds, RTT: t.rtts.spread(), Cadence: mean(t.cadence),
		Sent: Rate{mean(t.sent.Packets), mean(t.sent.Bytes)}, Received: Rate{mean(t.received.Packets), mean(t.received.Bytes)},
		Loss: math.Round(1e4*gaps/max(gaps+t.received.Packets, 1)) / 1e4,
	}
}

// A Filter chooses lines. A field that is zero lets every line pass.
type Filter struct {
	Player       string
	Since, Until time.Time // Until is excluded.
}

func (f Filter) passes(l *Line) bool {
	return (f.Player == "" || l.Player == f.Player) && !l.Time.Before(f.Since) && (f.Until.IsZero() || l.Time.Before(f.Until))
}

// Summarize reads a log, and returns a summary of each link in it. It skips lines that were cut
// short, as by a crash, and says how many there were.
func Summarize(r io.Reader, filter Filter) (summaries []Summary, cut int, err error) {
	tallies, negotiations := map[string]*linkTotals{}, histogram{}
	for _, link := range []string{WebRTC, WebSocket} {
		tallies[link] = &linkTotals{sessions: map[string]bool{}, rtts: histogram{}}
	}
	cut, err = eachLine(r, func(l *Line) {
		if !filter.passes(l) {
			return
		}
		if l.Event == WebRTCReady {
			negotiations.add(l.NegotiationMS)
		} else if l.Event == Stats && l.Second != nil && tallies[l.Link] != nil {
			tallies[l.Link].add(l.Session, l.Second)
		}
	})
	for _, link := range []string{WebRTC, WebSocket} {
		if t := tallies[link]; t.seconds > 0 {
			s := t.summary(link)
			if link == WebRTC && len(negotiations) > 0 {
				s.Negotiation = new(negotiations.spread())
			}
			summaries = append(summaries, s)
		}
	}
	return summaries, cut, err
}

func eachLine(r io.Reader, visit func(*Line)) (cut int, err error) {
	const opening = `{"v":`
	scanner, number := bufio.NewScanner(r), 0
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		number++
		var line Line
		text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		switch err := json.Unmarshal(text, &line); {
		case len(text) == 0:
		case !json.Valid(text) && (bytes.HasPrefix(text, []byte(opening)) || bytes.HasPrefix([]byte(opening), text)):
			cut++
		case line.Format > Format:
			return cut, fmt.Errorf("line %d has format %d, and this release reads format %d; upgrade it", number, line.Format, Format)
		case err != nil || line.Format < 1:
			return cut, fmt.Errorf("line %d is not one that --stats-log writes", number)
		default:
			visit(&line)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return cut, fmt.Errorf("line %d is too long to be one that --stats-log writes", number+1)
	}
	return cut, scanner.Err()
}
