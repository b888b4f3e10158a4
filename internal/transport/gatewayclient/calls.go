package gatewayclient

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	maxCalls = 16
	// callTimeout includes any wait for a connection.
	callTimeout = 15 * time.Second
)

var (
	errNoAnswer     = control.Problemf(control.Unavailable, "the gateway did not answer")
	errDisconnected = control.Problemf(control.Unavailable, "the connection is broken just now; try again")
)

// A call is a numbered request that awaits its answer.
type call struct {
	request control.Message
	sent    bool
	answer  chan control.Message
}

// calls holds the unanswered calls, oldest first.
type calls struct {
	pending []*call
	lastID  int
}

func (cs *calls) add(request control.Message) (*call, error) {
	if len(cs.pending) >= maxCalls {
		return nil, control.Problemf(control.TooFast, "%d requests are still unanswered; wait for them", maxCalls)
	}
	request.ID = cs.nextID()
	c := &call{request: request, answer: make(chan control.Message, 1)}
	cs.pending = append(cs.pending, c)
	return c, nil
}

func (cs *calls) nextID() int {
	cs.lastID++
	return cs.lastID
}

func (cs *calls) remove(c *call) {
	cs.pending = slices.DeleteFunc(cs.pending, func(other *call) bool { return other == c })
}

// flush sends the calls that have not been sent, if there is a socket.
func (cs *calls) flush(s *socket) {
	for _, c := range cs.pending {
		if s != nil && !c.sent {
			s.send(c.request)
			c.sent = true
		}
	}
}

// handle completes the call that a message answers, if there is one.
func (cs *calls) handle(m control.Message) {
	i := slices.IndexFunc(cs.pending, func(c *call) bool { return answers(m, c.request) })
	if i >= 0 {
		cs.complete(cs.pending[i], m)
	}
}

// answers looks at the type as well as the id, because offers are numbered separately.
func answers(m, request control.Message) bool {
	if m.ID != request.ID {
		return false
	}
	if m.Type == control.Failed {
		return m.About == request.Type
	}
	return slices.Contains([]control.Type{control.InParty, control.Said, control.SaidToParty, control.Assigned, control.Reported}, m.Type)
}

// disconnected fails the calls whose answers were lost with the connection.
func (cs *calls) disconnected() {
	for _, c := range slices.Clone(cs.pending) {
		if c.sent {
			cs.complete(c, control.Message{Type: control.Failed, Problem: *errDisconnected})
		}
	}
}

func (cs *calls) complete(c *call, answer control.Message) {
	cs.remove(c)
	c.answer <- answer
}
