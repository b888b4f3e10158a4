//go:build e2e

package kube

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testManifests applies k8s/ as it is, and so takes the namespace that it names.
func testManifests(t *testing.T) {
	t.Parallel()
	s := &site{namespace: "tickyard"}
	if run(t, "kubectl", "get", "namespace", s.namespace, "--ignore-not-found", "-o", "name") != "" {
		t.Fatalf("the cluster already has the namespace %s", s.namespace)
	}
	t.Cleanup(func() { run(t, "kubectl", "delete", "-k", root+"/k8s", "--ignore-not-found", "--wait=false") })
	s.explainFailure(t)
	run(t, "kubectl", "apply", "-k", root+"/k8s")
	s.kubectl(t, "wait", "deployments", "--all", "--for", "condition=Available", "--timeout", patience.String())
	s.awaitFleet(t, 2)
	s.connect(t)
	s.expectDuel(t, "duel", true)
	fleet := func() string {
		return s.kubectl(t, "get", "deployment", "tickyard-roomd", "-o", "jsonpath={.spec}")
	}
	before := fleet()
	run(t, "kubectl", "apply", "-k", root+"/k8s")
	if fleet() != before {
		t.Error("applying it again changed the fleet")
	}
}

// testRestricted also runs the chart's own bots, which reach the pods from within, and a backup.
func (p programs) testRestricted(t *testing.T) {
	t.Parallel()
	s := newSite(t, "tickyard-test-restricted", "restricted")
	s.explainFailure(t)
	check(t, s.install("--set", "roomd.hostNetwork=false,redis.persistence.enabled=false,scaler.enabled=false,roomd.replicas=1,gateway.replicas=1,matchmaker.replicas=1"))
	s.connect(t)
	s.expectDuel(t, "pair", false)
	s.upgrade(t, "-f", "testdata/backup.yaml", "--set", "loadtest.enabled=true,loadtest.players=4,loadtest.ramp=0s,loadtest.duration=15s,loadtest.resources.requests.cpu=100m")
	check(t, s.tryHelm("test", "tickyard"))
	s.expectBackupToRestore(t, p.stock)

	const job = "app.kubernetes.io/component=loadtest"
	s.kubectl(t, "wait", "jobs", "-l", job, "--for", "condition=Complete", "--timeout", patience.String())
	var r report
	if said := s.kubectl(t, "logs", "-l", job, "--tail", "1"); json.Unmarshal([]byte(said), &r) != nil || r.Transports["webrtc"] != 4 {
		t.Errorf("the load test's Job said %s", said)
	}
}

// testEveryOption has the API server check what the other tests do not install. It may
// lack the Prometheus Operator's kinds, so those are left out.
func testEveryOption(t *testing.T) {
	path := filepath.Join(t.TempDir(), "all.yaml")
	check(t, os.WriteFile(path, []byte(run(t, "helm", "template", "trial", root+"/helm/tickyard", "-n", "default", "--kube-version", "1.34.0",
		"--skip-tests", "-f", root+"/helm/testdata/everything.yaml", "--set", "monitoring.serviceMonitor=false,monitoring.alerts=false")), 0o644))
	accepted := run(t, "kubectl", "apply", "--dry-run=server", "--validate=strict", "-f", path)
	for _, kind := range []string{"ingress", "horizontalpodautoscaler", "networkpolicy", "job", "cronjob"} {
		if !strings.Contains(accepted, "\n"+kind+".") {
			t.Errorf("there is no %s in:\n%s", kind, accepted)
		}
	}
}
