//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/monitoring"
)

func TestTheDashboardAlertsAndDocsNameMetricsThatExist(t *testing.T) {
	ops := testenv.FreeAddress(t)
	// Only a region has all the metrics.
	config := writeConfig(t, `{queues: [{name: bumper}], regions: [{name: eu, url: "https://eu.test"}, {name: us, url: "https://us.test"}]}`)
	startDev(t, testenv.FreeAddress(t), "--ops-listen", ops, "--admin-listen", testenv.FreeAddress(t),
		"--config", config, "--region", "eu", "--records-redis", testenv.RealRedis(t))
	testenv.Await(t, "the matchmaker's first pass, and its first look at the regions", func() bool {
		scrape := must(get("http://" + ops + "/metrics"))
		return strings.Contains(scrape, "tickyard_matchmaker_paused{") && strings.Contains(scrape, "tickyard_matchmaker_region_up{")
	})
	monitoring.Check(t, "..", must(get("http://"+ops+"/metrics")), func(name string) bool { return !strings.HasPrefix(name, monitoring.ScalerPrefix) })
}

func TestTheReasonsThatAlertsNameAreGiven(t *testing.T) {
	for _, a := range monitoring.Alerts(t, "..") {
		for _, m := range regexp.MustCompile(`tickyard_(\w+)_drops_total\{reason=~?"([^"]+)"`).FindAllStringSubmatch(a.Expr, -1) {
			files := slices.Concat(
				must(filepath.Glob(filepath.Join("..", m[1], "*.go"))),
				must(filepath.Glob(filepath.Join("..", m[1], "internal", "*", "*.go"))))
			for reason := range strings.SplitSeq(m[2], "|") {
				gives := func(file string) bool {
					return !strings.HasSuffix(file, "_test.go") && strings.Contains(string(must(os.ReadFile(file))), `"`+reason+`"`)
				}
				if !slices.ContainsFunc(files, gives) {
					t.Errorf("%s: %s drops nothing as %s", a.Name, m[1], reason)
				}
			}
		}
	}
}

func TestAMatchmakerReportsTheLossOfItsPodsRedisAndNATS(t *testing.T) {
	t.Parallel()
	b := startBacking(t)
	redis, nats := newTCPProxy(t, loopback, strings.TrimPrefix(b.redis, "redis://")), newTCPProxy(t, loopback, strings.TrimPrefix(b.nats, "nats://"))
	_, ops := backing{"redis://" + redis.address, "nats://" + nats.address}.service(t, "matchmaker")
	expect := func(name string, want float64) {
		t.Helper()
		testenv.Await(t, fmt.Sprint(name, " to be ", want), func() bool { return metric(t, ops, "tickyard_matchmaker_"+name) == want })
	}
	pod, _ := b.service(t, "roomd", "--listen", testenv.FreeAddress(t))
	for _, name := range []string{"live_pods", "redis_up", "nats_up"} {
		expect(name, 1)
	}
	pod.kill()
	expect("live_pods", 0)
	redis.setCut(true)
	nats.setCut(true)
	expect("redis_up", 0)
	expect("nats_up", 0)
}

func TestEachAlertHasARunbookEntryWhoseCommandsExist(t *testing.T) {
	runbook := string(must(os.ReadFile("../docs/runbook.md")))
	var entries, alerts []string
	for _, heading := range regexp.MustCompile(`(?m)^## (.*)`).FindAllStringSubmatch(runbook, -1) {
		entries = append(entries, heading[1])
	}
	for _, a := range monitoring.Alerts(t, "..") {
		alerts = append(alerts, a.Name)
		if !strings.HasSuffix(a.Annotations["runbook_url"], "/docs/runbook.md#"+strings.ToLower(a.Name)) {
			t.Errorf("%s does not link to its entry", a.Name)
		}
	}
	if !slices.Equal(entries, alerts) {
		t.Errorf("the runbook has\n%s\nand the rules have\n%s", entries, alerts)
	}
	commands := regexp.MustCompile("`tickyard (ctl [^`]*)`").FindAllStringSubmatch(runbook, -1)
	if len(commands) == 0 {
		t.Error("the runbook has no commands")
	}
	for _, command := range commands {
		if output, err := tickyard(append(strings.Fields(command[1]), "--help")...).CombinedOutput(); err != nil {
			t.Errorf("%s: %s", command[0], output)
		}
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	succeed(t, exec.Command(testenv.Program(t, "promtool"), args...))
}

func TestAlertsFireAndStayQuietWhenTheyShould(t *testing.T) {
	promtool(t, "check", "rules", "--lint-fatal", filepath.Join("..", monitoring.RulesFile))
	promtool(t, "test", "rules", "testdata/alerts_test.yaml")
}

func TestTheDashboardsQueriesAreValid(t *testing.T) {
	var rules []map[string]string
	for i, q := range monitoring.Panels(t, "..") {
		rules = append(rules, map[string]string{"record": fmt.Sprint("query", i), "expr": q.Expr})
	}
	file := filepath.Join(t.TempDir(), "queries.yaml")
	if err := os.WriteFile(file, must(json.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})), 0o644); err != nil {
		t.Fatal(err)
	}
	promtool(t, "check", "rules", file)
}
