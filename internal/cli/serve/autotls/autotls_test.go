package autotls

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestARedirectKeepsThePathAndNeverLeavesTheDomain(t *testing.T) {
	const origin = "https://play.test:8443"
	for target, want := range map[string]string{
		"/?queue=duel":          "/?queue=duel",
		"http://other.test/a/b": "/a/b",
		"//other.test":          "//other.test",
		"*":                     "/",
	} {
		response := httptest.NewRecorder()
		Redirect(origin).ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
		if got := response.Header().Get("Location"); got != origin+want {
			t.Errorf("%s goes to %s, want %s", target, got, origin+want)
		}
	}
}
