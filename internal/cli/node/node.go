// Package node asks Kubernetes for the address of the node that a pod runs on,
// which the downward API does not give. It is one GET, so it does without
// client-go, which would double the size of every game's program.
package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ServiceAccount is the folder in which Kubernetes gives a pod its credentials.
const ServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount"

const (
	// retryFor covers an API server's restart, and a new node's network coming up.
	retryFor       = 30 * time.Second
	requestTimeout = 5 * time.Second
	retryAfter     = 250 * time.Millisecond
	maxNode        = 4 << 20
)

// An API is the Kubernetes API server, as a pod sees it.
type API struct {
	address, token string
	client         *http.Client
}

// InCluster finds the API server in the environment, and its credentials in the
// folder of a service account.
func InCluster(account string) (*API, error) {
	host := os.Getenv("KUBERNETES_SERVICE_HOST")
	if host == "" {
		return nil, errors.New("KUBERNETES_SERVICE_HOST is not set, so this is not a Kubernetes pod")
	}
	token, tokenErr := os.ReadFile(filepath.Join(account, "token"))
	ca, caErr := os.ReadFile(filepath.Join(account, "ca.crt"))
	if err := cmp.Or(tokenErr, caErr); err != nil {
		return nil, fmt.Errorf("the pod has no service account (see automountServiceAccountToken): %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", filepath.Join(account, "ca.crt"))
	}
	return &API{
		address: net.JoinHostPort(host, cmp.Or(os.Getenv("KUBERNETES_SERVICE_PORT"), "443")),
		token:   strings.TrimSpace(string(token)),
		client: &http.Client{
			Timeout:   requestTimeout,
			Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
		},
	}, nil
}

// Addresses returns a node's ExternalIP, or else its InternalIP: the first of
// each IP family. A public IPv6 InternalIP counts as an ExternalIP.
// It keeps asking for a while if the server is unreachable.
func (a *API) Addresses(ctx context.Context, name string) ([]netip.Addr, error) {
	for deadline := time.Now().Add(retryFor); ; {
		n, retry, err := a.get(ctx, name)
		if err == nil {
			return n.reachable(name)
		}
		if !retry || time.Now().After(deadline) {
			return nil, fmt.Errorf("cannot read node %s from Kubernetes: %w", name, err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retryAfter):
		}
	}
}

// get reads a node. If it fails, it reports whether a retry may help.
func (a *API) get(ctx context.Context, name string) (n node, retry bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+a.address+"/api/v1/nodes/"+url.PathEscape(name), nil)
	if err != nil {
		return n, false, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + a.token}, "Accept": {"application/json"}}
	response, err := a.client.Do(request)
	if err != nil {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return n, !untrusted, err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK:
		err = json.NewDecoder(io.LimitReader(response.Body, maxNode)).Decode(&n)
		return n, true, err
	case http.StatusNotFound:
		return n, false, errors.New("there is no such node")
	case http.StatusUnauthorized:
		return n, false, errors.New("the service account's token was refused")
	case http.StatusForbidden:
		return n, false, errors.New("the pod's service account needs a ClusterRole that may get nodes")
	default:
		return n, status == http.StatusTooManyRequests || status >= http.StatusInternalServerError, fmt.Errorf("the server answered %s", response.Status)
	}
}

type node struct {
	Status struct {
		Addresses []struct{ Type, Address string }
	}
}

func (n node) reachable(name string) ([]netip.Addr, error) {
	external, internal := n.addresses("ExternalIP"), n.addresses("InternalIP")
	switch {
	case len(external) > 0:
		// AWS lists a node's IPv6 address as internal, though it is public.
		return firstOfEachFamily(append(external, slices.DeleteFunc(internal, notPublicIPv6)...)), nil
	case len(internal) > 0:
		return firstOfEachFamily(internal), nil
	}
	return nil, fmt.Errorf("node %s has neither an ExternalIP nor an InternalIP", name)
}

func (n node) addresses(kind string) (found []netip.Addr) {
	for _, a := range n.Status.Addresses {
		if ip, err := netip.ParseAddr(a.Address); err == nil && a.Type == kind {
			found = append(found, ip)
		}
	}
	return found
}

func notPublicIPv6(ip netip.Addr) bool { return ip.Is4() || !ip.IsGlobalUnicast() || ip.IsPrivate() }

func firstOfEachFamily(all []netip.Addr) (first []netip.Addr) {
	for _, ip := range all {
		if !slices.ContainsFunc(first, func(other netip.Addr) bool { return other.Is4() == ip.Is4() }) {
			first = append(first, ip)
		}
	}
	return first
}
