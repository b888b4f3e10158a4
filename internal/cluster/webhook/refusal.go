package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// overloadPause is for a receiver that is overloaded and does not say for how long.
	overloadPause = time.Second
	// maxRetryAfter keeps one mistaken header from stopping deliveries for days.
	maxRetryAfter = time.Hour
)

// A Refusal is an answer of 4xx or 5xx.
type Refusal struct {
	Status     int
	RetryAfter time.Duration // from the Retry-After header, or 0
}

func (r Refusal) Error() string {
	return fmt.Sprintf("the answer was %d %s", r.Status, http.StatusText(r.Status))
}

// Gone reports that the receiver wants no more messages at this URL.
func (r Refusal) Gone() bool { return r.Status == http.StatusGone }

// Pause returns how long to send the receiver nothing at all.
func (r Refusal) Pause() time.Duration {
	switch r.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusGatewayTimeout:
		return max(r.RetryAfter, overloadPause)
	}
	return r.RetryAfter
}

// retryAfter reads both forms of the header, seconds and a date. It returns 0 for anything else.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	return 0
}
