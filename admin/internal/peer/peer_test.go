package peer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/mailbox"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

const (
	secret      = "a secret of at least thirty-two bytes"
	otherSecret = "another secret of thirty-two bytes or more"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLink(t *testing.T, redisURL, region, secret string) *Link {
	s := must(store.Open(t.Context(), redisURL))
	t.Cleanup(s.Close)
	return NewLink(process.Env{Region: region, Store: s, Keys: must(token.NewKeys(secret)), Log: slog.New(slog.DiscardHandler)})
}

func run(t *testing.T, l *Link, handler Handler) *Link {
	var running sync.WaitGroup
	running.Go(func() { l.Run(t.Context(), handler) })
	t.Cleanup(running.Wait)
	return l
}

// counting returns a handler that echoes the caller's name and the body.
func counting(served *atomic.Int64) Handler {
	return func(w http.ResponseWriter, r *http.Request, from Caller) {
		served.Add(1)
		w.Header().Set("Caller", from.Name)
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}
}

func post(body []byte) Request {
	return Request{Caller: Caller{Name: "ada"}, Method: http.MethodPost, URI: "/", Body: body}
}

func expectError(t *testing.T, err error, status int, words string) {
	t.Helper()
	if failed, ok := errors.AsType[*Error](err); !ok || failed.Status != status || !strings.Contains(failed.Message, words) {
		t.Errorf("got the error %#v, want the status %d and %q", err, status, words)
	}
}

func TestEachRequestIsServedByOneOfARegionsAdmins(t *testing.T) {
	t.Parallel()
	testenv.OnEachRealRedis(t, func(t *testing.T, url string) {
		const requests = 20
		var served atomic.Int64
		eu := run(t, newLink(t, url, "eu", secret), nil)
		for range 2 {
			run(t, newLink(t, url, "us", secret), counting(&served))
		}
		var calls sync.WaitGroup
		for i := range requests {
			calls.Go(func() {
				body := fmt.Append(nil, "request ", i)
				if i == 0 {
					body = bytes.Repeat(body, maxPartBody/4) // Its echo has three parts.
				}
				response := must(eu.Do(t.Context(), "us", post(body)))
				defer response.Body.Close()
				expect.Equal(t, "the status", response.Status, http.StatusCreated)
				expect.Equal(t, "the caller", response.Header.Get("Caller"), "ada")
				expect.Equal(t, "whether the echo is the body", bytes.Equal(must(io.ReadAll(response.Body)), body), true)
			})
		}
		calls.Wait()
		expect.Equal(t, "the requests served", served.Load(), requests)
	})
}

func TestARequestThatNobodyTakesIsWithdrawn(t *testing.T) {
	t.Parallel()
	url := testenv.RealRedis(t)
	eu := run(t, newLink(t, url, "eu", secret), nil)
	_, err := eu.Do(t.Context(), "us", post(nil))
	expectError(t, err, http.StatusGatewayTimeout, "region us does not answer, so nothing was done")
	expect.Equal(t, "the letters left for us", len(must(eu.mailbox.Receive(t.Context(), "us", "late"))), 0)
}

func TestOnlyAFreshRequestWithTheSecretIsServedAndOnlyOnce(t *testing.T) {
	t.Parallel()
	url := testenv.RealRedis(t)
	var served atomic.Int64
	us, eu, stranger := newLink(t, url, "us", secret), newLink(t, url, "eu", secret), newLink(t, url, "eu", otherSecret)
	letter := func(from *Link, region string, age time.Duration) mailbox.Letter {
		request, l := post([]byte("plain text")), mailbox.Letter{Call: token.NewID(), ReplyTo: from.id}
		request.SentAt = time.Now().Add(-age)
		l.Sealed = from.seal(requestUse(region, l), request)
		return l
	}
	good := letter(eu, "us", 0)
	underNewID := good
	underNewID.Call = token.NewID()
	for _, c := range []struct {
		what   string
		letter mailbox.Letter
		served int64
	}{
		{"a good letter", good, 1},
		{"the same again", good, 0},
		{"the same under a new id", underNewID, 0},
		{"one for another region", letter(eu, "asia", 0), 0},
		{"one with another secret", letter(stranger, "us", 0), 0},
		{"an old one", letter(eu, "us", 2*maxClockSkew), 0},
		{"one from the future", letter(eu, "us", -2*maxClockSkew), 0},
		{"an empty one", mailbox.Letter{Call: "x", ReplyTo: "y"}, 0},
	} {
		us.serve(t.Context(), c.letter, counting(&served))
		expect.Equal(t, "the requests served for "+c.what, served.Swap(0), c.served)
	}
	expect.Equal(t, "whether a letter shows its caller", bytes.Contains(good.Sealed, []byte(`"ada"`)), false)
}

func TestRegionsMustShareASecretOrBeRotatingIt(t *testing.T) {
	t.Parallel()
	url := testenv.RealRedis(t)
	var served atomic.Int64
	us, asia, eu := newLink(t, url, "us", otherSecret), newLink(t, url, "asia", otherSecret), newLink(t, url, "eu", secret)
	if err := errors.Join(eu.keys.Accept(otherSecret), asia.keys.Accept(secret)); err != nil {
		t.Fatal(err)
	}
	for _, l := range []*Link{us, asia, eu} {
		run(t, l, counting(&served))
	}
	_, err := eu.Do(t.Context(), "us", post(nil))
	expectError(t, err, http.StatusBadGateway, "region us did nothing, since it does not accept the TICKYARD_SECRET")
	_, err = run(t, newLink(t, url, "sa", secret), nil).Do(t.Context(), "us", post(nil))
	expectError(t, err, http.StatusBadGateway, "region us has another TICKYARD_SECRET")
	expect.Equal(t, "the requests served", served.Load(), 0)
	expect.Equal(t, "the status during a rotation", must(eu.Do(t.Context(), "asia", post(nil))).Status, http.StatusCreated)
}

func TestRequestsAreBoundedInSizeAndNumber(t *testing.T) {
	t.Parallel()
	url := testenv.RealRedis(t)
	eu := newLink(t, url, "eu", secret)
	_, err := eu.Do(t.Context(), "us", post(make([]byte, mailbox.MaxSealed)))
	expectError(t, err, http.StatusRequestEntityTooLarge, "too large to pass on to region us")

	for range maxCalls {
		if err := eu.mailbox.Send(t.Context(), "us", mailbox.Letter{Call: must(eu.newCall(t.Context(), "us")).id}); err != nil {
			t.Fatal(err)
		}
	}
	_, err = eu.Do(t.Context(), "asia", post(nil))
	expectError(t, err, http.StatusTooManyRequests, "already waiting for 128 answers")
	_, err = newLink(t, url, "asia", secret).Do(t.Context(), "us", post(nil))
	expectError(t, err, http.StatusTooManyRequests, "too many requests are already waiting for region us")
}

func TestARepeatedPartIsIgnoredAndALostOneIsAnError(t *testing.T) {
	t.Parallel()
	eu := newLink(t, testenv.RealRedis(t), "eu", secret)
	c := must(eu.newCall(t.Context(), "us"))
	for _, number := range []int{1, 1, 2, 4} {
		eu.deliver(mailbox.Letter{Call: c.id, Sealed: eu.seal(replyUse(c.id), part{Number: number, Body: fmt.Append(nil, number)})})
	}
	body, err := io.ReadAll(c)
	expect.Equal(t, "the body", string(body), "12")
	expectError(t, err, http.StatusBadGateway, "was lost")
}

func TestAStreamEndsWhenItsCallHasExpired(t *testing.T) {
	t.Parallel()
	us := newLink(t, testenv.RealRedis(t), "us", secret)
	w := &replyWriter{link: us, ctx: t.Context(), call: "expired", to: "admin"}
	expect.Equal(t, "the error of a flush", http.NewResponseController(w).Flush(), mailbox.ErrClosed)
}
