package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/store/mailbox"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

const (
	// pickupTimeout is how long a request may wait for one of the region's admins to take it.
	pickupTimeout = 3 * time.Second
	// partTimeout is how long a request that has been taken may then be silent. It outlasts an
	// operation, and the pause between a stream's keep-alives.
	partTimeout = 15 * time.Second
	// maxUnread is how many parts of a reply may wait for their reader.
	maxUnread  = 16
	renewEvery = mailbox.CallLife / 6
)

// An Error says why a call failed, in words for an operator and with an HTTP status.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorf(status int, format string, args ...any) *Error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

// A Response is another region's reply. Its body may be a stream, and must be closed.
type Response struct {
	Status int
	Header http.Header
	Body   io.ReadCloser
}

// Do has a region's admin serve a request, at most once. The error is an [*Error], unless ctx has ended.
func (l *Link) Do(ctx context.Context, region string, request Request) (*Response, error) {
	c, err := l.newCall(ctx, region)
	if err != nil {
		return nil, err
	}
	if err := c.start(request); err != nil {
		c.Close()
		return nil, err
	}
	return &Response{Status: c.latest.Status, Header: c.latest.Header, Body: c}, nil
}

// A call is a request that has been sent, and the reader of its reply.
type call struct {
	link    *Link
	ctx     context.Context
	region  string
	id      string
	replies chan mailbox.Letter

	latest    part // Its number is 0 until the first has come.
	unread    bytes.Reader
	renewedAt time.Time
}

func (l *Link) newCall(ctx context.Context, region string) (*call, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == maxCalls {
		return nil, errorf(http.StatusTooManyRequests, "nothing was done, since this admin is already waiting for %d answers from other regions", maxCalls)
	}
	c := &call{link: l, ctx: ctx, region: region, id: token.NewID(), replies: make(chan mailbox.Letter, maxUnread), renewedAt: time.Now()}
	l.waiting[c.id] = c.replies
	return c, nil
}

// Close stops waiting for replies. The region stops sending them when the call expires.
func (c *call) Close() error {
	c.link.mu.Lock()
	defer c.link.mu.Unlock()
	delete(c.link.waiting, c.id)
	return nil
}

// start sends the request, and waits for the first part of the reply. It takes back a request
// that nobody has picked up, so that a region that returns later does not act on it.
func (c *call) start(request Request) error {
	request.SentAt = time.Now()
	letter := mailbox.Letter{Call: c.id, ReplyTo: c.link.id}
	letter.Sealed = c.link.seal(requestUse(c.region, letter), request)
	if err := c.send(letter); err != nil {
		return err
	}
	err := c.await(pickupTimeout)
	if !errors.Is(err, errSilent) && c.ctx.Err() == nil {
		return err
	}
	if err := c.withdraw(letter); err != nil {
		return err
	}
	err = c.await(partTimeout)
	if errors.Is(err, errSilent) {
		return errorf(http.StatusGatewayTimeout, "region %s took the request and has not answered; if it was a change, the audit log shows whether it was made", c.region)
	}
	return err
}

func (c *call) send(letter mailbox.Letter) error {
	ctx, cancel := context.WithTimeout(c.ctx, storeTimeout)
	defer cancel()
	switch err := c.link.mailbox.Send(ctx, c.region, letter); {
	case errors.Is(err, mailbox.ErrTooLarge):
		return errorf(http.StatusRequestEntityTooLarge, "the request is too large to pass on to region %s; send it to that region's own admin", c.region)
	case errors.Is(err, mailbox.ErrFull):
		return errorf(http.StatusTooManyRequests, "nothing was done, since too many requests are already waiting for region %s", c.region)
	case err != nil:
		return c.storeError(err)
	}
	return nil
}

// withdraw returns nil only if the region has taken the request.
func (c *call) withdraw(letter mailbox.Letter) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), storeTimeout)
	defer cancel()
	switch withdrawn, err := c.link.mailbox.Withdraw(ctx, c.region, letter); {
	case err != nil:
		return c.storeError(err)
	case withdrawn:
		return errorf(http.StatusGatewayTimeout, "region %s does not answer, so nothing was done; check that its admin runs and can reach the records store", c.region)
	}
	return nil
}

func (c *call) storeError(err error) error {
	return errorf(http.StatusServiceUnavailable, "region %s is reached through the records store, which does not answer (%v); use that region's own admin", c.region, err)
}

var errSilent = errors.New("the region has fallen silent")

// await waits for the next part of the reply.
func (c *call) await(timeout time.Duration) error {
	expired := time.After(timeout)
	for {
		select {
		case <-c.ctx.Done():
			return c.ctx.Err()
		case <-expired:
			return errSilent
		case letter := <-c.replies:
			if isNew, err := c.take(letter); isNew || err != nil {
				return err
			}
		}
	}
}

// take makes a letter the latest part, unless it repeats an earlier one.
func (c *call) take(letter mailbox.Letter) (isNew bool, _ error) {
	var p part
	switch err := c.link.unseal(replyUse(c.id), letter.Sealed, &p); {
	case err != nil:
		return false, errorf(http.StatusBadGateway, "region %s has another TICKYARD_SECRET than region %s; give all regions the same one", c.region, c.link.region)
	case p.Number <= c.latest.Number:
		return false, nil
	case p.Number > c.latest.Number+1:
		return false, errorf(http.StatusBadGateway, "a part of region %s's answer was lost", c.region)
	case p.Refusal != "":
		return false, errorf(http.StatusBadGateway, "region %s did nothing, since %s", c.region, p.Refusal)
	}
	c.latest = p
	c.unread.Reset(p.Body)
	return true, nil
}

// Read reads the reply's body.
func (c *call) Read(p []byte) (int, error) {
	for c.unread.Len() == 0 && !c.latest.Last {
		c.keepOpen()
		if err := c.await(partTimeout); err != nil {
			return 0, err
		}
	}
	return c.unread.Read(p)
}

func (c *call) keepOpen() {
	if time.Since(c.renewedAt) < renewEvery {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, storeTimeout)
	defer cancel()
	if c.link.mailbox.Renew(ctx, c.id) == nil { // If it goes on failing, the reply falls silent.
		c.renewedAt = time.Now()
	}
}
