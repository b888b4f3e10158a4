package loadtest

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

//go:embed report.html
var pageText string

// The size of a chart's plot, as report.html draws it.
const plotWidth, plotHeight = 440, 140

type chart struct {
	Title, Top, Length string
	Lines              []line
}

type line struct{ Name, Points string }

type series struct {
	name  string
	value func(span) float64
}

// newChart plots series of a tally's timeline, on a scale that ends at a round number.
func newChart(t *tally, title string, all ...series) chart {
	times := slices.Sorted(maps.Keys(t.Timeline))
	if len(times) == 0 {
		return chart{Title: title}
	}
	highest, length := 1.0, max(times[len(times)-1]-times[0], 1)
	for _, s := range all {
		for _, at := range times {
			highest = max(highest, s.value(t.Timeline[at]))
		}
	}
	unit := math.Pow(10, math.Floor(math.Log10(highest)))
	top := unit * math.Ceil(1.02*highest/unit)
	c := chart{Title: title, Top: fmt.Sprintf("%.0f", top), Length: (time.Duration(length*int64(t.Step)) * time.Second).String()}
	for _, s := range all {
		var points strings.Builder
		for _, at := range times {
			x := plotWidth * float64(at-times[0]) / float64(length)
			y := plotHeight * (1 - s.value(t.Timeline[at])/top)
			fmt.Fprintf(&points, "%.1f,%.1f ", x, y)
		}
		c.Lines = append(c.Lines, line{s.name, points.String()})
	}
	return c
}

// writeHTML writes a page that needs no script and no other file.
func (r report) writeHTML(w io.Writer) error {
	t := r.Tally
	page := template.Must(template.New("").Parse(pageText))
	return page.Execute(w, map[string]any{"Report": r, "Figures": r.figures(), "Charts": []chart{
		newChart(t, "Bots in matches",
			series{"all", func(s span) float64 { return float64(s.Playing) }},
			series{"on WebRTC", func(s span) float64 { return float64(s.WebRTC) }}),
		newChart(t, "Each bot, a second",
			series{"inputs", func(s span) float64 { return ratio(s.Inputs, max(s.Seconds, 1)) }},
			series{"snapshots", func(s span) float64 { return ratio(s.Snapshots, max(s.Seconds, 1)) }}),
		newChart(t, "Longest snapshot gap, ms", series{value: func(s span) float64 { return float64(s.GapMS) }}),
		newChart(t, "Longest time to join, ms", series{value: func(s span) float64 { return float64(s.JoinMS) }}),
		newChart(t, "Inputs missed, %", series{value: func(s span) float64 { return 100 * share(s.Missed, s.Inputs) }}),
		newChart(t, "The generator's own late ticks, %", series{value: func(s span) float64 { return 100 * share(s.Late, s.Ticks) }}),
	}})
}
