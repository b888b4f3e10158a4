package scaler

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// environment points the program at the test's own servers.
func environment(t *testing.T) *apiServer {
	api := newAPIServer(t)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("TICKYARD_KUBECONFIG", api.kubeconfig)
	t.Setenv("TICKYARD_NAMESPACE", "games")
	t.Setenv("TICKYARD_REDIS", testenv.RealRedis(t))
	t.Setenv("TICKYARD_NATS", testenv.RealNATS(t))
	return api
}

func run(ctx context.Context, line string) (status int, said string) {
	var output strings.Builder
	return Run(ctx, strings.Fields(line), &output, &output), output.String()
}

func TestTheProgramScalesServesItsProbesAndResignsWhenStopped(t *testing.T) {
	api, ops := environment(t), testenv.FreeAddress(t)
	t.Setenv("TICKYARD_DEPLOYMENT", "roomd")
	t.Setenv("TICKYARD_MIN_PODS", "3")
	t.Setenv("TICKYARD_OPS_LISTEN", ops)
	ctx, stop := context.WithCancel(t.Context())
	exited := make(chan int)
	go func() {
		status, _ := run(ctx, "")
		exited <- status
	}()
	testenv.Await(t, "the minimum", func() (reached bool) {
		api.with(func() { reached = *api.deployment().Spec.Replicas == 3 })
		return reached
	})
	response, err := http.Get("http://" + ops + "/readyz")
	ok(err)
	response.Body.Close()
	stop()
	status := <-exited
	api.with(func() {
		expect.Equal(t, "the status of /readyz", response.StatusCode, http.StatusOK)
		expect.Equal(t, "the exit status", status, 0)
		expect.Equal(t, "the lease's holder", holder(&all[coordinationv1.Lease](api)[0]), "")
	})
}

func TestEachMistakeGetsOneClearLine(t *testing.T) {
	api := environment(t)
	api.refuse = func(string) int { return http.StatusForbidden }
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"", 2, "missing flags: --deployment"},
		{"--deployment Roomd", 2, `--deployment is "Roomd"`},
		{"--deployment roomd --namespace a/b", 2, `--namespace is "a/b"`},
		{"--deployment roomd --min-pods 0", 2, "--min-pods is 0"},
		{"--deployment roomd --min-pods 4 --max-pods 3", 2, "--max-pods is 3"},
		{"--deployment roomd --buffer=-1", 2, "--buffer is -1"},
		{"--deployment roomd --cool-down soon", 2, "--cool-down"},
		{"--deployment roomd --kubeconfig nowhere", 2, "--kubeconfig: stat nowhere"},
		{"--deployment roomd --kubeconfig=", 2, "not a Kubernetes pod"},
		{"--deployment roomd --redis-ca nowhere", 2, "--redis-ca: open nowhere"},
		{"--deployment roomd --redis redis://" + testenv.FreeAddress(t), 1, "check --redis"},
		{"--deployment roomd", 1, "service account lacks a right"},
		{"secrets --name s", 2, `expected "<key> ..."`},
		{"secrets --name s a/b", 2, `"a/b" cannot be a Secret's key`},
		{"secrets --name s a", 1, "cannot make the Secret s"},
	} {
		if status, said := run(t.Context(), c.line); status != c.status || !strings.Contains(said, c.want) || strings.Count(said, "\n") != 1 {
			t.Errorf("%s: exit status %d and %q; want %d and one line with %q", c.line, status, said, c.status, c.want)
		}
	}
}

func TestSecretsAreMadeOnceAndNeverChanged(t *testing.T) {
	api := newAPIServer(t)
	fill := func(keys, want string) (values map[string]string) {
		t.Helper()
		if status, said := run(t.Context(), "secrets --namespace games --name s --kubeconfig "+api.kubeconfig+" "+keys); status != 0 || said != want+"\n" {
			t.Fatalf("exit status %d and %q; want %q", status, said, want)
		}
		values = map[string]string{}
		api.with(func() {
			for key, value := range all[corev1.Secret](api)[0].Data {
				values[key] = string(value)
			}
		})
		return values
	}
	first := fill("a b a", "Made a, b in the Secret s.")
	if first["a"] == first["b"] || !regexp.MustCompile(`^[a-z][a-z0-9]{32,}$`).MatchString(first["a"]) {
		t.Errorf("it made %v, want two different random values", first)
	}
	if again := fill("b", "The Secret s has every key already."); !maps.Equal(again, first) {
		t.Errorf("%v became %v", first, again)
	}

	api.with(func() { // another writer comes between its read and its write
		api.refuse = func(request string) int {
			if request == http.MethodPut+" secrets" {
				api.refuse = nil
				api.put("secrets/s", &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s"}, Data: map[string][]byte{"c": []byte("theirs")}})
			}
			return 0
		}
	})
	if raced := fill("c d", "Made d in the Secret s."); raced["c"] != "theirs" || raced["d"] == "" {
		t.Errorf("after a race it holds %v, want the other writer's c and a new d", raced)
	}
}
