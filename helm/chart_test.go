// Package helm tests what the chart renders. e2e/kube runs it on a cluster.
package helm

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tickyard/tickyard/internal/testenv"
)

// template returns the manifests of a release named tickyard, or why there are none.
func template(t *testing.T, flags ...string) (string, error) {
	t.Helper()
	// Reading the files is what tells the go command that a cached result is stale.
	check(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		_, _ = os.Stat(path)
		return err
	}))
	args := []string{"template", "tickyard", "tickyard", "--namespace", "tickyard", "--kube-version", "1.34.0"}
	output, err := exec.CommandContext(t.Context(), testenv.Program(t, "helm"), append(args, flags...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(exit.Stderr))
	}
	return string(output), err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A release maps KIND/NAME to an object.
type release map[string]any

func render(t *testing.T, flags ...string) release {
	t.Helper()
	text, err := template(t, flags...)
	check(t, err)
	objects := release{}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var object any
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		check(t, err)
		if object != nil {
			objects[at(object, "kind").(string)+"/"+at(object, "metadata", "name").(string)] = object
		}
	}
}

// at follows keys and indexes, and returns nil where they lead nowhere.
func at(value any, path ...any) any {
	for _, step := range path {
		switch v := value.(type) {
		case map[string]any:
			value = v[step.(string)]
		case []any:
			value = v[step.(int)]
		default:
			return nil
		}
	}
	return value
}

func (r release) pod(workload string) any { return at(r[workload], "spec", "template", "spec") }

func (r release) text(object string) string {
	text, _ := yaml.Marshal(r[object])
	return string(text)
}

var everything = []string{"-f", "testdata/everything.yaml"}

func TestRenderingIsRepeatableAndHoldsNoSecret(t *testing.T) {
	first, err := template(t, everything...)
	check(t, err)
	if second, _ := template(t, everything...); second != first {
		t.Error("two renderings differ")
	}
	if strings.Contains(first, "\nkind: Secret") {
		t.Error("a Secret is rendered")
	}
}

func TestEveryContainerIsConfinedAndHasRequests(t *testing.T) {
	r, seen := render(t, everything...), 0
	for name, object := range r {
		pod := r.pod(name)
		switch at(object, "kind") {
		case "Pod":
			pod = at(object, "spec")
		case "CronJob":
			pod = at(object, "spec", "jobTemplate", "spec", "template", "spec")
		}
		first, _ := at(pod, "initContainers").([]any)
		containers, _ := at(pod, "containers").([]any)
		for _, c := range slices.Concat(first, containers) {
			seen++
			if at(pod, "securityContext", "runAsNonRoot") != true || at(c, "securityContext", "readOnlyRootFilesystem") != true || at(c, "resources", "requests", "cpu") == nil {
				t.Errorf("%s is not", name)
			}
			if at(pod, "automountServiceAccountToken") != false && at(pod, "serviceAccountName") == nil {
				t.Errorf("%s has the default account's token", name)
			}
		}
	}
	if seen != 13 {
		t.Errorf("there are %d containers", seen)
	}
}

func TestWhatAnAutoscalerSizesHasNoReplicaCount(t *testing.T) {
	automatic, fixed := render(t, everything...), render(t, "--set", "scaler.enabled=false")
	for _, name := range []string{"Deployment/tickyard-roomd", "Deployment/tickyard-gateway"} {
		if a, f := at(automatic[name], "spec", "replicas"), at(fixed[name], "spec", "replicas"); a != nil || f != 2 {
			t.Errorf("%s has %v replicas with an autoscaler, and %v without", name, a, f)
		}
	}
}

func TestAPodIsGivenLongerThanItsDrain(t *testing.T) {
	pod := render(t, "--set", "roomd.drainSeconds=900").pod("Deployment/tickyard-roomd")
	if !slices.Contains(at(pod, "containers", 0, "args").([]any), "--drain-for=900s") || at(pod, "terminationGracePeriodSeconds") != 930 {
		t.Errorf("%v", pod)
	}
}

func TestAPodsMaxMemoryFollowsItsContainersLimitUnlessItIsSet(t *testing.T) {
	variable := func(flags ...string) any {
		env, _ := at(render(t, flags...).pod("Deployment/tickyard-roomd"), "containers", 0, "env").([]any)
		for _, v := range env {
			if at(v, "name") == "TICKYARD_MAX_MEMORY" {
				return v
			}
		}
		return nil
	}
	if got := variable(); at(got, "valueFrom", "resourceFieldRef", "resource") != "limits.memory" {
		t.Errorf("by default the variable is %v, want a reference to limits.memory", got)
	}
	if got := variable("--set", "roomd.maxMemory=768MiB"); at(got, "value") != "768MiB" {
		t.Errorf("with roomd.maxMemory set the variable is %v, want 768MiB", got)
	}
}

