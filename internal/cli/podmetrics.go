package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

const podMetricsTimeout = 5 * time.Second

// withPodMetrics adds /pods/ID/metrics to an ops port. Prometheus can scrape a pod
// that way when the pod's own ports are not known in advance.
func withPodMetrics(env process.Env, ops http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", ops)
	mux.HandleFunc("GET /pods/{id}/metrics", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), podMetricsTimeout)
		defer cancel()
		pods, err := env.Store.Fleet.CachedPods(ctx)
		if err != nil {
			http.Error(w, "reading the fleet: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		i := slices.IndexFunc(pods, func(p cluster.Pod) bool { return p.ID == r.PathValue("id") })
		if i < 0 {
			http.Error(w, fmt.Sprintf("there is no pod %q", r.PathValue("id")), http.StatusNotFound)
			return
		}
		response, err := askForMetrics(ctx, env, pods[i])
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body) // If this fails, the scraper sees a truncated response.
	})
	return mux
}

func askForMetrics(ctx context.Context, env process.Env, pod cluster.Pod) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+pod.Address+podlink.MetricsPath, nil)
	if err != nil {
		return nil, err
	}
	request.Header = process.Credentials(env.Keys)
	return podlink.Client.Do(request)
}
