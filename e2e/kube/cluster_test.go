//go:build e2e

// Package kube tests the chart and the manifests on a real Kubernetes of two nodes or
// more. It drains a node, so give it a cluster that you can spare:
//
//	TICKYARD_TEST_KUBECONFIG  its kubeconfig
//	TICKYARD_TEST_LOAD        a command that puts an image archive, its last argument, on every node
//
// The nodes' own addresses must be reachable from here.
package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

const (
	root = "../.."
	// patience bounds each wait. It allows for a slow machine, and for pulling images.
	patience = 3 * time.Minute
)

// useCluster skips the test unless it was given a cluster. No other program stands in
// for one, so that skip is never an error.
func useCluster(t *testing.T) {
	config := os.Getenv("TICKYARD_TEST_KUBECONFIG")
	if config == "" {
		t.Skip("needs a cluster in TICKYARD_TEST_KUBECONFIG; .ci/kube makes one")
	}
	if os.Getenv("TICKYARD_TEST_LOAD") == "" {
		t.Fatal(`set TICKYARD_TEST_LOAD too, to "kind load image-archive" for kind`)
	}
	testenv.Program(t, "helm")
	testenv.Program(t, "kubectl")
	t.Setenv("KUBECONFIG", config)
	if found := nodes(t); len(found) < 2 {
		t.Fatalf("the cluster needs two nodes that take pods, and has %d", len(found))
	}
}

// attempt returns what a command printed. Its error holds all that the command said.
func attempt(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience) // it may be compiling
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s%s", strings.Join(args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := attempt(args...)
	check(t, err)
	return output
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// await polls gently, since each try may start a kubectl.
func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ready(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// An object is what these tests read of a pod or a node.
type object struct {
	Metadata struct {
		Name, DeletionTimestamp string
	}
	Spec struct {
		NodeName string
		Taints   []struct{ Effect string }
	}
	Status struct {
		HostIP            string
		ContainerStatuses []struct {
			Ready        bool
			RestartCount int
		}
	}
}

func (o object) name() string   { return o.Metadata.Name }
func (o object) stopping() bool { return o.Metadata.DeletionTimestamp != "" }

func (o object) ready() bool {
	return !o.stopping() && len(o.Status.ContainerStatuses) > 0 && o.Status.ContainerStatuses[0].Ready
}

func (o object) restarted() bool {
	return len(o.Status.ContainerStatuses) > 0 && o.Status.ContainerStatuses[0].RestartCount > 0
}

func list(t *testing.T, args ...string) []object {
	t.Helper()
	var answer struct{ Items []object }
	check(t, json.Unmarshal([]byte(run(t, append([]string{"kubectl", "get", "-o", "json"}, args...)...)), &answer))
	return answer.Items
}

func names(objects []object) (found []string) {
	for _, o := range objects {
		found = append(found, o.name())
	}
	return found
}

// nodes returns those that take any pod.
func nodes(t *testing.T) []object {
	t.Helper()
	return slices.DeleteFunc(list(t, "nodes"), func(node object) bool { return len(node.Spec.Taints) > 0 })
}
