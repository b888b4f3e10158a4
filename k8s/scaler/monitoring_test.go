package scaler

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tickyard/tickyard/internal/testenv/monitoring"
)

func TestTheDashboardAlertsAndDocsNameTheScalersMetrics(t *testing.T) {
	c, scrape := newCluster(t, 1), httptest.NewRecorder()
	c.wait(time.Second)
	promhttp.HandlerFor(c.metrics, promhttp.HandlerOpts{}).ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	monitoring.Check(t, "../..", scrape.Body.String(), func(metric string) bool { return strings.HasPrefix(metric, monitoring.ScalerPrefix) })
}
