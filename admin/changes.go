package admin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	keyHeader = "Idempotency-Key"
	maxBody   = 4 << 20
	// maxAudited is how much of a request's body the audit log keeps.
	maxAudited = 1 << 10
)

func (a *admin) routeChanges() {
	get(a, "list-audit", "/v1/audit", "List the changes that were asked for, newest first", a.listAudit)
}

// audited records each change in the audit log before it is made, so that no change lacks an
// entry. A repeated request gets the response of the first.
func (a *admin) audited(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next(w, r)
			return
		}
		sent, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			writeProblem(w, http.StatusRequestEntityTooLarge, "the body was cut short, or has more than %d bytes", maxBody)
			return
		}
		// A change that has begun goes on even if its caller hangs up. The caller can repeat the
		// request to get the response.
		ctx := context.WithoutCancel(r.Context())
		r = r.WithContext(ctx)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		if len(sent) > 0 {
			// curl labels a body as a form unless it is told otherwise.
			r.Header.Set("Content-Type", "application/json")
		}
		change := audit.Change{
			At: time.Now().UTC().Truncate(time.Millisecond), By: tokenOf(ctx).Name, Address: r.RemoteAddr,
			Action: a.api.OpenAPI().Paths[strings.TrimPrefix(r.Pattern, "POST ")].Post.OperationID,
			Target: fmt.Sprintf("%.256s", r.PathValue("id")), Body: strings.ToValidUTF8(string(sent[:min(len(sent), maxAudited)]), ""),
		}
		if change.Action == importAction { // The records could be those of a player who has been erased.
			change.Body = ""
		}
		answer := audit.Answer{Request: digest(r.URL.Path, string(sent)), Try: token.NewID()}
		key := digest(change.By, cmp.Or(r.Header.Get(keyHeader), answer.Try))
		switch earlier, err := a.Store.Records.Audit.Begin(ctx, key, &change, answer); {
		case err != nil:
			writeProblem(w, http.StatusServiceUnavailable, "nothing was done, since Redis did not take the audit entry: %v", err)
		case earlier == nil:
			next(&recorder{w, &answer}, r)
			a.finishAudit(ctx, key, change, answer, r.Header.Get(keyHeader) != "")
		case earlier.Request != answer.Request:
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

func digest(first, second string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(first+"\x00"+second)))
}

// finishAudit records how a change went. It keeps the response for repeats only if the change
// was made, so that a request that failed can be tried again.
func (a *admin) finishAudit(ctx context.Context, key string, change audit.Change, answer audit.Answer, repeatable bool) {
	change.Status = answer.Status
	kept := &answer
	// An export is harmless to repeat, and keeping it would store a second copy of a player's data.
	if !repeatable || change.Action == exportPlayerAction || answer.Status >= http.StatusBadRequest {
		kept = nil
	}
	if err := a.Store.Records.Audit.Finish(ctx, key, change, kept); err != nil {
		a.Log.Warn("could not note how a change went", "number", change.Number, "error", err)
	}
	a.Log.Info("change", "number", change.Number, "by", change.By, "action", change.Action, "target", change.Target, "status", change.Status)
	a.Bus.Announce(bus.Event{Type: "admin.change", Time: change.At, Data: auditEntry(change)})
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

func auditEntry(c audit.Change) adminapi.AuditEntry { return adminapi.AuditEntry(c) }

func (a *admin) listAudit(ctx context.Context, in *struct{ part.Paging }) (adminapi.Page[adminapi.AuditEntry], error) {
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.AuditEntry], err error) {
		before, err := strconv.Atoi(cmp.Or(after, "0"))
		if err != nil {
			return nil, errCursor
		}
		changes, err := a.Store.Records.Audit.List(ctx, before, limit)
		for _, c := range changes {
			found = append(found, entryAt(strconv.Itoa(c.Number), auditEntry(c), true))
		}
		return found, err
	})
}
