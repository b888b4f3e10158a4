package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tickyard/tickyard/admin/internal/peer"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// regionParameter selects the region for a request that names none in any other way.
const regionParameter = "region"

// A locator finds the region that has to serve a request. It returns "" if any region can.
type locator func(a *admin, r *http.Request, body []byte) (region string, _ error)

// selectable has the routes that take [regionParameter], and selfLocating has the other routes
// that are about one region. All the rest are about the shared records, so any admin serves them.
var (
	selectable = map[string]locator{
		"GET /v1/history":             bySelector,
		"GET /v1/events":              bySelector,
		"GET /v1/scaler":              bySelector,
		"GET /v1/pods":                bySelector,
		"GET /v1/pods/{id}":           bySelector,
		"POST /v1/pods/{id}/drain":    bySelector,
		"POST /v1/pods/{id}/undrain":  bySelector,
		"GET /v1/queues":              bySelector,
		"GET /v1/queues/{id}":         bySelector,
		"POST /v1/queues/{id}/pause":  bySelector,
		"POST /v1/queues/{id}/resume": bySelector,
		"GET /v1/players":             bySelector,
		"POST /v1/matches":            bySelector,
		"GET /v1/rooms":               bySelector,
		"GET /v1/rooms/{id}":          byRoom,
		"POST /v1/rooms/{id}/close":   byRoom,
		"POST /v1/rooms/{id}/move":    byRoom,
		"POST /v1/announcements":      byAudience,
	}
	selfLocating = map[string]locator{
		"POST /v1/regions/{id}/close": byName,
		"POST /v1/regions/{id}/open":  byName,
		"POST /v1/players/{id}/kick":  byPlayer,
	}
)

func documentSelector(_ *huma.OpenAPI, op *huma.Operation) {
	if selectable[op.Method+" "+op.Path] != nil {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: regionParameter, In: "query", Schema: &huma.Schema{Type: "string"},
			Description: "The region to ask, unless a room's id names one. Without it, this admin's own.",
		})
	}
}

func bySelector(a *admin, r *http.Request, _ []byte) (string, error) {
	name := cmp.Or(r.URL.Query().Get(regionParameter), a.Region)
	return name, a.checkRegion(r.Context(), name)
}

func byName(a *admin, r *http.Request, _ []byte) (string, error) {
	return r.PathValue("id"), a.checkRegion(r.Context(), r.PathValue("id"))
}

func byRoom(a *admin, r *http.Request, _ []byte) (string, error) {
	return a.locateRoom(r, r.PathValue("id"))
}

// byAudience leaves a malformed body for the operation to refuse.
func byAudience(a *admin, r *http.Request, body []byte) (string, error) {
	var announcement adminapi.Announcement
	if json.Unmarshal(body, &announcement) == nil && announcement.Room != "" {
		return a.locateRoom(r, announcement.Room)
	}
	return "", nil
}

func byPlayer(a *admin, r *http.Request, _ []byte) (string, error) {
	player, err := a.locatePlayer(r.Context(), r.PathValue("id"))
	if err == nil && player.State == playerIdle && len(player.SilentRegions) > 0 {
		return "", problem(http.StatusGatewayTimeout, "the player is in no match or queue of the regions that answered, but %s did not", strings.Join(player.SilentRegions, " and "))
	}
	return cmp.Or(player.Region, a.Region), err
}

// locateRoom falls back on the selector for a room from before its cluster became a region.
func (a *admin) locateRoom(r *http.Request, room string) (string, error) {
	name := control.RegionOfRoom(room)
	if name == "" || a.Region == "" {
		return bySelector(a, r, nil)
	}
	return name, a.checkRegion(r.Context(), name)
}

// checkRegion asks the records store only about a name that is missing from the list.
func (a *admin) checkRegion(ctx context.Context, name string) error {
	if name == a.Region {
		return nil
	}
	if a.Region == "" {
		return problem(http.StatusNotFound, "there is no region %.64q, since this admin was started without --region", name)
	}
	config, err := a.Store.Config.Get(ctx)
	if _, listed := config.Region(name); listed || err != nil {
		return err
	}
	view, err := a.viewRegions(ctx)
	if err != nil || slices.Contains(view.names(), name) {
		return err
	}
	return problem(http.StatusNotFound, "there is no region %.64q; there is %s", name, cmp.Or(strings.Join(view.names(), ", "), "only "+a.Region))
}

type regionKey struct{}

// regionOf returns the region that a request is about, which is this admin's, or "" if it is about all.
func regionOf(ctx context.Context) string {
	region, _ := ctx.Value(regionKey{}).(string)
	return region
}

// located passes on a request that another region has to serve.
func (a *admin) located(pattern string, next http.HandlerFunc) http.HandlerFunc {
	locate := selectable[pattern]
	if locate == nil {
		locate = selfLocating[pattern]
	}
	return func(w http.ResponseWriter, r *http.Request) {
		hasArrived := regionOf(r.Context()) != "" // Another admin has already located it.
		if locate == nil || hasArrived {
			next(w, r)
			return
		}
		body, ok := peekBody(w, r)
		if !ok {
			return
		}
		switch region, err := locate(a, r, body); {
		case err != nil:
			writeError(w, err)
		case region == "" || region == a.Region:
			next(w, r.WithContext(context.WithValue(r.Context(), regionKey{}, region)))
		default:
			a.forward(w, r, region, body)
		}
	}
}

// forward leaves the audit entry to the region that makes the change.
func (a *admin) forward(w http.ResponseWriter, r *http.Request, region string, body []byte) {
	ctx, cancel := a.untilStopped(r.Context())
	defer cancel()
	token := tokenOf(ctx)
	response, err := a.peers.Do(ctx, region, peer.Request{
		Caller: peer.Caller{Name: token.Name, Operator: token.Operator, Address: r.RemoteAddr},
		Method: r.Method, URI: r.URL.RequestURI(), Header: http.Header{keyHeader: r.Header[keyHeader]}, Body: body,
	})
	if err != nil && ctx.Err() != nil {
		panic(http.ErrAbortHandler) // ctl and the console try again when an admin stops under them.
	}
	if err != nil {
		writeError(w, err)
		return
	}
	defer response.Body.Close()
	for name, values := range response.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(response.Status)
	out := flushingWriter{w}
	_, _ = out.Write(nil) // The header of a stream must not wait for its first event.
	if _, err := io.Copy(out, response.Body); err != nil {
		panic(http.ErrAbortHandler) // The client must not take a part of the answer for the whole.
	}
}

// A flushingWriter sends what it is given at once, and gives up on a client that does not read.
type flushingWriter struct{ http.ResponseWriter }

func (w flushingWriter) Write(p []byte) (int, error) {
	out := http.NewResponseController(w.ResponseWriter)
	_ = out.SetWriteDeadline(time.Now().Add(2 * keepAlive)) // Every server's connection supports deadlines.
	n, err := w.ResponseWriter.Write(p)
	return n, cmp.Or(err, out.Flush())
}

// servePeers returns the handler for other regions' admins, which have checked the caller's token.
func (a *admin) servePeers(api http.Handler) peer.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", api)
	findSeatTask.route(a, mux)
	leavePartiesTask.route(a, mux)
	evictTask.route(a, mux)
	sweepTask.route(a, mux)
	return func(w http.ResponseWriter, r *http.Request, from peer.Caller) {
		ctx := context.WithValue(r.Context(), regionKey{}, a.Region)
		a.serveAs(Token{Name: from.Name, Operator: from.Operator}, mux, w, r.WithContext(ctx))
	}
}
