package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

const (
	maxStreams = 64
	// A follower who falls maxBacklog events behind, or reads nothing for a while, is
	// disconnected. That is how they know that they have missed some.
	maxBacklog = 4096
	keepAlive  = 10 * time.Second
)

func (a *admin) routeEvents() {
	huma.Register(a.api, huma.Operation{
		OperationID: "follow-events", Method: http.MethodGet, Path: "/v1/events", Summary: "Follow the cluster's events",
		Responses: map[string]*huma.Response{"200": {
			Description: `Server-sent events. The data of each is {"type", "timestamp", "data"}. Those from while NATS is down are lost.`,
			Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{Type: "string"}}},
		}},
	}, func(_ context.Context, in *struct {
		Type string `query:"type" doc:"Only those whose type starts with this, such as room."`
	}) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			a.stream(w, r, in.Type)
		}}, nil
	})
}

func (a *admin) stream(w http.ResponseWriter, r *http.Request, prefix string) {
	select {
	case a.streams <- struct{}{}:
		defer func() { <-a.streams }()
	default:
		a.drop("too_many_streams")
		writeProblem(w, http.StatusTooManyRequests, "%d others are following the events; subscribe to NATS instead", maxStreams)
		return
	}
	ctx, cancel := a.untilStopped(r.Context())
	defer cancel()
	events := make(chan string, maxBacklog)
	stop, err := a.Bus.Events(func(kind string, event []byte) {
		var line bytes.Buffer
		if !strings.HasPrefix(kind, prefix) || json.Compact(&line, event) != nil {
			return
		}
		select {
		case events <- fmt.Sprintf("event: %s\ndata: %s\n\n", kind, &line):
		default:
			a.drop("slow_reader")
			cancel()
		}
	})
	if err != nil {
		writeProblem(w, http.StatusServiceUnavailable, "%v", err)
		return
	}
	defer stop()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for out := http.NewResponseController(w); err == nil && ctx.Err() == nil; {
		// Only a reply to another region lacks deadlines, and it has its own.
		_ = out.SetWriteDeadline(time.Now().Add(2 * keepAlive))
		if len(events) == 0 && out.Flush() != nil { // To another region, each flush takes a round trip.
			return
		}
		select {
		case event := <-events:
			_, err = fmt.Fprint(w, event)
		case <-time.After(keepAlive):
			_, err = fmt.Fprint(w, ":\n\n")
		case <-ctx.Done():
		}
	}
}
