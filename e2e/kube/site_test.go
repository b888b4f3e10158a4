//go:build e2e

package kube

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// services are the components that run Tickyard's own image.
const services = "gateway,matchmaker,roomd,admin,scaler"

// A site is one installation, in a namespace of its own.
type site struct {
	namespace      string
	gateway, admin string // URLs
	adminToken     string
}

// newSite makes a namespace that enforces a Pod Security level, and deletes it at the end.
func newSite(t *testing.T, namespace, level string) *site {
	s := &site{namespace: namespace}
	run(t, "kubectl", "create", "namespace", namespace)
	t.Cleanup(func() {
		_, _ = attempt("helm", "-n", namespace, "uninstall", "tickyard") // for what is not in the namespace
		run(t, "kubectl", "delete", "namespace", namespace, "--wait=false")
	})
	run(t, "kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce="+level)
	return s
}

// explainFailure logs the state of things if the test ends in failure.
func (s *site) explainFailure(t *testing.T) {
	began := time.Now()
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, query := range []string{
			"get pods -o wide", "get events --field-selector type=Warning", "get events --field-selector source=tickyard-scaler",
			"logs -l app.kubernetes.io/name=tickyard --prefix --all-containers --ignore-errors --tail 30 --since-time " + began.Format(time.RFC3339),
		} {
			output, _ := attempt(append([]string{"kubectl", "-n", s.namespace}, strings.Fields(query)...)...)
			t.Logf("kubectl %s\n%s", query, output)
		}
	})
}

func (s *site) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, append([]string{"kubectl", "-n", s.namespace}, args...)...)
}

func (s *site) tryHelm(args ...string) error {
	_, err := attempt(append([]string{"helm", "-n", s.namespace, "--timeout", patience.String()}, args...)...)
	return err
}

func (s *site) install(flags ...string) error {
	return s.tryHelm(append([]string{"install", "tickyard", root + "/helm/tickyard", "--wait", "-f", "testdata/values.yaml"}, flags...)...)
}

func (s *site) upgrade(t *testing.T, flags ...string) {
	t.Helper()
	check(t, s.tryHelm(append([]string{"upgrade", "tickyard", root + "/helm/tickyard", "--reuse-values"}, flags...)...))
}

// pods returns those of some components, which have commas between.
func (s *site) pods(t *testing.T, components string) []object {
	t.Helper()
	return list(t, "-n", s.namespace, "pods", "-l", "app.kubernetes.io/component in ("+components+")")
}

// awaitFleet waits until there are just so many roomd pods, all ready.
func (s *site) awaitFleet(t *testing.T, size int) (pods []object) {
	t.Helper()
	await(t, fmt.Sprintf("a fleet of %d", size), func() bool {
		pods = s.pods(t, "roomd")
		return len(pods) == size && !slices.ContainsFunc(pods, func(pod object) bool { return !pod.ready() })
	})
	return pods
}

// awaitGone waits until none of some pods is left.
func (s *site) awaitGone(t *testing.T, pods []object) {
	t.Helper()
	await(t, fmt.Sprintf("%v to go", names(pods)), func() bool {
		return !slices.ContainsFunc(s.pods(t, services), func(pod object) bool { return slices.Contains(names(pods), pod.name()) })
	})
}

// connect finds the way in from outside, and waits until a player could join.
func (s *site) connect(t *testing.T) {
	t.Helper()
	host := s.pods(t, "gateway")[0].Status.HostIP // a node with a gateway answers under any traffic policy
	url := func(service string) string {
		return "http://" + net.JoinHostPort(host, s.kubectl(t, "get", "service", "tickyard-"+service, "-o", "jsonpath={.spec.ports[0].nodePort}"))
	}
	token, err := base64.StdEncoding.DecodeString(s.kubectl(t, "get", "secret", "tickyard", "-o", "jsonpath={.data.TICKYARD_ADMIN_TOKEN}"))
	check(t, err)
	s.gateway, s.admin, s.adminToken = url("gateway"), url("admin"), string(token)
	await(t, "the gateway", func() bool { _, err := get(s.gateway+"/readyz", ""); return err == nil })
}

// A room is as the admin API lists it.
type room struct {
	ID, Queue, Pod string
	Players, Tick  int
}

// rooms returns the running rooms of some queues.
func (s *site) rooms(t *testing.T, queues ...string) []room {
	t.Helper()
	var answer struct{ Items []room }
	await(t, "the admin API", func() bool {
		body, err := get(s.admin+"/v1/rooms", s.adminToken)
		return err == nil && json.Unmarshal(body, &answer) == nil
	})
	return slices.DeleteFunc(answer.Items, func(r room) bool { return !slices.Contains(queues, r.Queue) })
}

// awaitPlayers waits until just so many people are playing in some queues, and returns their rooms.
func (s *site) awaitPlayers(t *testing.T, want int, queues ...string) (rooms []room) {
	t.Helper()
	await(t, fmt.Sprintf("%d players in %v", want, queues), func() bool {
		playing := 0
		rooms = s.rooms(t, queues...)
		for _, r := range rooms {
			playing += r.Players
		}
		return playing == want
	})
	return rooms
}

func get(url, token string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Client{Timeout: 3 * time.Second}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