func TestOnlyAPodThatMustFindItsNodeMayReadNodes(t *testing.T) {
	for value, may := range map[string]bool{"roomd.hostNetwork=true": true, "roomd.hostNetwork=false": false, "roomd.publicIPs={192.0.2.1}": false} {
		r := render(t, "--set", value)
		if _, has := r["ClusterRole/tickyard-roomd.tickyard"]; has != may || strings.Contains(r.text("Deployment/tickyard-roomd"), "--node=") != may {
			t.Errorf("with %s, that is not %t", value, may)
		}
	}
}

func TestOwnServersAndSecretsReplaceTheCharts(t *testing.T) {
	r := render(t, "--set", "existingSecret=mine,redis.external.secret=my-redis,nats.external.secret=my-nats")
	for name := range r {
		if strings.HasSuffix(name, "-redis") || strings.HasSuffix(name, "-nats") || strings.HasSuffix(name, "-prepare") {
			t.Errorf("there is still a %s", name)
		}
	}
	roomd := r.text("Deployment/tickyard-roomd")
	if !strings.Contains(roomd, "name: mine") || !strings.Contains(roomd, "name: my-redis") || !strings.Contains(roomd, "name: my-nats") || strings.Contains(roomd, "PASSWORD") {
		t.Error(roomd)
	}
}

func TestOnlyPodsGetTheBucketsKeys(t *testing.T) {
	r := render(t, everything...)
	for _, want := range []string{"--replay-bucket=https://store.example/bucket/replays", "--replay-max-size=2MiB", "value: auto", "key: AWS_SECRET_ACCESS_KEY"} {
		if !strings.Contains(r.text("Deployment/tickyard-roomd"), want) {
			t.Errorf("roomd lacks %s", want)
		}
	}
	for name := range r {
		if strings.Contains(r.text(name), "bucket-keys") != (name == "Deployment/tickyard-roomd") {
			t.Errorf("%s has them, or should", name)
		}
	}
}

func TestFilesArriveAsTheyAre(t *testing.T) {
	const sample = "../examples/tickyard.yaml"
	r := render(t, "--set-file", "config="+sample, "--set", "monitoring.dashboard=true,monitoring.alerts=true")
	for path, got := range map[string]any{
		sample:                          at(r["ConfigMap/tickyard-matchmaker"], "data", "tickyard.yaml"),
		"tickyard/files/dashboard.json": at(r["ConfigMap/tickyard-dashboard"], "data", "tickyard.json"),
	} {
		want, err := os.ReadFile(path)
		check(t, err)
		if text, _ := got.(string); strings.TrimSpace(text) != string(bytes.TrimSpace(want)) {
			t.Errorf("%s became %.200q", path, text)
		}
	}
	if at(r["PrometheusRule/tickyard-alerts"], "spec", "groups", 0, "rules", 0, "expr") == nil {
		t.Error("there are no alert rules")
	}
}

func TestTheExamplesRender(t *testing.T) {
	for name, kind := range map[string]string{"kind": "Service", "eks": "Service", "gke": "Service", "restricted": "Ingress"} {
		if render(t, "-f", "examples/"+name+".yaml")[kind+"/tickyard-gateway"] == nil {
			t.Errorf("%s has no %s", name, kind)
		}
	}
}

func TestWrongValuesAreNamed(t *testing.T) {
	for value, want := range map[string]string{
		"rommd.maxPlayers=8":                  "rommd",
		"roomd.maxPlayers=0":                  "maxPlayers",
		"roomd.maxMemory=1Gi":                 "maxMemory",
		"roomd.webrtc=quick":                  "webrtc",
		"roomd.udpPorts.last=7000":            "last must be above first",
		"scaler.coolDown=soon":                "coolDown",
		"scaler.minPods=30":                   "scaler.minPods is 30, above scaler.maxPods, which is 20",
		"scaler.buffer=10000":                 "could never have that many free",
		"gateway.unlimited={everyone}":        "unlimited",
		"gateway.autoscaling.minReplicas=11":  "above maxReplicas",
		"gateway.tlsSecret=tls":               "set loadtest.url",
		"roomd.replays.bucket=s3://a":         "bucket",
		"roomd.replays.bucket=https://a/b":    "needs roomd.replays.secret",
		"ingress.enabled=true":                "needs ingress.host",
		"ingress.enabled=true,ingress.host=a": "gateway.trustedProxies",

		"image.repository=example.com:5000/game:v1":                                  "in image.tag",
		"ingress.enabled=true,ingress.host=a,gateway.trustedProxies={10.0.0.0/8}":    "a second way in",
		"loadtest.enabled=true,loadtest.players=2001":                                "gateway.unlimited",
		"roomd.hostNetwork=false,roomd.publicIPs={192.0.2.1}":                        "needs roomd.hostNetwork",
		"gateway.service.type=ClusterIP,gateway.service.externalTrafficPolicy=Local": "needs the type",
	} {
		if _, err := template(t, "--set", value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", value, err, want)
		}
	}
	if _, err := template(t, "--set-json", "image.tag=20261225"); err == nil || !strings.Contains(err.Error(), "in quotes") { // as a file gives it
		t.Errorf("with a number for a tag: %v", err)
	}
}
