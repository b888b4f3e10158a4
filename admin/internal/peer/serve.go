package peer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/store/mailbox"
)

const (
	// maxClockSkew is how far a request's time may be from this machine's. A claim outlasts all the
	// time in which its request would be accepted.
	maxClockSkew = 30 * time.Second
	claimLife    = 4 * maxClockSkew
	// maxPartBody leaves room in a letter for the header, and for base64.
	maxPartBody = mailbox.MaxSealed / 4
)

// serve carries out a request, unless it is forged, stale or a repeat.
func (l *Link) serve(ctx context.Context, letter mailbox.Letter, handler Handler) {
	defer l.logPanic()
	w := &replyWriter{link: l, ctx: ctx, call: letter.Call, to: letter.ReplyTo, next: part{Number: 1, Header: http.Header{}}}
	select {
	case l.serving <- struct{}{}:
		defer func() { <-l.serving }()
	default:
		w.refuse("its admin is already serving %d requests from other regions", maxCalls)
		return
	}
	var request Request
	if err := l.unseal(requestUse(l.region, letter), letter.Sealed, &request); err != nil {
		l.log.Warn("refused a request from the records store; another region may have a different TICKYARD_SECRET", "error", err)
		w.refuse("it does not accept the TICKYARD_SECRET that the request was sealed with")
		return
	}
	if skew := time.Since(request.SentAt).Abs(); skew > maxClockSkew {
		w.refuse("its clock is %s from the time of the request; set both regions' clocks", skew.Round(time.Second))
		return
	}
	r, err := request.asHTTP(ctx)
	if err != nil {
		w.refuse("the request is malformed: %v", err)
		return
	}
	switch first, err := l.claims.Claim(ctx, "call:"+letter.Call, claimLife); {
	case err != nil:
		w.refuse("its Redis does not answer: %v", err)
	case first:
		handler(w, r, request.Caller)
		w.finish()
	}
}

// logPanic keeps a handler's panic from ending the process, as an HTTP server would.
func (l *Link) logPanic() {
	if cause := recover(); cause != nil {
		l.log.Error("another region's request panicked", "panic", cause, "stack", string(debug.Stack()))
	}
}

func (r Request) asHTTP(ctx context.Context) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URI, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	request.RemoteAddr = r.Caller.Address
	if r.Header != nil {
		request.Header = r.Header
	}
	return request, nil
}

// A replyWriter is an [http.ResponseWriter] that posts a part of the reply whenever it is full or flushed.
type replyWriter struct {
	link     *Link
	ctx      context.Context
	call, to string

	next part
	err  error // After a part has been lost, no more are posted.
}

func (w *replyWriter) Header() http.Header {
	if w.next.Header == nil {
		return http.Header{} // The header has been sent.
	}
	return w.next.Header
}

func (w *replyWriter) WriteHeader(status int) { w.next.Status = cmp.Or(w.next.Status, status) }

func (w *replyWriter) Write(p []byte) (written int, _ error) {
	for w.err == nil && written < len(p) {
		if len(w.next.Body) == maxPartBody {
			w.post()
		}
		n := min(len(p)-written, maxPartBody-len(w.next.Body))
		w.next.Body = append(w.next.Body, p[written:written+n]...)
		written += n
	}
	return written, w.err
}

// FlushError is called by [http.ResponseController.Flush]. It fails once the caller has gone.
func (w *replyWriter) FlushError() error {
	w.post()
	return w.err
}

func (w *replyWriter) refuse(format string, args ...any) {
	w.next.Refusal = fmt.Sprintf(format, args...)
	w.finish()
}

// finish posts the last part. If that is lost, the caller reports the silence.
func (w *replyWriter) finish() {
	w.next.Last = true
	w.post()
}

func (w *replyWriter) post() {
	if w.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(w.ctx, storeTimeout)
	defer cancel()
	w.WriteHeader(http.StatusOK)
	w.err = w.link.mailbox.Reply(ctx, w.to, mailbox.Letter{Call: w.call, Sealed: w.link.seal(replyUse(w.call), w.next)})
	w.next = part{Number: w.next.Number + 1}
}
