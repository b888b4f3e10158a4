package blobstore

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

var variables = map[string]string{"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "session", "AWS_REGION": "eu-west-3"}

func getenv(name string) string { return variables[name] }

// authorization returns how the signer of AWS's own SDK, which Bucket does not use, signs a request.
func authorization(r *http.Request, body []byte) string {
	sent, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date")) // A bad date gives another signature.
	again := r.Clone(r.Context())
	again.Header.Del("Content-Length") // The transport adds these two after a request is signed.
	again.Header.Del("Accept-Encoding")
	again.ContentLength = 0
	keys := aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret", SessionToken: "session"}
	if err := signer.NewSigner().SignHTTP(r.Context(), keys, again, fmt.Sprintf("%x", sha256.Sum256(body)), "s3", "eu-west-3", sent); err != nil {
		return err.Error()
	}
	return again.Header.Get("Authorization")
}

func TestABucketGetsASignedObjectUnderItsURL(t *testing.T) {
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sum := md5.Sum(body)
		expect.Equal(t, "the signature", r.Header.Get("Authorization"), authorization(r, body))
		expect.Equal(t, "the digest", r.Header.Get("Content-MD5"), base64.StdEncoding.EncodeToString(sum[:]))
		expect.Equal(t, "the length", r.ContentLength, 5)
		got = append(got, r.Method+" "+r.URL.Path+" "+string(body))
	}))
	defer server.Close()
	for _, path := range []string{"", "/bucket/a/", "/bucket"} {
		bucket, err := NewBucket(server.URL+path, getenv)
		check(t, err)
		check(t, bucket.Put(t.Context(), "R.replay", []byte("ticks")))
	}
	if want := "PUT /R.replay ticks,PUT /bucket/a/R.replay ticks,PUT /bucket/R.replay ticks"; strings.Join(got, ",") != want {
		t.Errorf("the store got %q, want %q", got, want)
	}
}

func TestABucketsAnswerSaysWhyAndWhetherToTryAgain(t *testing.T) {
	for _, c := range []struct {
		status int
		code   string
		again  bool
	}{
		{403, "SignatureDoesNotMatch", false}, {404, "NoSuchBucket", false}, {307, "TemporaryRedirect", false},
		{400, "RequestTimeout", true}, {429, "TooManyRequests", true}, {503, "SlowDown", true},
	} {
		requests := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `<?xml version="1.0"?><Error><Code>%s</Code><Message>Because.</Message></Error>`, c.code)
		}))
		bucket, err := NewBucket(server.URL, getenv)
		check(t, err)
		err = bucket.Put(t.Context(), "R.replay", nil)
		server.Close()
		if err == nil || !strings.Contains(err.Error(), c.code+": Because.") {
			t.Errorf("status %d gave %v, want the store's code and message", c.status, err)
		}
		expect.Equal(t, c.code+" is retried", !errors.As(err, &permanentError{}), c.again)
		expect.Equal(t, "requests", requests, 1)
	}
}

func TestABucketNeedsAPlainURLAndKeys(t *testing.T) {
	for address, want := range map[string]string{
		"s3://bucket/prefix": "write the bucket's URL as", "bucket": "write the bucket's URL as",
		"https://id:hush@127.0.0.1/b": "no keys in it", "https://127.0.0.1/b?key=hush": "no keys in it",
		"https://127.0.0.1/a+b": "only letters", "https://127.0.0.1/b": "set AWS_ACCESS_KEY_ID",
	} {
		if _, err := NewBucket(address, func(string) string { return "" }); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want an error with %q that shows no key", address, err, want)
		}
	}
}
