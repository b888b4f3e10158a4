// Package monitoring holds the dashboard, the alert rules and the docs against the
// metrics that a program really serves.
package monitoring

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// The files, from the repository's root.
const (
	RulesFile     = "helm/tickyard/files/alerts.yaml"
	dashboardFile = "helm/tickyard/files/dashboard.json"
	listFile      = "docs/metrics.md"
)

// ScalerPrefix begins the names of the metrics that the scaler serves, and no other program.
const ScalerPrefix = "tickyard_scaler_"

// An Alert is one of the rules.
type Alert struct {
	Name        string `yaml:"alert"`
	Expr        string
	Annotations map[string]string
}

// A Query is some PromQL, with the text that shows its results' labels.
type Query struct{ Title, Expr, Legend string }

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func decode(tb testing.TB, path string, into any) {
	tb.Helper()
	if err := yaml.Unmarshal(read(tb, path), into); err != nil {
		tb.Fatalf("%s: %v", path, err)
	}
}

// Alerts returns the rules of the repository at root.
func Alerts(tb testing.TB, root string) (alerts []Alert) {
	tb.Helper()
	var file struct{ Groups []struct{ Rules []Alert } }
	decode(tb, filepath.Join(root, RulesFile), &file)
	for _, group := range file.Groups {
		alerts = append(alerts, group.Rules...)
	}
	if len(alerts) == 0 {
		tb.Fatal("there are no alerts")
	}
	return alerts
}

// Panels returns the dashboard's queries, with Grafana's variables filled in.
func Panels(tb testing.TB, root string) (queries []Query) {
	tb.Helper()
	var file struct {
		Panels []struct {
			Title   string
			Targets []struct {
				Expr   string
				Legend string `yaml:"legendFormat"`
			}
		}
	}
	decode(tb, filepath.Join(root, dashboardFile), &file)
	variables := strings.NewReplacer("$__rate_interval", "1m", "$namespace", ".*", "$region", ".*")
	for _, panel := range file.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, Query{panel.Title, variables.Replace(target.Expr), target.Legend})
		}
	}
	if len(queries) == 0 {
		tb.Fatal("the dashboard has no queries")
	}
	return queries
}

var (
	selector = regexp.MustCompile(`\b(tickyard_[a-z_]+)(?:\{([^}]*)\})?`)
	matcher  = regexp.MustCompile(`(\w+)(?:(=~|=|!=|!~)"([^"]*)")?`)
	grouping = regexp.MustCompile(`\b(?:by|on|without|ignoring) \(([^)]*)\)|\$labels\.(\w+)|\{\{(\w+)\}\}`)
	word     = regexp.MustCompile(`\w+`)
	family   = regexp.MustCompile(`(?m)^# TYPE (tickyard_\w+)`)
	// Prometheus adds these when it scrapes, except region, which every metric has with --region.
	targetLabels = []string{"namespace", "job", "instance", "region"}
)

// served has the values of each label of each metric.
type served map[string]map[string][]string

func parse(scrape string) served {
	s := served{}
	for _, sample := range selector.FindAllStringSubmatch(scrape, -1) {
		// A histogram goes by its own name in the docs, and by its parts' in queries.
		for _, name := range []string{sample[1], strings.TrimSuffix(sample[1], "_count")} {
			if s[name] == nil {
				s[name] = map[string][]string{}
			}
			for _, label := range matcher.FindAllStringSubmatch(sample[2], -1) {
				s[name][label[1]] = append(s[name][label[1]], label[3])
			}
		}
	}
	return s
}

// Check fails the test if a query or a page of the docs names a metric, a label or a
// label's value that a scrape lacks, or if the scrape has a metric that is not listed.
// It passes over the metrics that are not the scraped program's own.
func Check(tb testing.TB, root, scrape string, own func(metric string) bool) {
	tb.Helper()
	s, queries := parse(scrape), Panels(tb, root)
	for _, a := range Alerts(tb, root) {
		queries = append(queries, Query{a.Name, a.Expr, a.Annotations["summary"]})
	}
	for _, q := range queries {
		s.checkGroups(tb, q, s.checkSelectors(tb, q.Title, q.Expr, own))
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md")) // the pattern is valid
	for _, page := range pages {
		s.checkSelectors(tb, page, string(read(tb, page)), own)
	}
	listed := parse(string(read(tb, filepath.Join(root, listFile))))
	for _, name := range family.FindAllStringSubmatch(scrape, -1) {
		if listed[name[1]] == nil {
			tb.Errorf("%s does not list %s", listFile, name[1])
		}
	}
}

// checkSelectors returns the program's own metrics that a text names.
func (s served) checkSelectors(tb testing.TB, where, text string, own func(string) bool) (named []string) {
	tb.Helper()
	for _, found := range selector.FindAllStringSubmatch(text, -1) {
		name := found[1]
		// A prefix is no metric, nor is a name with no service in it, such as a build tag.
		if !own(name) || strings.HasSuffix(name, "_") || strings.Count(name, "_") < 2 {
			continue
		}
		named = append(named, name)
		if s[name] == nil {
			tb.Errorf("%s: there is no metric %s", where, name)
			continue
		}
		for _, m := range matcher.FindAllStringSubmatch(found[2], -1) {
			switch label, values := m[1], s[name][m[1]]; {
			case slices.Contains(targetLabels, label):
			case values == nil:
				tb.Errorf("%s: %s has no label %s", where, name, label)
			case m[2] == "=" && label != "reason" && !slices.Contains(values, m[3]): // a reason appears with its first drop
				tb.Errorf("%s: %s has no %s %q", where, name, label, m[3])
			}
		}
	}
	return named
}

// checkGroups checks the labels that a query groups by or shows.
func (s served) checkGroups(tb testing.TB, q Query, metrics []string) {
	tb.Helper()
	for _, found := range grouping.FindAllStringSubmatch(q.Expr+" "+q.Legend, -1) {
		for _, label := range word.FindAllString(strings.Join(found[1:], " "), -1) {
			has := func(metric string) bool { return s[metric][label] != nil }
			if len(metrics) > 0 && !slices.Contains(targetLabels, label) && !slices.ContainsFunc(metrics, has) {
				tb.Errorf("%s: none of %s has the label %s", q.Title, metrics, label)
			}
		}
	}
}
