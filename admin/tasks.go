package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/tickyard/tickyard/admin/internal/peer"
)

// A task is work on a region's own Redis that one admin can ask of all the others. The API has no route to it.
type task[In, Out any] struct {
	name string
	run  func(a *admin, ctx context.Context, in In) (Out, error)
}

// A taskReply has its error in the body, since a long task has sent its status before it ends.
type taskReply[Out any] struct {
	Value Out    `json:"value"`
	Error string `json:"error,omitzero"`
}

func (t task[In, Out]) path() string { return "/tasks/" + t.name }

func (t task[In, Out]) route(a *admin, mux *http.ServeMux) {
	mux.HandleFunc("POST "+t.path(), func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := a.untilStopped(r.Context())
		defer cancel()
		stop := keepFlushing(w, cancel)
		var in In
		var reply taskReply[Out]
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			reply.Value, err = t.run(a, ctx, in)
		}
		if err != nil {
			reply.Error = err.Error()
		}
		stop()
		_ = json.NewEncoder(w).Encode(reply) // This fails only if the caller has gone.
	})
}

// keepFlushing shows a caller that its task is still running, until stop is called or the caller has gone.
func keepFlushing(w http.ResponseWriter, onGone func()) (stop func()) {
	stopped := make(chan struct{})
	var flusher sync.WaitGroup
	flusher.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(keepAlive):
				if http.NewResponseController(w).Flush() != nil {
					onGone()
				}
			}
		}
	})
	return func() {
		close(stopped)
		flusher.Wait()
	}
}

func (t task[In, Out]) ask(ctx context.Context, link *peer.Link, region string, in In) (Out, error) {
	var reply taskReply[Out]
	body, _ := json.Marshal(in) // Tasks take only players' ids.
	response, err := link.Do(ctx, region, peer.Request{Caller: peer.Caller{Name: "admin", Operator: true}, Method: http.MethodPost, URI: t.path(), Body: body})
	if err != nil {
		return reply.Value, err
	}
	defer response.Body.Close()
	switch err := json.NewDecoder(response.Body).Decode(&reply); {
	case response.Status != http.StatusOK:
		return reply.Value, fmt.Errorf("region %s answered with the status %d", region, response.Status)
	case err != nil:
		return reply.Value, fmt.Errorf("region %s: %w", region, err)
	case reply.Error != "":
		return reply.Value, fmt.Errorf("region %s: %s", region, reply.Error)
	}
	return reply.Value, nil
}

// taskResults are what the other regions made of a task.
type taskResults[Out any] struct {
	values []Out    // of the regions that did it
	silent []string // the regions that did not
	cause  error    // why they did not
}

// askOthers runs a task in all the other regions at once. It does not wait for a region that has
// stopped, and fails only if this region's own Redis does.
func (t task[In, Out]) askOthers(ctx context.Context, a *admin, in In) (results taskResults[Out], _ error) {
	view, err := a.viewRegions(ctx)
	if err != nil {
		return results, err
	}
	regions := view.others()
	values, causes := make([]Out, len(regions)), make([]error, len(regions))
	var asking sync.WaitGroup
	for i, region := range regions {
		switch {
		case view.unreadable != nil:
			causes[i] = view.unreadable
		case !view.published[region].Live():
			causes[i] = fmt.Errorf("region %s does not answer", region)
		default:
			asking.Go(func() { values[i], causes[i] = t.ask(ctx, a.peers, region, in) })
		}
	}
	asking.Wait()
	for i, region := range regions {
		if causes[i] == nil {
			results.values = append(results.values, values[i])
		} else {
			results.silent = append(results.silent, region)
		}
	}
	results.cause = cmp.Or(view.unreadable, errors.Join(causes...))
	return results, nil
}

// tellAll runs a task here, and in those of the other regions that answer.
func (t task[In, Out]) tellAll(ctx context.Context, a *admin, in In) error {
	if _, err := t.run(a, ctx, in); err != nil {
		return err
	}
	others, err := t.askOthers(ctx, a, in)
	if others.cause != nil {
		a.Log.Warn("some regions have missed a task", "task", t.name, "regions", others.silent, "error", others.cause)
	}
	return err
}
