// Package peer lets one region's admin make HTTP requests of another's, though neither can reach
// the other's port. Requests and replies go through mailboxes in the records store.
//
// Each is sealed with the cluster's secret, so access to that store is not enough to read one or
// to make one up. A request is sealed for one region and one call, and carries the time at which
// it was sent. The region claims the call in its own Redis before it acts, so a request that is
// posted again is not carried out again.
package peer

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/claims"
	"github.com/tickyard/tickyard/internal/cluster/store/mailbox"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

const (
	// maxCalls bounds the calls that one admin makes at once, and also those that it serves.
	maxCalls = 128
	// storeTimeout bounds each exchange with the records store.
	storeTimeout = 2 * time.Second
)

// A Request is an HTTP request, with who made it.
type Request struct {
	Caller Caller      `json:"caller"`
	Method string      `json:"method"`
	URI    string      `json:"uri"`
	Header http.Header `json:"header,omitzero"`
	Body   []byte      `json:"body,omitzero"`
	SentAt time.Time   `json:"sent_at"` // Do sets it.
}

// A Caller is the holder of a token, which the admin that they reached has checked.
type Caller struct {
	Name     string `json:"name"`
	Operator bool   `json:"operator,omitzero"`
	Address  string `json:"address,omitzero"`
}

// A part is a piece of a reply. The first has either the status and the header, or a refusal.
type part struct {
	Number  int         `json:"number"`
	Refusal string      `json:"refusal,omitzero"` // why the request was not carried out
	Status  int         `json:"status,omitzero"`
	Header  http.Header `json:"header,omitzero"`
	Body    []byte      `json:"body,omitzero"`
	Last    bool        `json:"last,omitzero"`
}

// A Handler serves a request from another region.
type Handler func(w http.ResponseWriter, r *http.Request, from Caller)

// A Link is one admin's connection to the other regions' admins. It is safe for concurrent use.
type Link struct {
	region  string
	id      string // names this process's mailbox
	keys    *token.Keys
	mailbox *mailbox.Store
	claims  *claims.Store
	log     *slog.Logger

	serving chan struct{} // a semaphore with a slot for each request that is being served

	mu      sync.Mutex
	waiting map[string]chan<- mailbox.Letter // by call
}

// NewLink returns a link, which works while [Link.Run] runs.
func NewLink(env process.Env) *Link {
	return &Link{
		region: env.Region, id: token.NewID(), keys: env.Keys, log: env.Log,
		mailbox: env.Store.Records.Mailbox, claims: env.Store.Claims,
		serving: make(chan struct{}, maxCalls), waiting: map[string]chan<- mailbox.Letter{},
	}
}

// Run receives replies and serves requests until ctx ends. It then finishes the requests that it
// has taken, since no other admin will get them.
func (l *Link) Run(ctx context.Context, handler Handler) {
	var requests sync.WaitGroup
	defer requests.Wait()
	failures := process.FailureLog{Log: l.log, What: "listening for other regions' admins"}
	for ctx.Err() == nil {
		letters, err := l.receive(context.WithoutCancel(ctx))
		for _, letter := range letters {
			if letter.ReplyTo == "" {
				l.deliver(letter)
			} else {
				requests.Go(func() { l.serve(context.WithoutCancel(ctx), letter, handler) })
			}
		}
		if !failures.Note(ctx, err) {
			sched.Sleep(ctx, mailbox.ReceiveWait)
		}
	}
}

func (l *Link) receive(ctx context.Context) ([]mailbox.Letter, error) {
	ctx, cancel := context.WithTimeout(ctx, mailbox.ReceiveWait+storeTimeout)
	defer cancel()
	return l.mailbox.Receive(ctx, l.region, l.id)
}

// deliver drops a reply that nobody waits for, or whose reader has fallen behind. That reader
// finds a gap in the parts' numbers.
func (l *Link) deliver(reply mailbox.Letter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case l.waiting[reply.Call] <- reply:
	default:
	}
}

// The uses that a letter is sealed for name everything that its envelope says.
func requestUse(region string, l mailbox.Letter) string {
	return "admin request " + region + " " + l.Call + " " + l.ReplyTo
}

func replyUse(call string) string { return "admin reply " + call }

func (l *Link) seal(use string, message any) []byte {
	text, _ := json.Marshal(message) // Requests and parts have only fields that JSON can hold.
	return l.keys.Seal(use, text)
}

func (l *Link) unseal(use string, sealed []byte, message any) error {
	text, err := l.keys.Unseal(use, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}
