package ctl

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	requestTimeout = 25 * time.Second
	maxResponse    = 64 << 20
	// A request whose failure may be temporary is tried maxTries times, with a longer wait before
	// each.
	maxTries  = 4
	firstWait = 200 * time.Millisecond
)

func usagef(format string, args ...any) error {
	return process.ConfigError{Err: fmt.Errorf(format, args...)}
}

type client struct {
	ctx         context.Context
	base, token string
	region      string // or empty for the admin's own
	http        *http.Client
}

func newClient(ctx context.Context, address, ca, region string) (*client, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, usagef("--url is %q; write it as http://HOST:PORT", address)
	}
	token := strings.TrimSpace(cmp.Or(os.Getenv("TICKYARD_ADMIN_TOKEN"), os.Getenv("TICKYARD_ADMIN_READ_TOKEN")))
	if token == "" {
		return nil, usagef("set TICKYARD_ADMIN_TOKEN to the token that admin was started with")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if ca != "" {
		text, err := os.ReadFile(ca)
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text) {
			return nil, usagef("--ca: %w", cmp.Or(err, errors.New(ca+" holds no certificate in PEM")))
		}
	}
	return &client{ctx, strings.TrimRight(address, "/"), token, region, &http.Client{Transport: transport}}, nil
}

// A problem is an error response of the API.
type problem struct {
	Status int
	Detail string
	Errors []struct{ Message, Location string }
	retry  bool // The request is worth trying again.
}

func (p *problem) Error() string {
	text := p.Detail
	for _, e := range p.Errors[:min(len(p.Errors), 3)] {
		text += fmt.Sprintf("; %s: %s", e.Location, e.Message)
	}
	return printable(text)
}

// open sends a request, and returns the body of a successful response.
func (c *client) open(ctx context.Context, method, path, key string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.region != "" { // The routes that are the same in all regions ignore it.
		query := request.URL.Query()
		query.Set("region", c.region)
		request.URL.RawQuery = query.Encode()
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Idempotency-Key": {key}}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the admin API: %w; check --url", err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	p := &problem{retry: response.Header.Get("Retry-After") != ""}
	if json.NewDecoder(io.LimitReader(response.Body, maxResponse)).Decode(p) != nil || p.Detail == "" {
		p.Detail = fmt.Sprintf("%s answered %s, and does not look like the admin API; check --url", request.URL.Host, response.Status)
		// A proxy answers so while it switches between two admin processes.
		p.Status = response.StatusCode
		p.retry = response.StatusCode > http.StatusInternalServerError
	}
	return nil, p
}

// call sends a request, and retries it if it may not have arrived. An idempotency key keeps a
// change from being made twice.
func call[T any](c *client, method, path string, body any) (answer T, err error) {
	var sent []byte
	if body != nil {
		if sent, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	key := rand.Text()
	try := func() error {
		ctx, cancel := context.WithTimeout(c.ctx, requestTimeout)
		defer cancel()
		text, err := c.open(ctx, method, path, key, sent)
		if err != nil {
			return err
		}
		defer text.Close()
		if err := json.NewDecoder(io.LimitReader(text, maxResponse)).Decode(&answer); err != nil {
			return fmt.Errorf("the answer of the admin API is not whole: %w", err)
		}
		return nil
	}
	for tries := 1; ; tries++ {
		err = try()
		p, refused := errors.AsType[*problem](err)
		final := err == nil || (refused && !p.retry) || tries == maxTries
		if final || !sched.Sleep(c.ctx, firstWait<<(tries-1)) {
			if c.ctx.Err() != nil && err != nil {
				err = errInterrupted
			}
			return answer, err
		}
	}
}

var errInterrupted = errors.New("interrupted")

func get[T any](c *client, path string) (T, error) { return call[T](c, http.MethodGet, path, nil) }

func post[T any](c *client, path string, body any) (T, error) {
	return call[T](c, http.MethodPost, path, body)
}

// itemPath returns the path of one item of a list.
func itemPath(list, id string) string {
	// Dots are escaped, or a server would resolve an id of "..".
	return "/v1/" + list + "/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}

type paging struct {
	Limit  int    `default:"1000" placeholder:"N" help:"The most to list, or 0 for all (${default})."`
	Cursor string `placeholder:"TEXT" help:"Go on from where an earlier list stopped."`
}

// list reads pages up to a limit. filters are names and values, of which empty ones are left out.
func list[T any](c *client, path string, p paging, filters ...string) (adminapi.Page[T], error) {
	const maxPageSize = 1000
	if p.Limit < 0 {
		return adminapi.Page[T]{}, usagef("--limit is %d; it must be 0 or more", p.Limit)
	}
	all, query := adminapi.Page[T]{Items: []T{}, Next: p.Cursor}, url.Values{}
	for filter := range slices.Chunk(filters, 2) {
		if filter[1] != "" {
			query.Set(filter[0], filter[1])
		}
	}
	for {
		query.Set("cursor", all.Next)
		query.Set("limit", strconv.Itoa(maxPageSize))
		if p.Limit > 0 {
			query.Set("limit", strconv.Itoa(min(p.Limit-len(all.Items), maxPageSize)))
		}
		page, err := get[adminapi.Page[T]](c, path+"?"+query.Encode())
		all.Items = append(all.Items, page.Items...)
		all.Next = page.Next
		if err != nil || all.Next == "" || (p.Limit > 0 && len(all.Items) >= p.Limit) {
			return all, err
		}
	}
}

// Names returns the ids in one of the API's lists, for shell completion. It takes --url, --ca
// and --region from the words typed so far. If the API does not answer within a second, it
// returns none.
func Names(words []string, of string) (names []string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	flag := func(name, otherwise string) string {
		for i, word := range words {
			if value, joined := strings.CutPrefix(word, "--"+name+"="); joined {
				return value
			} else if i > 0 && words[i-1] == "--"+name {
				return word
			}
		}
		return cmp.Or(os.Getenv("TICKYARD_"+strings.ToUpper(name)), otherwise)
	}
	c, err := newClient(ctx, flag("url", "http://127.0.0.1:8081"), flag("ca", ""), flag("region", ""))
	if err != nil {
		return nil
	}
	page, _ := list[struct{ ID, Name string }](c, "/v1/"+of, paging{Limit: 1000})
	for _, item := range page.Items {
		names = append(names, cmp.Or(item.ID, item.Name))
	}
	return names
}
