// Package webhook makes one delivery of a webhook, signed as the Standard
// Webhooks specification says (https://www.standardwebhooks.com). When to try
// again is for the caller to decide.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	timeout   = 10 * time.Second
	minSecret = 24 // bytes, as in the specification
	maxAnswer = 64 << 10
	maxIdle   = 16 // connections to one receiver

	secretName   = "TICKYARD_WEBHOOK_SECRET"
	secretAdvice = "use whsec_ followed by the output of `openssl rand -base64 32`, with spaces only between secrets"
)

// A Sender signs and posts webhooks. It is safe for concurrent use.
type Sender struct {
	signers []*standard.Webhook
	// A transport, unlike a client, follows no redirects and quotes no URLs.
	transport *http.Transport
}

// NewSender takes a secret that is whsec_ and base64, or else any text, whose
// bytes are the key. Given several with spaces between, it signs with each, so
// that a receiver can change from one to the next at its own pace.
func NewSender(secret string) (*Sender, error) {
	secrets := strings.Fields(secret)
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%s is not set; %s", secretName, secretAdvice)
	}
	s := &Sender{transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxAnswer,
		MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: timeout,
	}}
	for i, text := range secrets {
		signer, err := newSigner(text)
		if err != nil {
			return nil, fmt.Errorf("secret %d of %s %w; %s", i+1, secretName, err, secretAdvice)
		}
		s.signers = append(s.signers, signer)
	}
	return s, nil
}

func newSigner(secret string) (_ *standard.Webhook, err error) {
	key := []byte(secret)
	if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
		if key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil {
			return nil, errors.New("is not base64 after whsec_")
		}
	}
	if len(key) < minSecret {
		return nil, fmt.Errorf("has %d bytes and needs %d or more", len(key), minSecret)
	}
	return standard.NewWebhookRaw(key)
}

// Send posts a JSON body, and returns nil if the answer is 2xx. Every try at
// one message must have the same id, by which the receiver drops repeats. An
// error shows only the URL's host, since any other part may be a secret.
func (s *Sender) Send(ctx context.Context, url, id string, body []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v: %w", timeout, context.DeadlineExceeded))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return errors.New("the webhook's URL is malformed; write https://HOST/PATH")
	}
	if request.Header, err = s.header(id, time.Now(), body); err != nil {
		return err
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if err := s.post(request); err != nil {
		return fmt.Errorf("the webhook to %s failed: %w", request.URL.Host, err)
	}
	return nil
}

func (s *Sender) header(id string, now time.Time, body []byte) (http.Header, error) {
	signatures := make([]string, len(s.signers))
	for i, signer := range s.signers {
		var err error
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return nil, fmt.Errorf("signing a webhook: %w", err)
		}
	}
	h := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"tickyard"}}
	h.Set(standard.HeaderWebhookID, id)
	h.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	h.Set(standard.HeaderWebhookSignature, strings.Join(signatures, " "))
	return h, nil
}

func (s *Sender) post(request *http.Request) error {
	answer, err := s.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, maxAnswer) // only so that the connection can be used again
	switch status := answer.StatusCode; status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("the answer was %d, and redirects are not followed", status)
	default:
		return Refusal{Status: status, RetryAfter: retryAfter(answer.Header, time.Now())}
	}
}
