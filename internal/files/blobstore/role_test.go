package blobstore

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// A fakeAWS stands for STS, the container endpoint, the instance metadata service and a bucket.
type fakeAWS struct {
	url      string
	lifetime time.Duration // of the keys that it issues
	refuses  atomic.Bool
	issued   atomic.Int32
}

// newFakeAWS removes every AWS setting of this machine, and points the SDK's endpoints at the fake.
// The container endpoint has no default, so it is off until a test sets it.
func newFakeAWS(t *testing.T, lifetime time.Duration) *fakeAWS {
	f := &fakeAWS{lifetime: lifetime}
	server := httptest.NewServer(f.routes(t))
	t.Cleanup(server.Close)
	f.url = server.URL
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("AWS_CONFIG_FILE", absent)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", absent)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", f.url)
	t.Setenv("AWS_ENDPOINT_URL_STS", f.url+"/sts")
	t.Setenv("AWS_ENDPOINT_URL", f.url)
	t.Setenv("AWS_REGION", "eu-west-3")
	return f
}

func (f *fakeAWS) routes(t *testing.T) http.Handler {
	const asJSON = `{"Code": "Success", "AccessKeyId": "id", "SecretAccessKey": "secret", "Token": "session", "Expiration": "%s"}`
	const asXML = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
		<AccessKeyId>id</AccessKeyId><SecretAccessKey>secret</SecretAccessKey><SessionToken>session</SessionToken><Expiration>%s</Expiration>
		</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`
	issue := func(format string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if f.refuses.Load() {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			f.issued.Add(1)
			fmt.Fprintf(w, format, time.Now().Add(f.lifetime).UTC().Format(time.RFC3339))
		}
	}
	mux := http.NewServeMux()
	mux.Handle("POST /sts", issue(asXML))
	mux.Handle("GET /container", issue(asJSON))
	mux.Handle("GET /latest/meta-data/iam/security-credentials/role", issue(asJSON))
	mux.HandleFunc("GET /latest/meta-data/iam/security-credentials/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "role") })
	mux.HandleFunc("PUT /bucket/", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		expect.Equal(t, "the signature", r.Header.Get("Authorization"), authorization(r, body))
	})
	return mux
}

func (f *fakeAWS) bucket(t *testing.T) *Bucket {
	bucket, err := NewBucketWithRole(f.url + "/bucket")
	check(t, err)
	return bucket
}

func TestABucketSignsWithTheKeysOfARole(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(token, []byte("token"), 0o600))
	for name, configure := range map[string]func(t *testing.T, url string){
		"a service account's": func(t *testing.T, _ string) {
			t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::111122223333:role/replays")
			t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", token)
		},
		"a container's": func(t *testing.T, url string) {
			t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", url+"/container")
			t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", token)
		},
		"an instance's": func(*testing.T, string) {},
	} {
		// Keys that are about to expire are fetched again for the second file.
		for lifetime, fetches := range map[time.Duration]int32{time.Hour: 1, time.Minute: 2} {
			t.Run(fmt.Sprint(name, " for ", lifetime), func(t *testing.T) {
				fake := newFakeAWS(t, lifetime)
				configure(t, fake.url)
				bucket := fake.bucket(t)
				check(t, bucket.Put(t.Context(), "A.replay", []byte("ticks")))
				check(t, bucket.Put(t.Context(), "B.replay", []byte("ticks")))
				expect.Equal(t, "fetches of the keys", fake.issued.Load(), fetches)
			})
		}
	}
}

func TestAFileIsTriedAgainIfTheRolesKeysCannotBeHad(t *testing.T) {
	fake := newFakeAWS(t, time.Hour)
	bucket := fake.bucket(t)
	fake.refuses.Store(true)
	err := bucket.Put(t.Context(), "A.replay", nil)
	if err == nil || errors.As(err, &permanentError{}) || !strings.Contains(err.Error(), "the keys of an AWS role") {
		t.Errorf("got %v, want a temporary error that names the role", err)
	}
	fake.refuses.Store(false)
	check(t, bucket.Put(t.Context(), "A.replay", nil))
}
