package admin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	keyHeader = "Idempotency-Key"
	maxBody   = 4 << 20
	// maxAudited is how much of a request's body the audit log keeps.
	maxAudited = 1 << 10
	// shipEvery is how often the audit backlog is moved to the audit log.
	shipEvery = 2 * time.Second
)

func (a *admin) routeChanges() {
	get(a, "list-audit", "/v1/audit", "List the changes that were asked for, newest first", a.listAudit)
}

// peekBody returns a request's body, and leaves it to be read again. If it cannot, it responds with a problem.
func peekBody(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		writeProblem(w, http.StatusRequestEntityTooLarge, "the body was cut short, or has more than %d bytes", maxBody)
		return nil, false
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body, true
}

// audited records each change in the audit log before it is made, so that no change lacks an
// entry. A repeated request gets the response of the first.
func (a *admin) audited(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next(w, r)
			return
		}
		sent, ok := peekBody(w, r)
		if !ok {
			return
		}
		// A change that has begun goes on even if its caller hangs up. The caller can repeat the
		// request to get the response.
		ctx := context.WithoutCancel(r.Context())
		r = r.WithContext(ctx)
		if len(sent) > 0 {
			// curl labels a body as a form unless it is told otherwise.
			r.Header.Set("Content-Type", "application/json")
		}
		entry := a.newAuditEntry(r, sent)
		switch earlier, err := entry.begin(ctx); {
		case errors.Is(err, store.ErrRecordsAway):
			writeError(w, fmt.Errorf("nothing was done, since %w", err))
		case err != nil:
			writeProblem(w, http.StatusServiceUnavailable, "nothing was done, since Redis did not take the audit entry: %v", err)
		case earlier == nil:
			next(&recorder{w, &entry.answer}, r)
			a.finishAudit(ctx, entry)
		case earlier.Request != entry.answer.Request:
			writeProblem(w, http.StatusUnprocessableEntity, "that %s was used for another request; make a new one for each", keyHeader)
		case earlier.Status == 0:
			w.Header().Set("Retry-After", "1")
			writeProblem(w, http.StatusConflict, "the first request with that %s has yet to finish", keyHeader)
		default:
			w.Header().Set("Content-Type", earlier.Type)
			w.WriteHeader(earlier.Status)
			_, _ = w.Write(earlier.Body) // This fails only if the client has gone.
		}
	}
}

// An auditEntry is a change on its way into the audit log.
type auditEntry struct {
	change     audit.Change
	answer     audit.Answer
	key        string // is the same for each repeat of the request
	repeatable bool

	log *audit.Store
	// backlog takes the entry if the log does not, so that a region can be steered without the
	// records store. It is nil for a change that is not to one region.
	backlog *audit.Backlog
}

func (a *admin) newAuditEntry(r *http.Request, sent []byte) *auditEntry {
	id, key := token.NewID(), r.Header.Get(keyHeader)
	change := audit.Change{
		ID: id, Region: regionOf(r.Context()), At: now(), By: tokenOf(r.Context()).Name, Address: r.RemoteAddr,
		Action: a.api.OpenAPI().Paths[strings.TrimPrefix(r.Pattern, "POST ")].Post.OperationID,
		Target: fmt.Sprintf("%.256s", r.PathValue("id")), Body: strings.ToValidUTF8(string(sent[:min(len(sent), maxAudited)]), ""),
	}
	if change.Action == importAction { // The records could be those of a player who has been erased.
		change.Body = ""
	}
	subject := r.URL.Path
	// The other routes name what they are about. A kick's repeat is the same request, wherever its player is by then.
	if selectable[r.Pattern] != nil {
		subject = change.Region + subject
	}
	entry := &auditEntry{
		change: change, answer: audit.Answer{Request: digest(subject, string(sent)), Try: id},
		key: digest(change.By, cmp.Or(key, id)), repeatable: key != "", log: a.Store.Records.Audit,
	}
	if change.Region != "" {
		entry.backlog = a.Store.AuditBacklog
	}
	return entry
}

func digest(first, second string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(first+"\x00"+second)))
}

// begin returns the answer so far if the request is a repeat.
func (e *auditEntry) begin(ctx context.Context) (earlier *audit.Answer, _ error) {
	logCtx, cancel := e.logContext(ctx)
	defer cancel()
	earlier, err := e.log.Begin(logCtx, e.key, &e.change, e.answer)
	if err == nil || e.backlog == nil {
		return earlier, err
	}
	return e.backlog.Begin(ctx, e.key, &e.change, e.answer)
}

// finish records how the change went. It keeps the response for repeats only if the change was
// made, so that a request that failed can be tried again.
func (e *auditEntry) finish(ctx context.Context) (inBacklog bool, _ error) {
	e.change.Status = e.answer.Status
	kept := &e.answer
	// An export is harmless to repeat, and keeping it would store a second copy of a player's data.
	if !e.repeatable || e.change.Action == exportPlayerAction || e.answer.Status >= http.StatusBadRequest {
		kept = nil
	}
	if e.change.Number > 0 { // It began in the log.
		logCtx, cancel := e.logContext(ctx)
		defer cancel()
		if err := e.log.Finish(logCtx, e.key, e.change, kept); err == nil || e.backlog == nil {
			return false, err
		}
	}
	return true, e.backlog.Finish(ctx, e.key, e.change, kept)
}

// logContext gives up on the log soon, if there is a backlog to turn to.
func (e *auditEntry) logContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.backlog == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, recordsTimeout)
}

func (a *admin) finishAudit(ctx context.Context, entry *auditEntry) {
	inBacklog, err := entry.finish(ctx)
	change := entry.change
	switch {
	case err != nil:
		a.Log.Warn("could not note how a change went", "number", change.Number, "error", err)
	case inBacklog:
		a.Log.Warn("an audit entry waits in this region's Redis for the records store", "action", change.Action)
	}
	a.Log.Info("change", "number", change.Number, "by", change.By, "action", change.Action, "target", change.Target, "status", change.Status)
	a.Bus.Announce(bus.Event{Type: "admin.change", Time: change.At, Data: describeChange(change)})
}

func (a *admin) keepShippingAudit(ctx context.Context) {
	failures := process.FailureLog{Log: a.Log, What: "moving the audit backlog to the records store"}
	for sched.Sleep(ctx, shipEvery) {
		failures.Note(ctx, a.Store.AuditBacklog.Ship(ctx, a.Store.Records.Audit))
	}
}

// A recorder keeps a copy of a change's response.
type recorder struct {
	http.ResponseWriter
	answer *audit.Answer
}

func (r *recorder) WriteHeader(status int) {
	r.answer.Status, r.answer.Type = status, r.Header().Get("Content-Type")
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.answer.Body = append(r.answer.Body, p...)
	return r.ResponseWriter.Write(p)
}

func describeChange(c audit.Change) adminapi.AuditEntry {
	return adminapi.AuditEntry{
		Number: c.Number, At: c.At, By: c.By, Address: c.Address, Region: c.Region,
		Action: c.Action, Target: c.Target, Body: c.Body, Status: c.Status,
	}
}

func (a *admin) listAudit(ctx context.Context, in *struct{ part.Paging }) (adminapi.Page[adminapi.AuditEntry], error) {
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.AuditEntry], err error) {
		before, err := strconv.Atoi(cmp.Or(after, "0"))
		if err != nil {
			return nil, errCursor
		}
		changes, err := a.Store.Records.Audit.List(ctx, before, limit)
		for _, c := range changes {
			found = append(found, entryAt(strconv.Itoa(c.Number), describeChange(c), true))
		}
		return found, err
	})
}
