package process

import (
	"net/http"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// Credentials returns the header with which a service calls a pod.
func Credentials(keys *token.Keys) http.Header {
	return http.Header{"Authorization": {"Bearer " + keys.SignService()}}
}

// Network returns the network on which a service reaches pods.
func Network(keys *token.Keys) podlink.Network {
	return podlink.HTTP{Credentials: func() http.Header { return Credentials(keys) }}
}

// OnlyServices refuses requests that lack [Credentials].
func OnlyServices(keys *token.Keys, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := keys.CheckService(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); err != nil {
			http.Error(w, "this port is for gateways with the same TICKYARD_SECRET: "+err.Error(), http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
