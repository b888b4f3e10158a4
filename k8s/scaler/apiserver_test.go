package scaler

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

const deploymentPath = "deployments/roomd"

// An apiServer is as much of Kubernetes as the scaler uses, for the namespace "games".
// It keeps objects and their versions, and runs no controllers.
type apiServer struct {
	kubeconfig string

	mu      sync.Mutex
	objects map[string]metav1.Object // by "RESOURCE/NAME"
	version int
	// refuse may give a status to answer "METHOD RESOURCE" with.
	refuse func(request string) int
}

func newAPIServer(t *testing.T) *apiServer {
	a := &apiServer{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), objects: map[string]metav1.Object{}}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	ok(os.WriteFile(a.kubeconfig, fmt.Appendf(nil, `{"current-context": "c",
		"contexts": [{"name": "c", "context": {"cluster": "c"}}], "clusters": [{"name": "c", "cluster": {"server": %q}}]}`, server.URL), 0o600))
	a.put(deploymentPath, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "roomd", Namespace: "games", UID: "its-uid"},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "roomd"}}},
	})
	return a
}

func (a *apiServer) open() *kube { return must(kubeFlags{"games", a.kubeconfig}.open()) }

// with runs f between requests.
func (a *apiServer) with(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

func (a *apiServer) put(key string, o metav1.Object) {
	a.version++
	o.SetResourceVersion(strconv.Itoa(a.version))
	a.objects[key] = o
}

func (a *apiServer) deployment() *appsv1.Deployment {
	return a.objects[deploymentPath].(*appsv1.Deployment)
}

// all returns the objects of a type, by name.
func all[T any](a *apiServer) (found []T) {
	for _, key := range slices.Sorted(maps.Keys(a.objects)) {
		if o, is := any(a.objects[key]).(*T); is {
			found = append(found, *o)
		}
	}
	return found
}

func (a *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer, status := a.answer(r)
	if status != http.StatusOK {
		w.WriteHeader(status)
		answer = metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
			Status:   metav1.StatusFailure, Code: int32(status), Message: r.URL.Path + ": " + http.StatusText(status),
		}
	}
	_ = json.NewEncoder(w).Encode(answer) // the scaler may have been stopped
}

func (a *apiServer) answer(r *http.Request) (any, int) {
	_, key, _ := strings.Cut(strings.TrimSuffix(r.URL.Path, "/scale"), "/namespaces/games/")
	resource, _, _ := strings.Cut(key, "/")
	if a.refuse != nil {
		if status := a.refuse(r.Method + " " + resource); status != 0 {
			return nil, status
		}
	}
	body, stored := must(io.ReadAll(r.Body)), a.objects[key]
	switch {
	case key == "pods" && r.URL.Query().Get("labelSelector") == "app=roomd":
		return corev1.PodList{Items: all[corev1.Pod](a)}, http.StatusOK
	case stored == nil && r.Method != http.MethodPost:
		return nil, http.StatusNotFound
	case r.Method == http.MethodGet:
		return stored, http.StatusOK
	case r.Method == http.MethodPatch:
		ok(json.Unmarshal(body, stored)) // which merges maps, and leaves "" for null
		maps.DeleteFunc(stored.GetAnnotations(), func(_, value string) bool { return value == "" })
		return stored, http.StatusOK
	}
	decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	ok(err)
	sent := decoded.(metav1.Object)
	if r.Method == http.MethodPost {
		key = path.Join(key, sent.GetName())
	}
	stored = a.objects[key]
	if stored != nil && stored.GetResourceVersion() != sent.GetResourceVersion() {
		return nil, http.StatusConflict
	}
	if scale, is := sent.(*autoscalingv1.Scale); is {
		a.deployment().Spec.Replicas = &scale.Spec.Replicas
		a.put(key, stored)
	} else {
		a.put(key, sent)
	}
	return sent, http.StatusOK
}

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}
