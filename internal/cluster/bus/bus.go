// Package bus carries control events over NATS. Delivery is at most once, so
// a message here only hastens what would also happen through Redis, or, like
// an offer, can be done without.
package bus

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

const prefix = "tickyard.v1."

// A Bus is a connection to NATS. It is safe for concurrent use.
type Bus struct{ nats *nats.Conn }

// Hints is the part of a [Bus] that the control plane's protocols use. The cluster's
// simulation has its own, which loses and delays messages.
type Hints interface {
	Hint(Topic)
	OnHint(t Topic, hinted func()) (stop func(), err error)
	Announce(Event)
}

// Close ends the connection.
func (b *Bus) Close() { b.nats.Close() }

// Connected reports whether NATS can be reached just now.
func (b *Bus) Connected() bool { return b.nats.IsConnected() }

// LocalAddr returns this process's address on the network that the cluster
// shares, or the zero address while it is disconnected.
func (b *Bus) LocalAddr() netip.Addr {
	local, _ := netip.ParseAddrPort(b.nats.LocalAddr())
	return local.Addr()
}

// A Topic is a subject whose messages say only "look in Redis".
type Topic string

// NewTickets is hinted when a queue has grown.
const NewTickets Topic = prefix + "tickets"

// PodResigned is hinted when a pod's lease has been ended early, so that its rooms need heirs.
const PodResigned Topic = prefix + "resigned"

// Notices is hinted when an operator has posted one.
const Notices Topic = prefix + "notices"

// Player is hinted when a player's ticket, seat or party has changed. A studio's
// ids can have any character, so they are encoded.
func Player(id string) Topic {
	return Topic(prefix + "player." + base64.RawURLEncoding.EncodeToString([]byte(id)))
}

// An Event is news for a studio's own services. Its subject is tickyard.v1.events
// followed by its type.
type Event struct {
	Type string    `json:"type"`
	Time time.Time `json:"timestamp"`
	Data any       `json:"data"`
}

// Announce publishes an event, if it can.
func (b *Bus) Announce(e Event) {
	if data, err := json.Marshal(e); err == nil {
		_ = b.nats.Publish(prefix+"events."+e.Type, data)
	}
}

// Events passes on each event, as JSON, until stop is called.
func (b *Bus) Events(handle func(kind string, event []byte)) (stop func(), err error) {
	stop, err = b.subscribe(prefix+"events.>", func(msg *nats.Msg) { handle(strings.TrimPrefix(msg.Subject, prefix+"events."), msg.Data) })
	if err == nil {
		_ = b.nats.FlushTimeout(time.Second) // so that none is missed from here on, unless NATS is down
	}
	return stop, err
}

// Hint wakes whoever watches a topic, if it can.
func (b *Bus) Hint(t Topic) { _ = b.nats.Publish(string(t), nil) }

// OnHint calls hinted, which must not block, for each hint until stop is called.
func (b *Bus) OnHint(t Topic, hinted func()) (stop func(), err error) {
	return b.subscribe(string(t), func(*nats.Msg) { hinted() })
}

// Watch signals wake, without blocking, for each hint until stop is called.
func (b *Bus) Watch(t Topic, wake chan<- struct{}) (stop func(), err error) {
	return b.OnHint(t, func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	})
}

func (b *Bus) subscribe(subject string, handle nats.MsgHandler) (stop func(), err error) {
	sub, err := b.nats.Subscribe(subject, handle)
	if err != nil {
		return nil, fmt.Errorf("subscribing to %s: %w", subject, err)
	}
	return func() { _ = sub.Unsubscribe() }, sub.SetPendingLimits(4096, 16<<20)
}

// A Call is a request of type Q to one pod, with a reply of type A.
type Call[Q, A any] struct {
	name    string
	timeout time.Duration
}

type request[Q any] struct {
	Deadline time.Time `json:"deadline"`
	Body     Q         `json:"body"`
}

const (
	// maxCalls bounds the requests of one kind that a pod works on at once.
	maxCalls = 32
	// clockSkew is how far apart two services' clocks may be.
	clockSkew = 5 * time.Second
)

func (c Call[Q, A]) subject(pod string) string { return prefix + "pod." + pod + "." + c.name }

// Ask sends a request and waits for the reply.
func (c Call[Q, A]) Ask(ctx context.Context, b *Bus, pod string, body Q) (reply A, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	data, err := json.Marshal(request[Q]{deadline, body})
	if err != nil {
		return reply, err
	}
	msg, err := b.nats.RequestWithContext(ctx, c.subject(pod), data)
	if err != nil {
		return reply, fmt.Errorf("pod %s did not answer: %w", pod, err)
	}
	return reply, json.Unmarshal(msg.Data, &reply)
}

// Serve answers a pod's requests until stop is called. It passes over those
// whose asker has long given up.
func (c Call[Q, A]) Serve(ctx context.Context, b *Bus, pod string, answer func(context.Context, Q) A) (stop func(), err error) {
	slots := make(chan struct{}, maxCalls)
	stop, err = b.subscribe(c.subject(pod), func(msg *nats.Msg) {
		var r request[Q]
		if json.Unmarshal(msg.Data, &r) != nil || time.Since(r.Deadline) > clockSkew {
			return
		}
		slots <- struct{}{}
		go func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(ctx, c.timeout)
			defer cancel()
			if data, err := json.Marshal(answer(ctx, r.Body)); err == nil {
				_ = msg.Respond(data) // the asker times out
			}
		}()
	})
	if err != nil {
		return nil, err
	}
	return stop, b.nats.Flush()
}
