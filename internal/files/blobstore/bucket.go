package blobstore

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"

	"github.com/tickyard/tickyard/internal/files/bundle"
)

const maxResponse = 64 << 10

// A Bucket is a store in an S3-compatible store. It makes two kinds of request, so it
// takes AWS's signer and not the SDK's client for S3.
type Bucket struct {
	base   *url.URL
	region string
	keys   aws.CredentialsProvider
	signer *sigv4.Signer
	// A transport, unlike a client, follows no redirects.
	transport *http.Transport

	// bundleLock is held by whoever has put a value in it. Unlike a mutex, it can be waited for
	// with a deadline.
	bundleLock chan struct{}
	bundleDays map[string]time.Time // the day in UTC on which each bundle was last put, by its hash
}

// signedHeaders are those that AWS's documentation requires a signature to cover.
type signedHeaders struct{}

func (signedHeaders) IsSigned(name string) bool {
	return name == "host" || name == "content-md5" || name == "content-type" || strings.HasPrefix(name, "x-amz-")
}

// plainPath matches the paths that all stores sign in the same way.
var plainPath = regexp.MustCompile(`^[A-Za-z0-9/._-]*$`)

// NewBucket takes the URL that files go under, and reads the keys and the region from AWS's usual
// variables. It looks for keys nowhere else.
func NewBucket(address string, getenv func(string) string) (*Bucket, error) {
	b, err := newBucket(address, getenv)
	if err != nil {
		return nil, err
	}
	keys := aws.Credentials{
		AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
	}
	if !keys.HasKeys() {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys that may use the bucket, or give --replay-role")
	}
	b.keys = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return keys, nil })
	return b, nil
}

// newBucket returns a bucket that has no keys yet.
func newBucket(address string, getenv func(string) string) (*Bucket, error) {
	base, err := url.Parse(address)
	switch {
	case err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") || base.User != nil || base.RawQuery != "":
		// The address is left out, since it may hold a key.
		return nil, errors.New("write the bucket's URL as https://BUCKET.s3.REGION.amazonaws.com/PREFIX or https://HOST/BUCKET/PREFIX, with no keys in it")
	case !plainPath.MatchString(base.EscapedPath()):
		return nil, fmt.Errorf("the path %q may have only letters, digits, /, ., _ and -", base.Path)
	}
	return &Bucket{
		base: base, region: cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		signer: sigv4.New(func(o *v4.SignerOptions) {
			o.DisableDoublePathEscape = true
			o.AddPayloadHashHeader = true
			o.HeaderRules = signedHeaders{}
		}),
		bundleLock: make(chan struct{}, 1), bundleDays: map[string]time.Time{},
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxResponse,
			MaxIdleConnsPerHost: workers, IdleConnTimeout: 15 * time.Second, TLSHandshakeTimeout: attemptTimeout,
		},
	}, nil
}

// Put stores an object.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	// A bucket with a retention rule requires an MD5 digest too.
	digest := md5.Sum(data)
	header := http.Header{}
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-MD5", base64.StdEncoding.EncodeToString(digest[:]))
	response, err := b.send(ctx, http.MethodPut, name, header, data)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return b.refusal(response)
}

// KeepBundle puts a bundle once on each day. A lifecycle rule expires all the objects of one day in
// UTC together, so the bundle lasts as long as the last replay that needs it.
func (b *Bucket) KeepBundle(ctx context.Context, kept *Bundle) error {
	select {
	case b.bundleLock <- struct{}{}:
		defer func() { <-b.bundleLock }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	today := time.Now().Truncate(24 * time.Hour)
	if b.bundleDays[kept.hash].Equal(today) {
		return nil
	}
	if err := b.Put(ctx, bundle.ArchiveName(kept.hash), kept.archive()); err != nil {
		return err
	}
	b.bundleDays[kept.hash] = today
	return nil
}

// OpenBundle starts to download the archive of a bundle.
func (b *Bucket) OpenBundle(ctx context.Context, hash string) (io.ReadCloser, error) {
	if !bundle.ValidHash(hash) {
		return nil, errNoSuchHash
	}
	response, err := b.send(ctx, http.MethodGet, bundle.ArchiveName(hash), http.Header{}, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	err = b.refusal(response)
	// To keys that may not list the bucket, S3 says that a missing object is forbidden.
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusForbidden {
		return nil, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return nil, err
}

func (b *Bucket) send(ctx context.Context, method, name string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.base.JoinPath(name).String(), bytes.NewReader(body))
	if err != nil {
		return nil, permanentError{err}
	}
	request.Header = header
	current, err := b.keys.Retrieve(ctx)
	if err != nil {
		return nil, fmt.Errorf("getting the keys of an AWS role: %w", err)
	}
	keys := credentials.Credentials{AccessKeyID: current.AccessKeyID, SecretAccessKey: current.SecretAccessKey, SessionToken: current.SessionToken}
	digest := sha256.Sum256(body)
	err = b.signer.SignRequest(&sigv4.SignRequestInput{Request: request, PayloadHash: digest[:], Credentials: keys, Service: "s3", Region: b.region})
	if err != nil {
		return nil, permanentError{err}
	}
	response, err := b.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the bucket at %s: %w", b.base.Host, err)
	}
	return response, nil
}

// refusal reads a response, and returns why the request failed, or nil.
func (b *Bucket) refusal(response *http.Response) error {
	// The status decides the outcome, so a read error is ignored.
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if response.StatusCode/100 == 2 {
		return nil
	}
	var failure struct{ Code, Message string }
	_ = xml.Unmarshal(text, &failure) // A proxy's response has neither field.
	err := fmt.Errorf("the bucket at %s answered %d %.64s: %.256s", b.base.Host, response.StatusCode, failure.Code, cmp.Or(failure.Message, http.StatusText(response.StatusCode)))
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return err
	}
	if response.StatusCode >= 500 || failure.Code == "RequestTimeout" { // S3 sends RequestTimeout as a 400.
		return err
	}
	return permanentError{fmt.Errorf("%w (check its URL, the keys, and that its region is %s)", err, b.region)}
}
