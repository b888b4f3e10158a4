package session

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A transcript feeds a machine one event at a time, and checks the effects of each.
type transcript struct {
	t       *testing.T
	machine *Machine
	now     time.Time
	query   Query // the latest that the machine has asked
}

// connect returns a session that is preparing its welcome.
func connect(t *testing.T) *transcript {
	t.Helper()
	s := &transcript{t: t, machine: New(), now: time.Unix(1_000_000, 0)}
	s.on(Connected{}, "Greet")
	return s
}

var welcome = control.Message{Type: control.Welcome}

// welcomed returns a session whose player holds nothing.
func welcomed(t *testing.T) *transcript {
	t.Helper()
	s := connect(t)
	s.on(Greeted{Welcome: welcome}, "send welcome")
	return s
}

// on gives the machine an event, which must have exactly the effects described.
func (s *transcript) on(event Event, want ...string) {
	s.t.Helper()
	s.check(fmt.Sprintf("%T", event), s.machine.Step(s.now, event), want)
}

// after checks that the machine's next deadline is d from now, and what it does then.
func (s *transcript) after(d time.Duration, want ...string) {
	s.t.Helper()
	s.now = s.now.Add(d)
	if deadline := s.machine.Deadline(); !deadline.Equal(s.now) {
		s.t.Fatalf("the next deadline is %v, want %v", deadline, s.now)
	}
	s.check("the deadline", s.machine.Tick(s.now), want)
}

func (s *transcript) expectNoDeadline() {
	s.t.Helper()
	if deadline := s.machine.Deadline(); !deadline.IsZero() {
		s.t.Fatalf("the session has a deadline in %v, want none", deadline.Sub(s.now))
	}
}

func (s *transcript) check(cause string, effects []Effect, want []string) {
	s.t.Helper()
	s.query = s.machine.seat.lastQuery
	var got []string
	for _, e := range effects {
		got = append(got, describe(e))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("after %s:\n got %q\nwant %q", cause, got, want)
	}
}

func request(kind control.Type) Request { return Request{control.Message{Type: kind}} }

// words joins those of some words that are not empty.
func words(all ...string) string { return strings.Join(strings.Fields(strings.Join(all, " ")), " ") }

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func describeMessage(m control.Message) string {
	return words(string(m.Type), string(m.About), string(m.Code), m.Host, m.Text,
		when(m.ID != 0, fmt.Sprint("#", m.ID)),
		when(m.Waiting != 0, fmt.Sprint(m.Waiting, " waiting")),
		when(m.Resume, "resume"), when(m.Silent, "silent"),
		when(m.Assignment != nil && m.Assignment.Arranged, "arranged"))
}

func describe(effect Effect) string {
	switch e := effect.(type) {
	case Send:
		return words("send", describeMessage(e.Message))
	case Open:
		return words(fmt.Sprintf("open %d to %s:", e.Stream, e.Pod.ID), describeMessage(e.Join), when(e.Standby, "(standby)"))
	case Tell:
		return fmt.Sprintf("tell %d: %s", e.Stream, describeMessage(e.Message))
	case Close:
		return words(fmt.Sprint("close ", e.Stream), when(e.ByCluster, "by cluster"))
	case Route:
		return words(fmt.Sprint("route to ", e.Current), when(e.Standby != 0, fmt.Sprint("and ", e.Standby)))
	case Poll:
		return fmt.Sprint("poll in ", e.After)
	case AskHeir:
		return "ask heir " + e.Heir.ID
	case Signal:
		return fmt.Sprintf("signal %s: %s", e.Pod, describeMessage(e.Offer))
	case Unseat:
		return "unseat " + e.Claim.Ticket
	case Enqueue:
		return words("Enqueue", when(!e.Asked, "again"))
	case Withdraw:
		return words("Withdraw", when(e.Own, "own"))
	case Depart:
		return words("Depart", when(e.ForGood, "for good"))
	case Drop:
		return "drop " + e.Reason
	default:
		return strings.TrimPrefix(fmt.Sprintf("%T", effect), "session.")
	}
}
