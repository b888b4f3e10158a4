package gatewayclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// requestTimeout bounds a request that is not retried: each HTTP call, and the first connection.
const requestTimeout = 20 * time.Second

// A gateway is the address of a cluster's HTTP API.
type gateway struct {
	region string // It is empty if the cluster is no region, or if that is not known yet.
	url    *url.URL
	http   *http.Client
}

func (config *Config) gateway(region, rawURL string) (gateway, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return gateway{}, fmt.Errorf("%q is not a gateway's URL; write it as http://HOST:PORT", rawURL)
	}
	u.RawQuery, u.Fragment = "", ""
	return gateway{region, u, config.HTTP}, nil
}

func (g gateway) onLoopback() bool {
	address, err := netip.ParseAddr(g.url.Hostname())
	return g.url.Hostname() == "localhost" || (err == nil && address.IsLoopback())
}

func (g gateway) signIn(ctx context.Context, name string) (token string, err error) {
	var answer control.SignedIn
	body, _ := json.Marshal(control.SignIn{Name: name}) // A string always encodes.
	if err := g.fetch(ctx, http.MethodPost, g.url.JoinPath("v1/guests"), body, &answer); err != nil {
		return "", fmt.Errorf("signing in: %w", err)
	}
	return answer.Token, nil
}

// fetch makes one HTTP request, and decodes its JSON into answer.
func (g gateway) fetch(ctx context.Context, method string, u *url.URL, body []byte, answer any) error {
	return g.fetchAs(ctx, "", method, u, body, answer)
}

// fetchAs is like fetch, and sends a player's token unless that is empty.
func (g gateway) fetchAs(ctx context.Context, token, method string, u *url.URL, body []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Close = true // Requests are too rare to keep a connection open for.
	return g.do(request, answer)
}

func (g gateway) do(request *http.Request, answer any) error {
	response, err := g.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode == http.StatusNoContent {
		return nil
	}
	var problem control.Problem
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if !succeeded {
		answer = &problem
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxFrame)).Decode(answer)
	switch {
	case err == nil && succeeded:
		return nil
	case err == nil && problem.Code != "":
		return &problem
	}
	return fmt.Errorf("%s answered %s, and does not look like a gateway", g.url.Redacted(), response.Status)
}

func (g gateway) regions(ctx context.Context) ([]control.Region, error) {
	var list control.RegionList
	err := g.fetch(ctx, http.MethodGet, g.url.JoinPath("v1/regions"), nil, &list)
	return list.Items, err
}

// A probe is one answer from a region. The zero probe stands for no answer.
type probe struct {
	latency time.Duration
	open    bool
}

// probe times one request, without the set-up of its connection. keepAlive says that another follows.
func (g gateway) probe(ctx context.Context, keepAlive bool) (probe, error) {
	sentAt := time.Now()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { sentAt = time.Now() }})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.url.JoinPath("v1/latency").String(), nil)
	if err != nil {
		return probe{}, err
	}
	request.Close = !keepAlive
	var answer control.LatencyProbe
	if err := g.do(request, &answer); err != nil {
		return probe{}, err
	}
	if answer.Region != g.region {
		return probe{}, fmt.Errorf("%s is the region %q, and not %q", g.url.Redacted(), answer.Region, g.region)
	}
	return probe{latency: max(time.Since(sentAt), time.Microsecond), open: answer.Open}, nil
}

func (g gateway) result(ctx context.Context, id string) (control.Result, error) {
	var result control.Result
	err := g.fetch(ctx, http.MethodGet, g.url.JoinPath("v1/results", url.PathEscape(id)), nil, &result)
	return result, err
}

func (g gateway) leaderboard(ctx context.Context, queue, player string, offset, limit int) (control.Leaderboard, error) {
	u := g.url.JoinPath("v1/queues", url.PathEscape(queue), "leaderboard")
	u.RawQuery = url.Values{"offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)}, "player": {player}}.Encode()
	var page control.Leaderboard
	err := g.fetch(ctx, http.MethodGet, u, nil, &page)
	return page, err
}
