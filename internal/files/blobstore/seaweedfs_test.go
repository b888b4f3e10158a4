//go:build e2e

package blobstore

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// runSeaweedFS runs a store that takes the keys "id" and "secret", and returns the URL of a new bucket.
func runSeaweedFS(t *testing.T) string {
	args := []string{"server", "-dir=.", "-ip=127.0.0.1", "-master.peers=none", "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"}
	ports := map[string]string{}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port", "s3.port.grpc"} {
		_, ports[flag], _ = net.SplitHostPort(testenv.FreeAddress(t))
		args = append(args, "-"+flag+"="+ports[flag])
	}
	cmd := exec.CommandContext(t.Context(), testenv.CondaProgram(t, "weed"), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "TMPDIR=" + cmd.Dir, "AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret"}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		for _, port := range ports { // It leaves these, whatever TMPDIR is.
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock")
			for _, socket := range sockets {
				_ = os.Remove(socket)
			}
		}
	})

	url := "http://127.0.0.1:" + ports["s3.port"] + "/bucket"
	bucket := withSecret(t, url, "secret")
	testenv.Await(t, "SeaweedFS to make a bucket", func() bool {
		response, err := bucket.send(t.Context(), http.MethodPut, "", http.Header{}, nil)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return bucket.refusal(response) == nil
	})
	return url
}

func withSecret(t *testing.T, url, secret string) *Bucket {
	keys := map[string]string{"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": secret}
	bucket, err := NewBucket(url, func(name string) string { return keys[name] })
	check(t, err)
	return bucket
}

func TestARealS3StoreKeepsReplaysAndBundles(t *testing.T) {
	testenv.CondaProgram(t, "weed")
	testenv.Isolate(t, func() {
		url := runSeaweedFS(t) + "/replays"
		bucket := withSecret(t, url, "secret")
		kept := numberedBundle(1, 2<<20)
		check(t, bucket.KeepBundle(t.Context(), kept))
		check(t, bucket.Put(t.Context(), "R.replay", replayOf(kept)))

		archive, err := bucket.OpenBundle(t.Context(), kept.hash)
		check(t, err)
		expectContent(t, "the bundle", archive, kept.archive())
		response, err := bucket.send(t.Context(), http.MethodGet, "R.replay", http.Header{}, nil) //nolint:bodyclose // expectContent closes it.
		check(t, err)
		expectContent(t, "the replay", response.Body, replayOf(kept))

		_, err = bucket.OpenBundle(t.Context(), numberedBundle(2, 0).hash)
		expect.Equal(t, "another bundle is missing", errors.Is(err, fs.ErrNotExist), true)

		// This shows that the store does check signatures.
		err = withSecret(t, url, "wrong").Put(t.Context(), "R.replay", nil)
		if !errors.As(err, &permanentError{}) || !strings.Contains(err.Error(), "SignatureDoesNotMatch") {
			t.Errorf("with a wrong key: got %v, want a permanent SignatureDoesNotMatch", err)
		}
	})
}

func expectContent(t *testing.T, what string, body io.ReadCloser, want []byte) {
	t.Helper()
	defer body.Close()
	got, err := io.ReadAll(body)
	check(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("%s came back as %.100q, want the %d bytes that were stored", what, got, len(want))
	}
}
