package api

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/admin"
	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

type openAPI struct {
	Paths map[string]map[string]struct {
		Parameters []struct {
			Name, In string
			Schema   schema
		}
		RequestBody content
		Responses   map[string]content
	}
	Components struct{ Schemas map[string]schema }
}

type content struct {
	Content map[string]struct{ Schema schema }
}

var gatewayRoute = regexp.MustCompile(`"([A-Z]+ /v\d+/[^"]*)"`)

// listHTTP lists the gateway's versioned routes, and the admin API with its
// parameters and the fields of its bodies.
func listHTTP(t *testing.T) (lines []string) {
	for _, match := range gatewayRoute.FindAllStringSubmatch(goList(t, "./gateway/internal/edge")[0].sources(t), -1) {
		lines = append(lines, "gateway "+match[1])
	}
	document := askAdmin(t)
	for path, methods := range document.Paths {
		for method, operation := range methods {
			route := "admin " + strings.ToUpper(method) + " " + path
			lines = append(lines, route)
			for _, p := range operation.Parameters {
				lines = append(lines, fmt.Sprintf("%s, %s %s %s", route, p.In, p.Name, p.Schema.kind()))
			}
			for _, body := range operation.RequestBody.Content {
				lines = append(lines, route+", takes "+body.Schema.kind())
			}
			for status, response := range operation.Responses {
				for _, body := range response.Content {
					if status != "default" {
						lines = append(lines, route+", gives "+status+" "+body.Schema.kind())
					}
				}
			}
		}
	}
	for name, s := range document.Components.Schemas {
		lines = append(lines, s.paths("admin type "+name, nil)...)
	}
	return lines
}

// askAdmin runs the admin service, for the document that it makes of its routes.
func askAdmin(t *testing.T) (document openAPI) {
	const token = "a-token-for-the-listing"
	env := process.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(), Ready: func() {}}
	redis, stopRedis, err := embedded.Redis()
	check(t, err)
	defer stopRedis()
	nats, stopNATS, err := embedded.NATS()
	check(t, err)
	defer stopNATS()
	env.Store, err = store.Open(t.Context(), redis)
	check(t, err)
	defer env.Store.Close()
	env.Bus, err = bus.Open(nats, env.Log)
	check(t, err)
	defer env.Bus.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)

	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() {
		stopped <- admin.Run(ctx, env, admin.Settings{Listener: listener, Tokens: []admin.Token{{Name: "test", Secret: token}}})
	}()
	defer func() {
		stop()
		check(t, <-stopped)
	}()

	request, err := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String()+"/openapi.json", nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("/openapi.json gave %s", response.Status)
	}
	check(t, json.NewDecoder(response.Body).Decode(&document))
	return document
}
