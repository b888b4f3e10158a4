package webhook

import (
	"errors"
	"net/http"
	"testing"
	"time"
)

func TestARefusalSaysHowLongToPause(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		want       time.Duration
	}{
		{429, "120", 2 * time.Minute},
		{429, "", time.Second},
		{429, "soon", time.Second},
		{503, "99999999999999999999999", time.Hour},
		{503, "-5", 0},
		{503, "Fri, 01 Jan 2100 00:00:00 GMT", time.Hour},
		{503, "Sat, 01 Jan 2000 00:00:00 GMT", 0},
		{500, "", 0},
		{410, "", 0},
	} {
		url := receiver(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		})
		err := sender(t, rawSecret).Send(t.Context(), url, "m1", nil)
		refusal, _ := errors.AsType[Refusal](err)
		if refusal.Status != c.status || refusal.Pause() != c.want {
			t.Errorf("%d with Retry-After %q: got %v and a pause of %v, want %v", c.status, c.retryAfter, err, refusal.Pause(), c.want)
		}
	}
}
