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
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"
)

const maxResponse = 64 << 10

// A Bucket is a store in an S3-compatible store. It makes one kind of request, so it
// takes AWS's signer and not a whole SDK, which would look for keys at metadata addresses.
type Bucket struct {
	base   *url.URL
	region string
	keys   credentials.Credentials
	signer *sigv4.Signer
	// A transport, unlike a client, follows no redirects.
	transport *http.Transport
}

// plainPath matches the paths that all stores sign in the same way.
var plainPath = regexp.MustCompile(`^[A-Za-z0-9/._-]*$`)

// NewBucket takes the URL that files go under, and reads AWS's usual variables.
func NewBucket(address string, getenv func(string) string) (*Bucket, error) {
	base, err := url.Parse(address)
	switch {
	case err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") || base.User != nil || base.RawQuery != "":
		// The address is left out, since it may hold a key.
		return nil, errors.New("write the bucket's URL as https://BUCKET.s3.REGION.amazonaws.com/PREFIX or https://HOST/BUCKET/PREFIX, with no keys in it")
	case !plainPath.MatchString(base.EscapedPath()):
		return nil, fmt.Errorf("the path %q may have only letters, digits, /, ., _ and -", base.Path)
	}
	keys := credentials.Credentials{
		AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
	}
	if keys.AccessKeyID == "" || keys.SecretAccessKey == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys that may write to the bucket")
	}
	return &Bucket{
		base: base, keys: keys, region: cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		signer: sigv4.New(func(o *v4.SignerOptions) { o.DisableDoublePathEscape, o.AddPayloadHashHeader = true, true }),
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxResponse,
			MaxIdleConnsPerHost: workers, IdleConnTimeout: 15 * time.Second, TLSHandshakeTimeout: attemptTimeout,
		},
	}, nil
}

// Put stores an object.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, b.base.JoinPath(name).String(), bytes.NewReader(data))
	if err != nil {
		return permanentError{err}
	}
	// A bucket with a retention rule requires an MD5 digest too.
	digest, md5Digest := sha256.Sum256(data), md5.Sum(data)
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Content-MD5", base64.StdEncoding.EncodeToString(md5Digest[:]))
	err = b.signer.SignRequest(&sigv4.SignRequestInput{Request: request, PayloadHash: digest[:], Credentials: b.keys, Service: "s3", Region: b.region})
	if err != nil {
		return permanentError{err}
	}
	response, err := b.transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("the bucket at %s: %w", b.base.Host, err)
	}
	defer response.Body.Close()
	// The status decides the outcome, so a read error is ignored.
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if response.StatusCode/100 == 2 {
		return nil
	}
	var failure struct{ Code, Message string }
	_ = xml.Unmarshal(text, &failure) // A proxy's response has neither field.
	err = fmt.Errorf("the bucket at %s answered %d %.64s: %.256s", b.base.Host, response.StatusCode, failure.Code, cmp.Or(failure.Message, http.StatusText(response.StatusCode)))
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return err
	}
	if response.StatusCode >= 500 || failure.Code == "RequestTimeout" { // S3 sends RequestTimeout as a 400.
		return err
	}
	return permanentError{fmt.Errorf("%w (check its URL, the keys, and that its region is %s)", err, b.region)}
}
