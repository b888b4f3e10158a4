package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const rawSecret = "twenty-four-bytes-of-key"

func sender(t *testing.T, secret string) *Sender {
	t.Helper()
	s, err := NewSender(secret)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// receiver returns a URL with a secret in each part that can hold one.
func receiver(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return "http://studio:hunter2@" + server.Listener.Addr().String() + "/hunter2?key=hunter2"
}

// The example is the one that the specification's reference libraries test.
func TestThePublishedExample(t *testing.T) {
	s := sender(t, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
	h, err := s.header("msg_p5jXN8AQM9LWM0D4loKWxJek", time.Unix(1614265330, 0), []byte(`{"test": 2432232314}`))
	if got, want := h.Get("webhook-signature"), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="; got != want || err != nil {
		t.Errorf("the signature is %q, %v; want %q", got, err, want)
	}
}

func TestADeliveryIsSignedWithEverySecret(t *testing.T) {
	const body, newKey = `{"winner": "이름"}`, "\x00\xff a key of thirty-two raw bytes"
	before := time.Now().Unix()
	url := receiver(t, func(_ http.ResponseWriter, r *http.Request) {
		got, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" || string(got) != body ||
			r.Header.Get("webhook-id") != "m1" || password != "hunter2" || r.URL.RawQuery != "key=hunter2" {
			t.Errorf("got %s %s, %v, %s", r.Method, r.URL, r.Header, got)
		}
		sent, _ := strconv.ParseInt(r.Header.Get("webhook-timestamp"), 10, 64)
		if sent < before || sent > time.Now().Unix() {
			t.Errorf("the timestamp is %d; want about %d", sent, before)
		}
		var want []string
		for _, key := range []string{newKey, rawSecret} {
			mac := hmac.New(sha256.New, []byte(key))
			fmt.Fprintf(mac, "m1.%d.%s", sent, body)
			want = append(want, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		}
		if got := r.Header.Get("webhook-signature"); got != strings.Join(want, " ") {
			t.Errorf("the signatures are %q; want %q", got, want)
		}
	})
	s := sender(t, "whsec_"+base64.StdEncoding.EncodeToString([]byte(newKey))+"  "+rawSecret+"\n")
	if err := s.Send(t.Context(), url, "m1", []byte(body)); err != nil {
		t.Fatal(err)
	}
}

func TestOnlySuccessIsSuccess(t *testing.T) {
	for status, want := range map[int]string{200: "", 204: "", 302: "redirects", 307: "redirects", 410: "410 Gone", 503: "503"} {
		url := receiver(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				t.Error("a redirect was followed")
			}
			w.Header().Set("Location", "/moved?key=hunter2")
			w.WriteHeader(status)
			for err := error(nil); err == nil; { // an answer without end
				_, err = io.WriteString(w, strings.Repeat("hunter2", 1000))
			}
		})
		err := sender(t, rawSecret).Send(t.Context(), url, "m1", nil)
		if said := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(said, want) || strings.Contains(said, "hunter2") {
			t.Errorf("after %d: %v; want %q", status, err, want)
		}
	}
}

func TestErrorsKeepTheURLsSecrets(t *testing.T) {
	hangsUp := receiver(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, url := range []string{hangsUp, "", "http://u:hunter2%@127.0.0.1", "u:hunter2@127.0.0.1", "ftp://127.0.0.1?hunter2"} {
		if err := sender(t, rawSecret).Send(t.Context(), url, "m1", nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestASilentReceiverIsGivenTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sender(t, rawSecret)
		s.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, theirs) }()
			return ours, nil
		}
		start := time.Now()
		err := s.Send(t.Context(), "http://127.0.0.1/", "m1", nil)
		if took := time.Since(start); !errors.Is(err, context.DeadlineExceeded) || took != 10*time.Second {
			t.Errorf("%v after %v", err, took)
		}
	})
}

func TestBadSecrets(t *testing.T) {
	for secret, want := range map[string]string{
		" ":                       "is not set",
		"hunter2":                 "has 7 bytes and needs 24",
		rawSecret + " hunter2":    "secret 2 of",
		"whsec_hunter2!":          "is not base64",
		"whsec_hunter2hunter2abc": "is not base64",
		"whsec_hunter2hunter2ab":  "has 12 bytes",
	} {
		_, err := NewSender(secret)
		if said := fmt.Sprint(err); !strings.Contains(said, want) || !strings.Contains(said, secretName) || strings.Contains(said, "hunter2") {
			t.Errorf("%q: %v; want %q", secret, err, want)
		}
	}
}
